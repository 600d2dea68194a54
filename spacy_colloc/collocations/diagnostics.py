"""Measures that tell which organization suits a property (Wiebe et al. 1998, section 7)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from .features import FeatureSet
from .inputs import Item, check_items
from .properties import Occurrences
from .selection import Counts, distinct
from .vectorizer import CollocationVectorizer, find_occurrences

# The columns of the paper's Table 2, by their least frequency.
BANDS = {">50": 51, "41-50": 41, "31-40": 31, "21-30": 21, "11-20": 11, "6-10": 6, "3-5": 3}
BANDS |= {"2": 2, "1": 1}
FREQUENT = 10  # Entropy is unreliable for rarer words.
# Each lies between the paper's figures for SP, which per-class features suited, and for CO.
_MOST_CONFLICTS = 0.25
_LEAST_PROBABILITY = 0.72


def word_frequencies(fitted: FeatureSet) -> dict[str, int]:
    """Count the selected words by the number of training items that hold them."""
    totals = fitted.counts.totals
    at_least = [int((totals >= least).sum()) for least in BANDS.values()]
    return dict(zip(BANDS, np.diff([0, *at_least]).tolist(), strict=True))


def conflicts(fitted: FeatureSet, occurrences: Occurrences, item_count: int) -> dict[str, float]:
    """Give the share of items whose words point to different classes.

    Under PCb any two words can conflict. Under PCe only two of one subproperty do.
    """
    found, ranks = fitted.selected(occurrences)
    shares, class_count = {}, len(fitted.labels)
    for name, width in [("PCb", 1), ("PCe", len(fitted.settings.compiled.names))]:
        cells = found.units * width + found.subproperties % width
        cells = distinct(cells * class_count + fitted.classes[ranks]) // class_count
        disputed = distinct(cells[1:][np.diff(cells) == 0] // width)
        shares[name] = len(disputed) / max(item_count, 1)
    return shares


def conditional_probability(counts: Counts) -> Array:
    """Give each word's P(class | word) for its likeliest class."""
    return counts.probabilities.max(axis=1)


def entropy(counts: Counts) -> Array:
    """Give the entropy of the class given each word, in nats."""
    chances = counts.probabilities
    return -(chances * np.log(np.where(chances > 0, chances, 1))).sum(axis=1)


@dataclass(frozen=True)
class Diagnosis:
    """The measures of a property's per-class words. `str` gives a report.

    The means are over the words seen at least ten times, or over all if there are none.
    """

    frequencies: dict[str, int]
    conflicts: dict[str, float]
    mean_probability: float
    mean_entropy: float

    @property
    def organization(self) -> str:
        """The advised organization: per class if words seldom conflict and are decisive."""
        seldom_conflict = self.conflicts["PCb"] <= _MOST_CONFLICTS
        return "PCe" if seldom_conflict and self.mean_probability >= _LEAST_PROBABILITY else "ORb"

    def __str__(self) -> str:
        reasons = {
            "PCe": "the words seldom conflict and each points to one class, so many can share "
            "a feature",
            "ORb": "the words conflict often or point to several classes, so a few of the best "
            "should each have a feature",
        }
        bands = ", ".join(f"{band}: {count}" for band, count in self.frequencies.items())
        shares = ", ".join(f"{name} {share:.1%}" for name, share in self.conflicts.items())
        return (
            f"Words by frequency: {bands}\n"
            f"Items with conflicting words: {shares}\n"
            f"Mean P(class | word): {self.mean_probability:.3f}\n"
            f"Mean entropy: {self.mean_entropy:.3f}\n"
            f"Advice: {self.organization}, because {reasons[self.organization]}."
        )


def diagnose(X: Iterable[Item], y: Any, property: Any = "sp", **settings: Any) -> Diagnosis:
    """Select a property's words per class, and measure them. Takes the vectorizer's settings."""
    items = check_items(X)
    fitted = CollocationVectorizer(property, "PCe", **settings).fit(items, y).collocations_
    return measure(fitted, find_occurrences(fitted.settings, items)[1], len(items))


def measure(fitted: FeatureSet, occurrences: Occurrences, item_count: int) -> Diagnosis:
    """Measure words that are selected already, on the items that they were selected from."""
    frequent = fitted.counts.totals >= FREQUENT
    counts = fitted.counts.where(frequent) if frequent.any() else fitted.counts
    return Diagnosis(
        word_frequencies(fitted),
        conflicts(fitted, occurrences, item_count),
        float(conditional_probability(counts).mean()),
        float(entropy(counts).mean()),
    )
