"""MBSL: memory-based sequence learning, which tiles candidates (Argamon et al. 1998).

A tile is a piece of a bracketed POS sequence that holds a bracket and a tag inside it. It is
known by its tags and by where its brackets stand among them. A sentence's edge counts as a tag.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from ..arrays import Array, Hashes, Ints, Lookup
from ..learners.compiled import compiled
from ..weights.format import State
from .brackets import Brackets, Phrases, brackets_of, f_score
from .tagged import TagChunker, Tagged, conjoin

_LONGEST = 12
_FOLDS = 5
_PER_MILLE = 1000


class MBSLChunker(TagChunker):
    """Ranks candidate phrases by how matching tiles cover them.

    Five-fold cross-validation chooses the context and the threshold among those given.
    """

    def __init__(
        self, *, contexts: Sequence[int], thresholds: Sequence[float], **settings: Any
    ) -> None:
        super().__init__(**settings)
        self._settings = list(product(contexts, thresholds))
        self._memory: tuple[State, Lookup] | None = None  # What was learned, sorted once.

    def learn(self, text: Tagged, phrases: Phrases) -> State:
        widest, folds = max(self._settings)[0], text.folds(_FOLDS)
        scores = np.zeros(len(self._settings))
        for fold in np.unique(folds) if len(self._settings) > 1 and folds.any() else ():
            held_out, gold = text.part(phrases, folds == fold)
            memory = _memorize(*text.part(phrases, folds != fold), widest)
            rates = _rates(held_out, Lookup(memory["tiles"], memory["rates"]), widest)
            scores += [f_score(_chunk(held_out, rates, *each), gold) for each in self._settings]
        context, threshold = self._settings[scores.argmax()]
        return _memorize(text, phrases, context) | {"context": context, "threshold": threshold}

    def predict(self, text: Tagged) -> Brackets:
        learned = self.learned
        if self._memory is None or self._memory[0] is not learned:
            self._memory = learned, Lookup(learned["tiles"], learned["rates"])
        context, threshold = learned["context"], learned["threshold"]
        rates = _rates(text, self._memory[1], context)
        return brackets_of(_chunk(text, rates, context, threshold), len(text))


def _ngrams(text: Tagged, context: int) -> list[Hashes]:
    """For each size, hash the runs of tags that start at each of `_places`."""
    places = _places(text, context)
    tags = np.zeros(places[-1] + _LONGEST + 4 * context + 2, dtype=np.uint64)
    tags[places] = text.tags
    count = places[-1] + 2
    grams = [np.zeros(count, dtype=np.uint64)]
    for size in range(_LONGEST + 2 * context):
        grams.append(conjoin(0, grams[-1], tags[size : size + count]))
    return grams


def _places(text: Tagged, context: int) -> Ints:
    """Number the words with a gap before each sentence, for the context to see its edge in."""
    return np.arange(len(text)) + context * text.first.cumsum()


def _shapes(context: int) -> Iterator[tuple[int, int, int]]:
    """List each tile's tags before `[`, inside, and after `]`; -1 where it lacks the bracket."""
    sides = range(-1, context + 1)
    shapes = product(sides, range(1, _LONGEST + 1), sides)
    return (shape for shape in shapes if max(shape[0], shape[2]) >= 0)


def _shape_number(left: int, inside: int, right: int) -> int:
    return ((left + 1) * 32 + inside) * 32 + right + 1


def _memorize(text: Tagged, phrases: Phrases, context: int) -> State:
    """Give each tile its share of positive occurrences among all those of its tags."""
    grams, lengths = _ngrams(text, context), phrases.ends - phrases.starts
    totals = [Lookup(*np.unique(each, return_counts=True)) for each in grams]
    places, tiles, rates = _places(text, context), [], []
    for left, inside, right in _shapes(context):
        size = max(left, 0) + inside + max(right, 0)
        fits = lengths == inside if min(left, right) >= 0 else lengths >= inside
        starts = phrases.starts if left >= 0 else phrases.ends - inside
        own, counts = np.unique(
            grams[size][places[starts[fits]] - max(left, 0)], return_counts=True
        )
        tiles.append(conjoin(_shape_number(left, inside, right), own))
        rates.append(counts * _PER_MILLE // totals[size](own))
    return {"tiles": np.concatenate(tiles), "rates": np.concatenate(rates).astype(np.int16)}


def _rates(text: Tagged, lookup: Lookup, context: int) -> Array:
    """Tabulate the rate of each shape of tile, by the word at which its inside part starts."""
    grams = _ngrams(text, context)
    rates = np.zeros((context + 2, _LONGEST + 1, context + 2, len(text)), dtype=np.int16)
    places = _places(text, context)
    types = [np.unique(each, return_inverse=True) for each in grams]
    for left, inside, right in _shapes(context):
        keys, numbers = types[max(left, 0) + inside + max(right, 0)]
        found = lookup(conjoin(_shape_number(left, inside, right), keys))
        rates[left + 1, inside, right + 1] = found[numbers[places - max(left, 0)]]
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
            lefts, rights = (
                min(context, start - lows[start] + 1),
                min(context, highs[start] - end + 1),
            )
            for left in range(lefts, -1, -1):
                for inside in range(1, length + 1):
                    if rates[start, left + 1, inside, 0] > threshold:
                        tiles[count], count = (-left, inside + 1), count + 1
                for right in range(rights + 1):
                    if rates[start, left + 1, length, right + 1] > threshold:
                        tiles[count], count = (-left, length + 2 + right), count + 1
            if not count:
                continue
            for inside in range(length, 0, -1):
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
