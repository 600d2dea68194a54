"""Strings, Docs and Spans as the units of a `Table`."""

from collections.abc import Iterable, Sequence, Set
from typing import TypeAlias

import numpy as np
from spacy.tokens import Doc, Span

from ..arrays import appended, bounds_of, mark, prepended, spread
from .table import Table
from .tagging import tag

Item: TypeAlias = str | Doc | Span


def check_items(items: Iterable[Item]) -> list[Item]:
    """Return the items as a list, or say what is wrong with them."""
    if isinstance(items, str | bytes | Doc | Span):
        raise ValueError(
            f"Expected a list of strings, Docs or Spans, and got one {type(items).__name__}. "
            "Put it in a list."
        )
    if hasattr(items, "columns"):
        raise ValueError("Expected one column of texts, and got a table. Pass `table['text']`.")
    listed = list(items)
    if not all(issubclass(kind, Item) for kind in set(map(type, listed))):
        place, item = next(pair for pair in enumerate(listed) if not isinstance(pair[1], Item))
        raise ValueError(
            f"Item {place} is a {type(item).__name__}, and must be a string, a Doc or a Span. "
            "Drop or fill missing values first."
        )
    return listed


def tabulate(items: Sequence[Item], keys: Set[str]) -> Table:
    """Make each item a unit, for patterns that read `keys`.

    If they have a TARGET, each Span is one, and stands for the sentences that it lies in.
    """
    texts: list[str] = []
    docs: dict[Doc, int] = {}
    sources: list[int] = []  # Each item's place among the Docs, or -1 for a text.
    spans: list[int] = []
    for unit, item in enumerate(items):
        if isinstance(item, str):
            sources.append(-1)
            texts.append(item)
        else:
            sources.append(docs.setdefault(item.doc, len(docs)))
            if isinstance(item, Span):
                spans += unit, item.start, item.end
    words = tag(texts, list(docs), keys)
    numbers = np.array(sources, dtype=np.int64) + len(texts)
    numbers[numbers < len(texts)] = np.arange(len(texts))
    bounds = prepended(0, words.lengths.cumsum())
    starts, ends = bounds[numbers], bounds[numbers + 1]

    span_units, *edges = np.array(spans, dtype=np.int64).reshape(-1, 3).T
    if spans:
        addresses = (np.arange(len(bounds) - 1) << 32).repeat(words.lengths) + words.token_indices
        for side, edge in zip((starts, ends), edges, strict=True):
            side[span_units] = addresses.searchsorted((numbers[span_units] << 32) + edge)
    target_starts, target_ends = starts[span_units], ends[span_units]
    if has_targets := spans and "TARGET" in keys:
        sentences = bounds_of(words.sentence_starts)
        worded = span_units[ends[span_units] > starts[span_units]]
        starts[worded] = sentences[sentences.searchsorted(starts[worded], "right") - 1]
        ends[worded] = sentences[sentences.searchsorted(ends[worded])]

    units, first = np.arange(len(items)).repeat(ends - starts), words.sentence_starts
    columns, main_verbs = words.columns, words.main_verbs
    if not np.array_equal(prepended(0, ends), appended(starts, len(first))):  # Unless they tile.
        picked = spread(starts, ends)
        columns = {key: column[picked] for key, column in columns.items()}
        first, main_verbs = first[picked], main_verbs[picked]
    bounds, targets = prepended(0, (ends - starts).cumsum()), main_verbs
    if has_targets:
        shifts = (bounds[:-1] - starts)[span_units]
        targets = main_verbs & ~mark(span_units, len(items))[units]
        targets[spread(target_starts + shifts, target_ends + shifts)] = True
    first = first | mark(bounds, len(units) + 1)[:-1]
    return Table(columns, first, main_verbs, targets, units, len(items), words.string)
