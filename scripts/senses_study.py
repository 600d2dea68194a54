"""Word senses as a second task for the vectorizer: interest, line, hard and serve."""

import html
import re
from pathlib import Path

import numpy as np
import spacy
import typer
from reporting import publish, table
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from spacy.tokens import Doc, Span
from tqdm import tqdm

from spacy_colloc import CollocationVectorizer
from spacy_colloc.training.archives import read_archive

WORDS = ("interest", "line", "hard", "serve")
WIDE = [
    "adjacent",
    {
        "target": [{"TARGET": True, "WORD": "LOWER"}],
        "tag_before": [{"WORD": "TAG"}, {"TARGET": True}],
        "tag_after": [{"TARGET": True}, {"WORD": "TAG"}],
        "any_word": [{"TARGET": False}],
    },
]
SETTINGS = {
    "adjacent, as it comes": CollocationVectorizer("adjacent"),
    "adjacent, no cross-fitting": CollocationVectorizer("adjacent", cv=None),
    "adjacent, ORb, 500 words each": CollocationVectorizer("adjacent", "ORb", top=500),
    "wide, ORb, 2,000 words each": CollocationVectorizer(WIDE, "ORb", top=2000),
}


def read_senses(data: bytes, vocab) -> tuple[list[Span], list[str]]:
    """Read each instance as its target word, in a Doc of the bare words."""
    targets, senses = [], []
    for instance in re.findall(r"(?s)<instance.*?</instance>", data.decode("latin-1")):
        before, _, rest = instance.partition("<head>")
        left, right = (
            re.findall(r"<wf [^\n]*?\">([^<\s]+)\s*</wf>", part) for part in (before, rest)
        )
        if right:
            doc = Doc(vocab, [html.unescape(word) for word in left + right])
            targets.append(doc[len(left) : len(left) + 1])
            senses.append(re.findall(r'senseid="([^"]+)"', instance)[0])
    return targets, senses


def main(archives: Path, metrics: Path) -> None:
    members, vocab = read_archive(archives, "senseval"), spacy.blank("en").vocab
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    figures: dict[str, dict[str, float]] = {}
    for word in tqdm(WORDS, "Words"):
        targets, senses = read_senses(members[f"{word}.pos"], vocab)
        figures[word] = {
            "commonest sense": np.unique(senses, return_counts=True)[1].max() / len(senses)
        }
        for name, vectorizer in SETTINGS.items():
            pipeline = make_pipeline(vectorizer, LogisticRegression(max_iter=1000))
            figures[word][name] = cross_val_score(pipeline, targets, senses, cv=folds).mean()
    rows = [[name, *(100 * figures[word][name] for word in WORDS)] for name in figures[WORDS[0]]]
    method = (
        "Written by `spacy project run senses-study`. Accuracy in percent over ten stratified "
        "folds, with logistic regression and our own tags. `wide` adds the target's form, the tags "
        "on each side of it, and any word of the sentence. On `interest`, Bruce and Wiebe "
        "published 78% and Ng and Lee 87.4%, each on their own split."
    )
    rounded = {
        word: {n: round(float(v), 4) for n, v in own.items()} for word, own in figures.items()
    }
    publish(
        metrics, "senses", ["# Word senses", method, table(["Features", *WORDS], rows)], rounded
    )


if __name__ == "__main__":
    typer.run(main)
