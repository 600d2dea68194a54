"""Results as span groups, which survive serialization, kept right through retokenizing.

spaCy leaves a group's token numbers stale when a Doc is retokenized, but its character offsets
stay right. So each group is stamped with its tokenization, and is realigned when that changes.
"""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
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

_by_characters = attrgetter("id", "kb_id", "label", "start_char", "end_char")

Columns = tuple[list[int], list[int], list[int]]  # Each span's start, end and label.


class _Group(SpanGroup):
    """A group that remembers its `Columns`, until a span is replaced. Making a Span is slow."""

    columns: Columns | None = None

    def __setitem__(self, index: int, span: Span) -> None:
        self.columns = None
        super().__setitem__(index, span)

    def __delitem__(self, index: int) -> None:
        self.columns = None
        super().__delitem__(index)


def columns_of(group: SpanGroup) -> Columns:
    """List each span's start, end and label. The lists must not be changed."""
    known = getattr(group, "columns", None)
    if known and len(known[0]) == len(group):
        return known
    spans = list(group)
    return [s.start for s in spans], [s.end for s in spans], [s.label for s in spans]


def _offsets(doc: Doc) -> memoryview:
    return doc.to_array([attrs.IDX]).data


def _offsets_by_doc(words: Words) -> Iterator[memoryview]:
    bounds = words.token_bounds.tolist()
    return map(words.tokens[attrs.IDX].data.__getitem__, map(slice, bounds, bounds[1:]))


def _stamp(offsets: memoryview) -> dict[str, int]:
    return {"length": len(offsets), "tokenization": zlib.crc32(offsets)}


def store(doc: Doc, key: str, spans: list[Span], **extra: Any) -> None:
    """Write a stamped span group."""
    doc.spans[key] = _Group(doc, name=key, attrs=extra | _stamp(_offsets(doc)), spans=spans)


def store_ranges(
    words: Words,
    key: str,
    starts: Ints,
    ends: Ints,
    names: Sequence[str],
    numbers: Ints | None = None,
) -> None:
    """Write ranges of words, sorted by Doc. With several names, `numbers` pick the labels."""
    firsts = words.token_indices[starts].tolist()
    lasts = (words.token_indices[ends - 1] + 1).tolist()
    hashes = words.add_strings(names)
    labels = hashes * len(firsts) if numbers is None else [hashes[n] for n in numbers.tolist()]
    for (doc, own), offsets in zip(words.by_doc(starts), _offsets_by_doc(words)):
        columns = firsts[own], lasts[own], labels[own]
        spans = list(map(Span, repeat(doc), *columns))
        group = doc.spans[key] = _Group(doc, name=key, attrs=_stamp(offsets), spans=spans)
        group.columns = columns


def stored_in(words: Words, key: str) -> list[SpanGroup | None]:
    """Return `stored` for each Doc of a batch."""
    if not any(key in doc.spans.data for doc in words.docs):
        return [None] * len(words.docs)
    return list(map(stored, words.docs, repeat(key), _offsets_by_doc(words)))


def stored(doc: Doc, key: str, offsets: memoryview | None = None) -> SpanGroup | None:
    """Return a group aligned with the Doc's present tokens, or None if it was never written."""
    group = doc.spans.data.get(key)
    if group is None:
        return None
    stamp = _stamp(_offsets(doc) if offsets is None else offsets)
    return group if stamp.items() <= group.attrs.items() else _realigned(doc, key, group)


def _realigned(doc: Doc, key: str, group: SpanGroup) -> SpanGroup:
    packed = b"".join(srsly.msgpack_loads(group.to_bytes())["spans"])
    old = np.frombuffer(packed, dtype=_PACKED_SPAN)
    rows = np.concatenate([old["strings"], old["characters"].astype(np.uint64)], axis=1)
    _store_by_characters(doc, key, rows.tolist())
    return doc.spans[key]


def _store_by_characters(doc: Doc, key: str, rows: Iterable[Sequence[int]]) -> None:
    """Replace a group's spans by those that `_by_characters` describes."""
    offsets, lengths = doc.to_array([attrs.IDX, attrs.LENGTH]).T
    token_starts, token_ends, spans = offsets.tolist(), (offsets + lengths).tolist(), []
    for span_id, kb_id, label, first, last in rows:
        start = bisect_right(token_ends, first)
        end = max(bisect_left(token_starts, last), start)
        # A chunk whose edge was merged away is no longer a chunk. Other spans grow to whole tokens.
        is_whole = start < end and (token_starts[start], token_ends[end - 1]) == (first, last)
        if is_whole or key != CHUNKS:
            spans.append(Span(doc, start, end, label, kb_id=kb_id, span_id=span_id))
    store(doc, key, spans, **doc.spans[key].attrs)


@contextmanager
def kept_aligned(doc: Doc) -> Iterator[None]:
    """Like `realign` after the block, and on a short Doc several times as fast."""
    groups = {key: stored(doc, key) for key in _GROUPS if key in doc.spans}
    rows = {key: list(map(_by_characters, group or ())) for key, group in groups.items()}
    yield
    for key, own in rows.items():
        _store_by_characters(doc, key, own)


def realign(doc: Doc) -> Doc:
    """Fit all our span groups to a Doc's tokens, after it was retokenized."""
    for key in _GROUPS:
        stored(doc, key)
    return doc
