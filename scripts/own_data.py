"""Training on a user's own chunks or sentence classes: checking the data, and the score report."""

import sys
from collections import defaultdict
from pathlib import Path
from random import Random

import spacy
import srsly
import typer
from reporting import publish, table
from spacy.tokens import DocBin
from spacy.util import resolve_dot_names

from spacy_colloc.cli.labelled import read_labelled
from spacy_colloc.cli.records import UsageError
from spacy_colloc.training.own_chunks import Columns, DataError, read_chunks

HELD_OUT_SHARE = 0.15
app = typer.Typer(pretty_exceptions_enable=False)


def held_out(count: int) -> int:
    return max(round(count * HELD_OUT_SHARE), 1)


@app.command()
def chunks(
    data: Path,
    output: Path,
    lang: str = "en",
    word_column: int = 1,
    tag_column: str = "auto",
    chunk_column: int = -1,
) -> None:
    """Check the chunks, and hold out the last sentences."""
    columns = Columns(word_column, None if tag_column == "auto" else int(tag_column), chunk_column)
    docs = read_chunks(data, spacy.blank(lang).vocab, columns)
    if len(docs) < 2:
        raise DataError(f"{data} has one sentence or Doc. Put a blank line after each sentence.")
    output.mkdir(parents=True, exist_ok=True)
    cut = len(docs) - held_out(len(docs))
    DocBin(docs=docs[:cut]).to_disk(output / "train.spacy")
    DocBin(docs=docs[cut:]).to_disk(output / "dev.spacy")
    print(f"{cut} to train on, {len(docs) - cut} held out")


@app.command()
def classes(data: Path, output: Path, text_field: str = "text", label_field: str = "label") -> None:
    """Check the sentences, and hold out some of each class."""
    by_class = defaultdict(list)
    for text, label, _ in read_labelled(data, text_field, label_field):
        sentence = {"start": 0, "end": len(text), "label": label}
        by_class[label].append({"text": text, "sentences": [sentence]})
    train, dev = [], []
    for articles in by_class.values():
        Random(0).shuffle(articles)
        dev += articles[: held_out(len(articles))]
        train += articles[held_out(len(articles)) :]
    output.mkdir(parents=True, exist_ok=True)
    srsly.write_jsonl(output / "train.jsonl", train)
    srsly.write_jsonl(output / "dev.jsonl", dev)
    print(f"{len(by_class)} classes; {len(train)} sentences to train on, {len(dev)} held out")


@app.command()
def score(pipeline: Path, output: Path) -> None:
    """Score a trained pipeline on the held-out data that its config names."""
    nlp = spacy.load(pipeline)
    [corpus] = resolve_dot_names(nlp.config.interpolate(), ["corpora.dev"])
    scores = nlp.evaluate(list(corpus(nlp)))
    scores = {name: value for name, value in scores.items() if name.startswith(("basenp", "event"))}
    per_class = scores.get("event_per_type") or {}
    rows = [[name, 100 * value] for name, value in scores.items() if isinstance(value, float)]
    sections = [f"# Scores of {pipeline} on held-out data", table(["Score", "%"], rows)]
    if per_class:
        rows = [[label, *(100.0 * own[key] for key in "prf")] for label, own in per_class.items()]
        sections.append(table(["Class", "P", "R", "F"], rows))
    publish(output, "scores", sections, scores)


if __name__ == "__main__":
    try:
        app()
    except (DataError, UsageError) as error:
        sys.exit(str(error))
