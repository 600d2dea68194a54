"""The `._.` attributes. Each reads the Doc's span groups, so it survives what they survive."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, SpanGroup, Token
from spacy.vocab import Vocab

from ..encoder.stored import COLLOCATION_FEATURES, COLLOCATIONS, EVENT_CLASSES, EVENT_CUES, stored
from ..events import profile
from ..events.attributions import read_attributions, source_table
from .chunker import serve_chunks


class Collocation(NamedTuple):
    """A collocation word in a sentence: its token, its form, its subproperty and its class."""

    token: Token
    word: str
    subproperty: str
    label: str


class _Index(NamedTuple):
    """The character offsets of a group's spans, which retokenizing does not change."""

    group: SpanGroup
    tokens: int
    starts: list[int]
    ends: list[int]


_indexes: "WeakKeyDictionary[Doc, dict[str, _Index]]" = WeakKeyDictionary()


def _index(doc: Doc, key: str) -> _Index | None:
    """Keep a lookup for each sentence from costing a pass over the Doc."""
    group = doc.spans.get(key)
    if group is None:
        return None
    own = _indexes.get(doc) or _indexes.setdefault(doc, {})
    index = own.get(key)
    if (
        not index
        or index.group is not group
        or (index.tokens, len(index.starts)) != (len(doc), len(group))
    ):
        spans = list(stored(doc, key) or ())
        starts, ends = [span.start_char for span in spans], [span.end_char for span in spans]
        index = own[key] = _Index(doc.spans[key], len(doc), starts, ends)
    return index


def _sentence(span: Span, key: str) -> tuple[_Index, int] | None:
    """Find the stored sentence that a span overlaps most. Whitespace ends the one before."""
    index = _index(span.doc, key)
    if not index or not index.starts:
        return None
    start, end = span.start_char, span.end_char
    low, high = bisect_right(index.ends, start), bisect_left(index.starts, end)
    if high - low <= 1:
        return index, max(high - 1, 0) if start < end else min(low, len(index.starts) - 1)
    overlaps = [min(index.ends[n], end) - max(index.starts[n], start) for n in range(low, high)]
    return index, low + overlaps.index(max(overlaps))


def _within_sentence(span: Span, sentences: str, key: str) -> list[tuple[Span, Token]] | None:
    """List the one-word spans of a group that lie in a span's sentence, with their tokens."""
    found, inner = _sentence(span, sentences), _index(span.doc, key)
    if not found or not inner:
        return None
    outer, place = found
    low = bisect_left(inner.starts, outer.starts[place])
    spans = [inner.group[n] for n in range(low, bisect_left(inner.starts, outer.ends[place], low))]
    return [(each, _token_at(each)) for each in spans]


def _token_at(span: Span) -> Token:
    token = span.doc[span.start]
    if token.idx == span.start_char:
        return token
    return span.doc.char_span(span.start_char, span.end_char, alignment_mode="expand")[0]


def event_class(span: Span) -> str | None:
    found = _sentence(span, EVENT_CLASSES)
    return found[0].group[found[1]].label_ if found else None


def event_scores(span: Span) -> dict[str, float] | None:
    found = _sentence(span, EVENT_CLASSES)
    if not found:
        return None
    attrs = found[0].group.attrs
    if len(attrs.get("scores", ())) != len(found[0].starts):
        return None
    return dict(zip(attrs["labels"], attrs["scores"][found[1]], strict=True))


def event_cue(span: Span) -> Token | None:
    cues = _within_sentence(span, EVENT_CLASSES, EVENT_CUES)
    return cues[0][1] if cues else None


def collocations(span: Span) -> list[Collocation] | None:
    found = _within_sentence(span, COLLOCATION_FEATURES, COLLOCATIONS)
    if found is None:
        return [] if COLLOCATIONS in span.doc.spans else None
    return [Collocation(token, each.id_, each.kb_id_, each.label_) for each, token in found]


_parse_features = lru_cache(maxsize=1024)(json.loads)


def collocation_features(span: Span) -> dict[str, Any] | None:
    found = _sentence(span, COLLOCATION_FEATURES)
    return dict(_parse_features(found[0].group[found[1]].label_)) if found else None


def _refuse(name: str, *_: Any) -> None:
    raise AttributeError(
        f"`._.{name}` is read from the Doc's span groups and cannot be assigned. To label "
        f"sentences, put labelled spans in doc.spans[{EVENT_CLASSES!r}]."
    )


_GETTERS: dict[Any, dict[str, Callable[..., Any]]] = {
    Span: {
        "event_class": event_class,
        "event_scores": event_scores,
        "event_cue": event_cue,
        "collocations": collocations,
        "collocation_features": collocation_features,
    },
    Doc: {
        "event_class": profile.doc_class,
        "event_profile": profile.event_profile,
        "segments": profile.segments,
        "attributions": read_attributions,
        "sources": source_table,
    },
}


def register_extensions() -> None:
    """Register every extension. Each is None on a Doc that its pipe has not seen."""
    for owner, getters in _GETTERS.items():
        for name, getter in getters.items():
            owner.set_extension(name, getter=getter, setter=partial(_refuse, name), force=True)


def install(vocab: Vocab) -> None:
    """Let Docs that are read with this vocab give their stored results, with no pipeline."""
    serve_chunks(vocab)
    register_extensions()
