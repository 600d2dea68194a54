"""The teacher of chunks, tags, sentence starts and main verbs: its lessons and its labels."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..encoder.heads import Heads, one_hot
from .passages import UNKNOWN, Passage, load_passages
from .teacher import Teacher

# A word is outside, begins, continues or is last in a chunk, or is a whole one.
_PLACES = ("O", "B", "I", "L", "U")
_MEMBERSHIP = np.array([[0, 0, 0], [1, 1, 0], [1, 0, 0], [1, 0, 1], [1, 1, 1]], dtype=np.float32)
_LEAST_TAG_COUNT = 20


def train_teacher(corpus: Path, pretrained: str, layers: int) -> Teacher:
    """Fine-tune on CoNLL-2000 twice, as printed and as treebank tokens, and on GUM and EWT."""
    printed, tokens, gum, ewt = (
        load_passages(corpus / f"{name}.passages")
        for name in ("conll", "conll-tokens", "gum", "ewt")
    )
    counts = Counter(tag for passage in gum + ewt for tag in passage["tag"] if tag)
    tags = sorted(tag for tag, count in counts.items() if count >= _LEAST_TAG_COUNT)
    heads = Heads(
        {"chunk": _PLACES, "tag": tags, "start": ("no", "yes"), "role": ("", "verb", "subject")}
    )
    shuffler = random.Random(0)
    gum, ewt = shuffler.sample(gum, len(gum)), shuffler.sample(ewt, len(ewt))
    epochs = [printed + gum[::2] + ewt[::3], tokens + gum[1::2] + ewt[1::3]]
    teacher = Teacher(pretrained, heads, layers)
    teacher.fit(
        [[(passage, _targets(passage, heads)) for passage in epoch] for epoch in epochs],
        learn_rate=1e-4,
    )
    return teacher


def _targets(passage: Passage, heads: Heads) -> dict[str, Floats]:
    numbers = {tag: number for number, tag in enumerate(heads.labels["tag"])}
    tags = np.array([numbers.get(tag, UNKNOWN) for tag in passage["tag"]])
    return {
        "chunk": (passage["chunk"][:, None] == _MEMBERSHIP).all(axis=2).astype(np.float32),
        "tag": one_hot(tags, len(numbers)) / 2,
        "start": one_hot(passage["start"], 2),
        "role": one_hot(passage["role"], 3),
    }


def memberships_of(teacher: Teacher, scores: Floats) -> Floats:
    """Return the probabilities that each word is inside a chunk, opens one and closes one."""
    return teacher.heads.probabilities(scores, "chunk") @ _MEMBERSHIP


def fill_in(teacher: Teacher, passages: Sequence[Passage], progress: str | None = None) -> None:
    """Give the passages the teacher's label wherever they have none."""
    heads, tags = teacher.heads, np.array(teacher.heads.labels["tag"], dtype=object)
    for passage, scores in zip(passages, teacher.predict(passages, progress), strict=True):
        best = {name: heads.best(scores, name) for name in heads.labels}
        best["chunk"] = memberships_of(teacher, scores)
        best["start"][0] = 1
        passage["tag"] = np.where(passage["tag"] == "", tags[best["tag"]], passage["tag"])
        for field in ("chunk", "start", "role"):
            passage[field] = np.where(passage[field] == UNKNOWN, best[field], passage[field])
