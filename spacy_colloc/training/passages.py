"""Passages: labelled text as one record for each word, which is easy to cut, join and reword."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import srsly
from spacy.tokenizer import Tokenizer

from ..arrays import Array, last_of
from ..encoder.spelling import TREEBANK_ESCAPES

UNKNOWN = -1
FIELDS = np.dtype(
    [
        ("word", object),
        ("gap", object),  # the whitespace after the word
        ("tag", object),  # Penn and universal tag, as "VBZ|AUX"; empty if unknown
        ("lemma", object),  # empty if unknown
        ("start", np.int8),  # 1 if a sentence starts here, 0 if not, or UNKNOWN
        ("role", np.int8),  # 1 for the main verb, 2 for its subject's head, 0, or UNKNOWN
        ("chunk", np.float32, 3),  # P(inside a chunk), P(opens one), P(closes one), or UNKNOWN
    ]
)
Passage = Array

_CLINGS_LEFT = re.compile(r"(?i)[.,;:?!%)\]}]+|''?|n't|'(s|m|d|re|ve|ll)|-R[RC]B-")
_CLINGS_RIGHT = re.compile(r"[(\[{#]|``?|[A-Z]*\$|-L[RC]B-")


def new_passage(words: Sequence[str], gaps: Sequence[str] | str = " ") -> Passage:
    """Make a passage whose labels are all unknown."""
    passage = np.empty(len(words), dtype=FIELDS)
    passage[:] = ("", "", "", "", UNKNOWN, UNKNOWN, UNKNOWN)
    passage["word"], passage["gap"] = words, gaps
    return passage


def as_sentence(passage: Passage) -> Passage:
    """Label the passage as exactly one sentence."""
    passage["start"] = np.arange(len(passage)) == 0
    return passage


def text_of(passage: Passage) -> str:
    """Return the passage's text, with the gap after its last word."""
    return "".join(passage["word"] + passage["gap"])


def offsets_of(passage: Passage) -> Array:
    """Return the character offsets of each word in `text_of`, as two columns."""
    lengths = [(len(word), len(gap)) for word, gap in zip(passage["word"], passage["gap"])]
    edges = np.append(0, np.cumsum(lengths, dtype=np.int64))
    return edges[:-1].reshape(-1, 2)


def tokenize(text: str, tokenizer: Tokenizer) -> Passage:
    """Make an unlabelled passage of a text, less its leading whitespace."""
    text = text.lstrip()
    tokens = [(token.text, token.idx) for token in tokenizer(text) if not token.is_space]
    ends = [start for _, start in tokens[1:]] + [len(text)]
    gaps = [text[start + len(word) : end] for (word, start), end in zip(tokens, ends)]
    return new_passage([word for word, _ in tokens], gaps)


def retokenize(passage: Passage, tokenizer: Tokenizer) -> Passage:
    """Carry the labels over to the tokenizer's own tokens."""
    result = tokenize(text_of(passage), tokenizer)
    old, new = offsets_of(passage), offsets_of(result)
    head = old[:, 0].searchsorted(new[:, 0], "right") - 1
    tail = old[:, 0].searchsorted(new[:, 1] - 1, "right") - 1
    begins = np.append(True, head[1:] != tail[:-1])
    ends = last_of(begins)
    same = begins & ends & (head == tail)
    for field in ("tag", "lemma"):
        result[field][same] = passage[field][head[same]]
    for field in ("start", "role"):
        result[field] = np.minimum(passage[field][head], np.where(begins, 127, 0))
    inside = passage["chunk"][head, 0]
    if (inside != UNKNOWN).all():
        opens = passage["chunk"][head, 1] * begins
        closes = np.maximum(passage["chunk"][head, 2], passage["chunk"][tail, 2]) * ends
        result["chunk"] = np.stack([inside, opens, closes * inside], axis=1)
    return result


def detokenize(passage: Passage) -> Passage:
    """Space and spell treebank tokens as they were printed."""
    result = passage.copy()
    for index, (word, after) in enumerate(pairwise(passage["word"])):
        if _CLINGS_RIGHT.fullmatch(word) or _CLINGS_LEFT.fullmatch(after):
            result["gap"][index] = ""
    printed = TREEBANK_ESCAPES | {"``": '"', "''": '"', "`": "'"}
    result["word"] = [printed.get(word) or word.replace("\\/", "/") for word in passage["word"]]
    return result


def join_up_to(passages: Iterable[Passage], limit: int) -> Iterator[Passage]:
    """Join neighbours while they stay within a number of words."""
    run: list[Passage] = []
    size = 0
    for passage in passages:
        if run and size + len(passage) > limit:
            yield concatenate(run)
            run, size = [], 0
        run.append(passage)
        size += len(passage)
    if run:
        yield concatenate(run)


def concatenate(passages: Sequence[Passage]) -> Passage:
    """Put passages end to end."""
    return np.concatenate(passages, dtype=FIELDS)


def save_passages(path: Path, passages: Sequence[Passage]) -> None:
    """Write passages as msgpack columns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    whole = concatenate([new_passage([]), *passages])
    columns = {
        name: whole[name].tolist() if FIELDS[name].hasobject else whole[name].copy()
        for name in FIELDS.names or ()
    }
    srsly.write_msgpack(path, {"lengths": [len(passage) for passage in passages], **columns})


def load_passages(path: Path) -> list[Passage]:
    """Read what `save_passages` wrote."""
    columns = srsly.read_msgpack(path)
    whole = new_passage(columns["word"])
    for name in FIELDS.names or ():
        whole[name] = columns[name]
    return [whole[start:end] for start, end in pairwise(np.cumsum([0, *columns["lengths"]]))]
