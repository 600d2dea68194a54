"""MBSL: memory-based sequence learning, which tiles candidates (Argamon et al. 1998).

A tile is a piece of a bracketed POS sequence that holds at least one bracket. It is known by its
tags and by where its open and close brackets stand among them, -1 for a bracket that it lacks.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from ..arrays import Array, Hashes, Ints, Lookup
from ..learners.compiled import compiled
from ..weights.format import State
from .brackets import Brackets, Phrases, brackets_of, f_score
from .tagged import TagChunker, Tagged, conjoin, numbering

_LONGEST = 12
_FOLDS = 5
_PER_MILLE = 1000


class MBSLChunker(TagChunker):
    """Ranks candidate phrases by how matching tiles cover them.

    Five-fold cross-validation chooses the context and the threshold among those given.
    """

    def __init__(self, *, contexts: Sequence[int], thresholds: Sequence[float], **settings: Any) -> None:
        super().__init__(**settings)
        self._settings = list(product(contexts, thresholds))

    def learn(self, text: Tagged, phrases: Phrases) -> State:
        widest, folds = max(self._settings)[0], text.folds(_FOLDS)
        scores = np.zeros(len(self._settings))
        for fold in np.unique(folds) if len(self._settings) > 1 and folds.any() else ():
            held_out, gold = text.part(phrases, folds == fold)
            rates = _rates(held_out, _memorize(*text.part(phrases, folds != fold), widest), widest)
            scores += [f_score(_chunk(held_out, rates, *each), gold) for each in self._settings]
        context, threshold = self._settings[scores.argmax()]
        return _memorize(text, phrases, context) | {"context": context, "threshold": threshold}

    def predict(self, text: Tagged) -> Brackets:
        context, threshold = self.learned["context"], self.learned["threshold"]
        rates = _rates(text, self.learned, context)
        return brackets_of(_chunk(text, rates, context, threshold), len(text))


def _ngrams(text: Tagged, context: int) -> list[Hashes]:
    """For each size, hash the tags from each place on. Place `context` is the first word."""
    # A sentence's edge is one more tag, and no tile reaches past it.
    tags = np.pad(text.tags, (context, _LONGEST + 2 * context))
    count = len(text) + context + 1
    grams = [np.zeros(count, dtype=np.uint64)]
    for size in range(_LONGEST + 2 * context):
        grams.append(conjoin(0, grams[-1], tags[size : size + count]))
    return grams


def _shapes(context: int) -> Iterator[tuple[int, int, int]]:
    """Yield each tile's tags before `[`, inside, and after `]`; -1 where it lacks the bracket."""
    for left, inside, right in product(range(-1, context + 1), range(_LONGEST + 1), range(-1, context + 1)):
        has_both, size = min(left, right) >= 0, max(left, 0) + inside + max(right, 0)
        if max(left, right) >= 0 and size and (inside or not has_both):
            yield left, inside, right


def _shape_number(left: int, inside: int, right: int) -> int:
    return ((left + 1) * 32 + inside) * 32 + right + 1


def _memorize(text: Tagged, phrases: Phrases, context: int) -> State:
    """Give each tile its share of positive occurrences among all those of its tags."""
    grams, lengths = _ngrams(text, context), phrases.ends - phrases.starts
    totals = [Lookup(*np.unique(each, return_counts=True)) for each in grams]
    tiles, rates, sequences = [], [], []
    for left, inside, right in _shapes(context):
        size = max(left, 0) + inside + max(right, 0)
        fits = lengths == inside if min(left, right) >= 0 else lengths >= inside
        starts = phrases.starts - left if left >= 0 else phrases.ends - inside
        own, counts = np.unique(grams[size][starts[fits] + context], return_counts=True)
        sequences.append(own)
        tiles.append(conjoin(_shape_number(left, inside, right), own))
        rates.append(counts * _PER_MILLE // totals[size](own))
    return {"tiles": np.concatenate(tiles), "rates": np.concatenate(rates).astype(np.int16)}


def _rates(text: Tagged, memory: State, context: int) -> Array:
    """Tabulate the rate of each shape of tile, by the word at which its inside part starts."""
    grams, lookup = _ngrams(text, context), Lookup(memory["tiles"], memory["rates"])
    rates = np.zeros((context + 2, _LONGEST + 1, context + 2, len(text) + 1), dtype=np.int16)
    types = [np.unique(each, return_inverse=True) for each in grams]
    for left, inside, right in _shapes(context):
        keys, places = types[max(left, 0) + inside + max(right, 0)]
        found = lookup(conjoin(_shape_number(left, inside, right), keys))
        rates[left + 1, inside, right + 1] = found[places[context - max(left, 0) :][: len(text) + 1]]
    return np.ascontiguousarray(rates.transpose(3, 0, 1, 2))


def _chunk(text: Tagged, rates: Array, context: int, threshold: float) -> Phrases:
    """Accept covered candidates from best to worst, skipping any that overlaps a better one."""
    found = _covered(rates, *text.limits, context, round(threshold * _PER_MILLE))
    starts, ends, covers, fewest_tiles, widest, overlap = found.T
    order = np.lexsort((-overlap, -widest, fewest_tiles, -covers))
    accepted = np.sort(order[_without_overlaps(starts[order], ends[order], len(text))])
    return Phrases(starts[accepted], ends[accepted])


@compiled
def _covered(rates: Array, lows: Ints, highs: Ints, context: int, threshold: int) -> Array:
    """List each candidate that has a cover, with the statistics of its covers."""
    found = []
    tiles = np.empty(((2 * _LONGEST + context + 4) * (context + 2), 2), np.int64)
    chains = np.empty((len(tiles), 4), np.int64)
    for start in range(len(lows)):
        for end in range(start + 1, min(start + _LONGEST, highs[start]) + 1):
            # In the bracketed string, `[` is at 0 and `]` at length + 1.
            length, count = end - start, 0
            lefts, rights = min(context, start - lows[start]), min(context, highs[start] - end)
            for left in range(lefts, -1, -1):
                for inside in range(length + 1):
                    if rates[start, left + 1, inside, 0] > threshold:
                        tiles[count], count = (-left, inside + 1), count + 1
                for right in range(rights + 1):
                    if rates[start, left + 1, length, right + 1] > threshold:
                        tiles[count], count = (-left, length + 2 + right), count + 1
            if not count:
                break
            for inside in range(length, -1, -1):
                for right in range(rights + 1):
                    if rates[end - inside, 0, inside, right + 1] > threshold:
                        tiles[count], count = (length + 1 - inside, length + 2 + right), count + 1
            statistics = _covers(tiles[:count], length, chains)
            if statistics[0]:
                found.append((start, end, *statistics))
    return np.array(found, np.int64).reshape(-1, 6)


@compiled
def _covers(tiles: Array, length: int, chains: Array) -> tuple[int, int, int, int]:
    """Count the covers, and find their fewest tiles, widest context and greatest overlap.

    `tiles` are sorted by start. `chains` is room for the same four figures up to each tile.
    """
    covers, fewest, widest, overlap = 0, len(tiles), 0, 0
    for tile, (start, end) in enumerate(tiles):
        count, size, left, shared = (1, 1, -start, 0) if start <= 0 else (0, len(tiles), 0, 0)
        for other in range(tile):
            if chains[other, 0] and tiles[other, 0] < start <= tiles[other, 1] < end:
                count, size = count + chains[other, 0], min(size, chains[other, 1] + 1)
                left = max(left, chains[other, 2])
                shared = max(shared, chains[other, 3] + tiles[other, 1] - start)
        chains[tile] = count, size, left, shared
        if count and end >= length + 2:
            covers, fewest = covers + count, min(fewest, size)
            widest, overlap = max(widest, left + end - length - 2), max(overlap, shared)
    return covers, fewest, widest, overlap


@compiled
def _without_overlaps(starts: Ints, ends: Ints, length: int) -> Array:
    taken, accepted = np.zeros(length, np.bool_), np.zeros(len(starts), np.bool_)
    for number, (start, end) in enumerate(zip(starts, ends)):
        if not taken[start:end].any():
            taken[start:end] = accepted[number] = True
    return accepted
