"""A document as a whole: its class, its profile, and its factual and attributed segments."""

from collections import Counter

import numpy as np
from spacy import attrs
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

from ..arrays import Bools, bounds_of, cover, latest, prepended
from ..encoder.stored import ATTRIBUTIONS, EVENT_CLASSES, columns_of, stored

EVENT_LABELS = (
    *("direct_speech", "mixed_speech", "other_speech", "private_state", "borderline", "other"),
)
QUOTED_CLASSES = EVENT_LABELS[:2]
FACTUAL_CLASS = "other"
_SOURCED_CLASSES = set(map(get_string_id, EVENT_LABELS[:-1]))
_CONTENT = {get_string_id("content")}


def class_counts(doc: Doc) -> Counter[str] | None:
    """Count the sentences of each class, in order of first appearance."""
    group = stored(doc, EVENT_CLASSES)
    if group is None:
        return None
    counts = Counter(columns_of(group)[2])
    return Counter({doc.vocab.strings[label]: count for label, count in counts.items()})


def doc_class(doc: Doc) -> str | None:
    """Return the class of most sentences, the earliest on a tie."""
    counts = class_counts(doc)
    return counts.most_common(1)[0][0] if counts else None


def event_profile(doc: Doc) -> dict[str, float] | None:
    """Return each class's share of the sentences. It is empty for a Doc without words."""
    counts = class_counts(doc)
    if not counts:
        return None if counts is None else {}
    known = EVENT_LABELS if counts.keys() <= set(EVENT_LABELS) else sorted(counts)
    labels = doc.spans[EVENT_CLASSES].attrs.get("labels", known)
    total = counts.total()
    return {label: counts[label] / total for label in (*labels, *counts)}


def segments(doc: Doc) -> list[Span] | None:
    """Tile the Doc with `factual` and `attributed` spans."""
    sentences, attributions = stored(doc, EVENT_CLASSES), stored(doc, ATTRIBUTIONS)
    if sentences is None and attributions is None:
        return None
    if not len(doc):
        return []
    edges = [
        (start, end)
        for group, labels in [(sentences, _SOURCED_CLASSES), (attributions, _CONTENT)]
        if group is not None
        for start, end, label in zip(*columns_of(group))
        if label in labels
    ]
    starts, ends = np.array(edges, dtype=np.int64).reshape(-1, 2).T
    attributed = _fill(doc, cover(starts, ends, len(doc)))
    bounds = bounds_of(prepended(True, attributed[1:] != attributed[:-1])).tolist()
    return [
        Span(doc, start, end, "attributed" if attributed[start] else "factual")
        for start, end in zip(bounds, bounds[1:])
    ]


def _fill(doc: Doc, attributed: Bools) -> Bools:
    """Let whitespace and stray punctuation join the segment before, or at the start, after."""
    columns = doc.to_array([attrs.IS_SPACE, attrs.IS_PUNCT, attrs.IS_LEFT_PUNCT]).reshape(-1, 3)
    is_space, is_punctuation, may_open = columns.T != 0
    counts = attributed | may_open | ~(is_space | is_punctuation)
    return attributed[np.maximum(latest(counts), counts.argmax())]
