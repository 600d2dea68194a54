"""Choosing collocation words among the potential ones (Wiebe et al. 1998, section 4.1)."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Hashes, Ints
from .properties import Occurrences


class Counts(NamedTuple):
    """For each word under each subproperty, the number of units of each class that hold it."""

    subproperties: Ints
    words: Hashes
    by_class: Array

    @property
    def totals(self) -> Array:
        """The number of units that hold each word."""
        return self.by_class.sum(axis=1)

    @property
    def probabilities(self) -> Array:
        """P(class | word), a row for each word."""
        return self.by_class / self.totals[:, None]

    def where(self, chosen: Array) -> "Counts":
        """Keep the words that a mask or an index picks."""
        return Counts(self.subproperties[chosen], self.words[chosen], self.by_class[chosen])


def keys_of(subproperties: Ints, words: Hashes) -> Hashes:
    """Give a word a different hash under each subproperty."""
    return words + subproperties.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)


def count(occurrences: Occurrences, classes: Ints, class_count: int) -> Counts:
    """Count units, not occurrences. A unit whose class is negative is left out."""
    _, units, subproperties, words = occurrences.where(classes[occurrences.units] >= 0)
    keys = keys_of(subproperties, words)
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    numbers, units = np.divmod(distinct(numbers * len(classes) + units), max(len(classes), 1))
    cells = np.bincount(numbers * class_count + classes[units], minlength=len(firsts) * class_count)
    return Counts(subproperties[firsts], words[firsts], cells.reshape(-1, class_count))


def distinct(values: Ints) -> Ints:
    """Sort and drop repeats. This is many times faster than `np.unique`, which hashes integers."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) != 0]


def per_class(counts: Counts, threshold: float) -> Counts:
    """Keep words with P(class | word) > k for some class, the surest and then commonest first."""
    best = counts.probabilities.max(axis=1)
    order = np.lexsort((-counts.totals, -best))
    return counts.where(order[best[order] > threshold])


def g_squared(counts: Counts, class_totals: Array) -> Array:
    """Test each word's presence for independence from the class, by the likelihood ratio."""
    observed = np.stack([counts.by_class, class_totals - counts.by_class])
    expected = observed.sum(axis=2, keepdims=True) * class_totals / class_totals.sum()
    ratios = np.divide(observed, expected, out=np.ones_like(expected), where=observed > 0)
    return 2 * (observed * np.log(ratios)).sum(axis=(0, 2))


def over_range(counts: Counts, class_totals: Array, top: int) -> Counts:
    """Keep each subproperty's words of greatest G squared, the greatest first."""
    ranked = counts.where(np.argsort(-g_squared(counts, class_totals), kind="stable"))
    kept = np.zeros(len(ranked.words), dtype=bool)
    for subproperty in np.unique(ranked.subproperties):
        kept[(ranked.subproperties == subproperty).nonzero()[0][:top]] = True
    return ranked.where(kept)
