"""Fine-tune the teacher on event classes, and have it label plain text."""

from itertools import islice
from pathlib import Path

import srsly
import typer

from spacy_colloc.syntax.analysis import Analyzer
from spacy_colloc.training.articles import gum_articles
from spacy_colloc.training.event_teacher import label_articles, train_teacher
from spacy_colloc.training.plain_text import PLAIN_TEXT
from spacy_colloc.training.teacher import Teacher

# Every nth document. Reuters says little but "said".
STRIDES = {"wsj": 1, "polnear": 1, "abc": 1, "reuters": 8, "masc": 1}
app = typer.Typer()


@app.command()
def train(articles: Path, start: Path, weights: Path, output: Path, epochs: int = 3) -> None:
    analyzer = Analyzer.from_folder(weights, with_clauses=False)
    labelled = srsly.read_jsonl(articles / "events-train.jsonl")
    train_teacher(labelled, start, analyzer, epochs).save(output)


@app.command()
def label(archives: Path, teacher: Path, weights: Path, articles: Path) -> None:
    texts = [article["text"] for article in gum_articles(archives, "train")]
    for name, stride in STRIDES.items():
        texts += map("\n\n".join, islice(PLAIN_TEXT[name](archives), 0, None, stride))
    known = {"".join(a["text"].split()) for a in srsly.read_jsonl(articles / "events-train.jsonl")}
    new = [{"text": text} for text in texts if "".join(text.split()) not in known]
    analyzer = Analyzer.from_folder(weights, with_clauses=False)
    labelled = label_articles(Teacher(teacher), new, analyzer, "Labelling event classes")
    srsly.write_jsonl(articles / "events-teacher.jsonl", labelled)


if __name__ == "__main__":
    app()
