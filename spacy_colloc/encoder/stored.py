"""Results as span groups, which survive serialization, kept right through retokenizing.

spaCy leaves a group's token numbers stale when a Doc is retokenized, but its character offsets
stay right. So each group is stamped with its tokenization, and is realigned when that changes.
"""

import zlib
from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np
import srsly
from spacy import attrs
from spacy.tokens import Doc, Span, SpanGroup

from ..arrays import Ints
from .words import Words

CHUNKS = "basenp"
MAIN_VERBS = "main_verbs"
COLLOCATIONS = "collocations"
COLLOCATION_FEATURES = "collocation_features"
EVENT_CLASSES = "event_class"
EVENT_CUES = "event_cue"
ATTRIBUTIONS = "attributions"
_GROUPS = (
    CHUNKS,
    MAIN_VERBS,
    COLLOCATIONS,
    COLLOCATION_FEATURES,
    EVENT_CLASSES,
    EVENT_CUES,
    ATTRIBUTIONS,
)

# How `SpanGroup.to_bytes` packs a span. It is the only way to read one that is out of bounds.
_PACKED_SPAN = np.dtype([("strings", ">u8", 3), ("tokens", ">i4", 2), ("characters", ">i4", 2)])


class _Group(SpanGroup):
    """A group that remembers each span's start, end and label, until a span is replaced."""

    known_edges: tuple[list[int], list[int], int] | None = None

    def __setitem__(self, index: int, span: Span) -> None:
        self.known_edges = None
        super().__setitem__(index, span)

    def __delitem__(self, index: int) -> None:
        self.known_edges = None
        super().__delitem__(index)


def edges_of(group: SpanGroup) -> Iterable[tuple[int, int, int]]:
    """Give each span's start, end and label, if possible without making the Spans."""
    known = getattr(group, "known_edges", None)
    if known and len(known[0]) == len(group):
        return zip(known[0], known[1], repeat(known[2]))
    return map(attrgetter("start", "end", "label"), group)


def _stamp(doc: Doc) -> dict[str, int]:
    return {"length": len(doc), "tokenization": zlib.crc32(doc.to_array(attrs.IDX))}


def store(doc: Doc, key: str, spans: list[Span], **extra: Any) -> None:
    """Write a stamped span group."""
    doc.spans[key] = _Group(doc, name=key, attrs=extra | _stamp(doc), spans=spans)


def store_ranges(
    words: Words, key: str, starts: Ints, ends: Ints, labels: str | Sequence[str]
) -> None:
    """Write sorted ranges of words to each Doc of a batch, with one label or a label each."""
    firsts = words.token_indices[starts].tolist()
    lasts = (words.token_indices[ends - 1] + 1).tolist()
    for doc, own in words.by_doc(starts):
        edges = firsts[own], lasts[own]
        if isinstance(labels, str):
            label = doc.vocab.strings.add(labels)
            store(doc, key, list(map(Span, repeat(doc), *edges, repeat(label))))
            doc.spans[key].known_edges = (*edges, label)
        else:
            store(doc, key, list(map(Span, repeat(doc), *edges, labels[own])))


def stored(doc: Doc, key: str) -> SpanGroup | None:
    """Return a group aligned with the Doc's present tokens, or None if it was never written."""
    group = doc.spans.get(key)
    if group is None or _stamp(doc).items() <= group.attrs.items():
        return group
    packed = b"".join(srsly.msgpack_loads(group.to_bytes())["spans"])
    old = np.frombuffer(packed, dtype=_PACKED_SPAN)
    token_starts, lengths = doc.to_array([attrs.IDX, attrs.LENGTH]).astype(np.int64).T
    token_ends = token_starts + lengths
    first_characters, last_characters = old["characters"].T
    starts = token_ends.searchsorted(first_characters, "right")
    ends = np.maximum(token_starts.searchsorted(last_characters), starts)
    # A chunk whose edge was merged away is no longer a chunk. Other spans grow to whole tokens.
    kept = np.isin(first_characters, token_starts) & np.isin(last_characters, token_ends)
    spans = [
        Span(doc, start, end, label=label, kb_id=kb_id, span_id=span_id)
        for (span_id, kb_id, label), start, end, keep in zip(
            old["strings"].tolist(), starts.tolist(), ends.tolist(), kept.tolist(), strict=True
        )
        if keep or key != CHUNKS
    ]
    store(doc, key, spans, **group.attrs)
    return doc.spans[key]


def realign(doc: Doc) -> Doc:
    """Fit all our span groups to a Doc's tokens, after it was retokenized."""
    for key in _GROUPS:
        stored(doc, key)
    return doc
