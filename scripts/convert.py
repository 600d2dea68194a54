"""Turn the archives into labelled articles, gold passages, and plain passages to label."""

import re
from pathlib import Path

import spacy
import srsly
import typer

from spacy_colloc.training import treebanks
from spacy_colloc.training.articles import event_articles, polnear_articles
from spacy_colloc.training.passages import (
    detokenize,
    join_up_to,
    retokenize,
    save_passages,
    tokenize,
)
from spacy_colloc.training.plain_text import PLAIN_TEXT

GOLD_WORDS = 60
PLAIN_WORDS = 160


def main(archives: Path, labels: Path, corpus: Path) -> None:
    convert_articles(archives, labels, corpus / "articles")
    convert_passages(archives, corpus)


def convert_articles(archives: Path, labels: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for part in ("train", "dev"):
        events = event_articles(labels / f"events-{part}.jsonl", archives)
        srsly.write_jsonl(folder / f"events-{part}.jsonl", events)
        srsly.write_jsonl(folder / f"polnear-{part}.jsonl", polnear_articles(archives, part))


def convert_passages(archives: Path, corpus: Path) -> None:
    tokenizer = spacy.blank("en").tokenizer

    for part, name in [("train", "conll"), ("tune", "conll-dev")]:
        sentences = treebanks.conll2000(archives, part)
        for sentence in sentences:
            sentence["tag"] = ""  # A tagger's guesses, in another tag set than ours.
        printed = join_up_to(map(detokenize, sentences), GOLD_WORDS)
        save_passages(corpus / f"{name}.passages", [retokenize(p, tokenizer) for p in printed])
        save_passages(corpus / f"{name}-tokens.passages", sentences)

    for name, read in [("gum", treebanks.gum), ("ewt", treebanks.ewt)]:
        for part, suffix in [("train", ""), ("dev", "-dev")]:
            passages = [
                retokenize(passage, tokenizer)
                for paragraph in read(archives, part)
                for passage in join_up_to(paragraph, GOLD_WORDS)
            ]
            save_passages(corpus / f"{name}{suffix}.passages", passages)

    for name, read_plain in PLAIN_TEXT.items():
        paragraphs = dict.fromkeys(text for document in read_plain(archives) for text in document)
        passages = []
        for paragraph in paragraphs:
            # Rough cuts, only to keep a long paragraph within the teacher's window.
            parts = re.split(r"(?<=[a-z]{4}[.?!] )(?=[A-Z])", paragraph + " ")
            pieces = (tokenize(part, tokenizer) for part in parts)
            passages += [p for p in join_up_to(pieces, GOLD_WORDS + 30) if len(p) <= PLAIN_WORDS]
        save_passages(corpus / f"{name}.passages", passages)
        print(f"{name}: {sum(map(len, passages)):,} words")


if __name__ == "__main__":
    typer.run(main)
