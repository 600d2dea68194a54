"""Turn the archives into passages: gold ones to learn from, and plain ones to label."""

import re
from pathlib import Path

import spacy
import typer

from spacy_colloc.training import treebanks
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


def main(archives: Path, corpus: Path) -> None:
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
