"""Vectorised operations on flat arrays that hold many sequences end to end.

A boolean array `first` marks the first item of each sequence.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id

Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Array = NDArray[Any]


def bounds_of(first: Bools) -> Ints:
    """Return where each sequence starts, and then the total length."""
    return np.append(first, True).nonzero()[0]


def last_of(first: Bools) -> Bools:
    """Mark the last item of each sequence."""
    last = np.ones_like(first)
    last[:-1] = first[1:]
    return last


def previous(values: Array, first: Bools) -> Array:
    """Give each item the value before it in its sequence, or zero."""
    shifted = np.zeros_like(values)
    shifted[1:] = values[:-1]
    shifted[first] = 0
    return shifted


def following(values: Array, first: Bools) -> Array:
    """Give each item the value after it in its sequence, or zero."""
    shifted = np.zeros_like(values)
    shifted[:-1] = values[1:]
    shifted[:-1][first[1:]] = 0
    return shifted


def latest(marked: Bools) -> Ints:
    """Give each item the index of the last marked item up to it, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))


def upcoming(marked: Bools) -> Ints:
    """Give each item the index of the first marked item from it on, or the total length."""
    return len(marked) - 1 - latest(marked[::-1])[::-1]


def mark(indices: Ints, length: int) -> Bools:
    """Return a mask that is true at the indices."""
    marked = np.zeros(length, dtype=bool)
    marked[indices] = True
    return marked


def cover(starts: Ints, ends: Ints, length: int) -> Bools:
    """Return a mask that is true inside any of the half-open ranges."""
    depth = np.bincount(starts, minlength=length + 1) - np.bincount(ends, minlength=length + 1)
    return depth.cumsum()[:length] > 0


def sum_within(values: Array, starts: Ints, ends: Ints) -> Array:
    """Sum the values in each half-open range."""
    running = np.append(0, values.cumsum())
    return running[ends] - running[starts]


def argmax_within(values: Array, bounds: Ints) -> Ints:
    """Return the index of each sequence's first greatest value. No sequence may be empty."""
    greatest = np.maximum.reduceat(values, bounds[:-1])
    winners = (values == greatest.repeat(bounds[1:] - bounds[:-1])).nonzero()[0]
    return winners[winners.searchsorted(bounds[:-1])]


def softmax(scores: Array) -> Floats:
    """Turn each row of scores into probabilities."""
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


class Lookup:
    """A small table from hashes to numbers, applied to many hashes at once. The default is 0."""

    def __init__(self, keys: Hashes, values: Ints) -> None:
        order = keys.argsort()
        self._keys = np.append(keys[order], np.uint64(2**64 - 1))
        self._values = np.append(values[order], 0)

    @classmethod
    def of_strings(cls, table: Mapping[str, int]) -> "Lookup":
        """Make the table from strings, hashed as spaCy hashes them."""
        keys = np.array(list(map(get_string_id, table)), dtype=np.uint64)
        return cls(keys, np.array(list(table.values()), dtype=np.int64))

    def __call__(self, keys: Hashes) -> Ints:
        places = self._keys.searchsorted(keys)
        return self._values[places] * (self._keys[places] == keys)
