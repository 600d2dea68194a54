"""Vectorised operations on flat arrays that hold many sequences end to end.

A boolean array `first` marks the first item of each sequence. These run some hundred times for
each Doc, so they avoid numpy's Python wrappers (`append`, `diff`, `zeros_like`), which cost more
than the work itself on a short one.
"""

from collections.abc import Mapping
from functools import lru_cache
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

_MOST_COMPARED = 16  # Values that `among` compares one by one.


def appended(values: Array, last: Any) -> Array:
    """Return the values with one more at the end."""
    longer = np.empty(len(values) + 1, dtype=values.dtype)
    longer[:-1], longer[-1] = values, last
    return longer


def prepended(first: Any, values: Array) -> Array:
    """Return the values with one more at the start."""
    longer = np.empty(len(values) + 1, dtype=values.dtype)
    longer[0], longer[1:] = first, values
    return longer


def lengths_of(bounds: Array) -> Array:
    """Return the length of each sequence."""
    return bounds[1:] - bounds[:-1]


def bounds_of(first: Bools) -> Ints:
    """Return where each sequence starts, and then the total length."""
    return appended(first, True).nonzero()[0]


def last_of(first: Bools) -> Bools:
    """Mark the last item of each sequence."""
    return appended(first, True)[1:]


def previous(values: Array, first: Bools) -> Array:
    """Give each item the value before it in its sequence, or zero."""
    return prepended(0, values)[:-1] * ~first


def following(values: Array, first: Bools) -> Array:
    """Give each item the value after it in its sequence, or zero."""
    return appended(values * ~first, 0)[1:]


def running_count(marked: Bools) -> Ints:
    """Count the marked items up to each, itself included."""
    return np.add.accumulate(marked.astype(np.int64))


def latest(marked: Bools) -> Ints:
    """Give each item the index of the last marked item up to it, or -1."""
    return prepended(-1, marked.nonzero()[0])[running_count(marked)]


def upcoming(marked: Bools) -> Ints:
    """Give each item the index of the first marked item from it on, or the total length."""
    return bounds_of(marked)[running_count(marked) - marked]


def mark(indices: Ints, length: int) -> Bools:
    """Return a mask that is true at the indices."""
    marked = np.zeros(length, dtype=bool)
    marked[indices] = True
    return marked


def cover(starts: Ints, ends: Ints, length: int) -> Bools:
    """Return a mask that is true inside any of the half-open ranges."""
    depth = np.bincount(starts, minlength=length + 1) - np.bincount(ends, minlength=length + 1)
    return np.add.accumulate(depth[:length]) > 0


def spread(starts: Ints, ends: Ints) -> Ints:
    """List the members of the half-open ranges, in order."""
    lengths = ends - starts
    shifts = (ends - np.add.accumulate(lengths)).repeat(lengths)
    return np.arange(len(shifts)) + shifts


def sum_within(values: Bools, starts: Ints, ends: Ints) -> Ints:
    """Count the marked items in each half-open range."""
    running = prepended(0, running_count(values))
    return running[ends] - running[starts]


def argmax_within(values: Array, bounds: Ints) -> Ints:
    """Return the index of each sequence's first greatest value. No sequence may be empty."""
    greatest = np.maximum.reduceat(values, bounds[:-1])
    winners = (values == greatest.repeat(lengths_of(bounds))).nonzero()[0]
    return winners[winners.searchsorted(bounds[:-1])]


def softmax(scores: Array) -> Floats:
    """Turn each row of scores into probabilities."""
    weights = np.exp(scores - np.maximum.reduce(scores, axis=-1, keepdims=True))
    return weights / np.add.reduce(weights, axis=-1, keepdims=True)


@lru_cache(maxsize=256)
def hashes_of(*strings: str) -> Hashes:
    """Hash strings as spaCy does."""
    return np.array(list(map(get_string_id, strings)), dtype=np.uint64)


def among(values: Array, wanted: Array) -> Bools:
    """Return `np.isin`, which on short arrays takes ten times as long."""
    if len(wanted) > _MOST_COMPARED:
        return np.isin(values, wanted)
    return np.logical_or.reduce(wanted[:, None] == values)


class Lookup:
    """A small table from hashes to numbers, applied to many hashes at once. The default is 0."""

    def __init__(self, keys: Hashes, values: Ints) -> None:
        order = keys.argsort()
        self._keys = np.append(keys[order], np.uint64(2**64 - 1))
        self._values = np.append(values[order], 0)

    @classmethod
    def of_strings(cls, table: Mapping[str, int]) -> "Lookup":
        """Make the table from strings, hashed as spaCy hashes them."""
        return cls(hashes_of(*table), np.array(list(table.values()), dtype=np.int64))

    def __call__(self, keys: Hashes) -> Ints:
        places = self._keys.searchsorted(keys)
        return self._values[places] * (self._keys[places] == keys)
