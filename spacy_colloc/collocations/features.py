"""Selected collocation words, organized into features (Wiebe et al. 1998, section 4.2).

The vectorizer, the `collocation_features` pipe and the categorizer all use `FeatureSet`.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Ints, Lookup
from ..lazy import lazy
from ..weights.format import State
from . import selection
from .properties import Occurrences, Property
from .selection import Counts

ORGANIZATIONS = ("ORb", "ORe", "PCb", "PCe")


@dataclass(frozen=True)
class Settings:
    """How words are found, selected and organized. `CollocationVectorizer` documents each."""

    property: Any = "sp"
    organization: str = "PCe"
    subproperties: Any = None
    selection: str | None = None
    threshold: float = 0.5
    min_count: int = 1
    top: int = 20

    def __post_init__(self) -> None:
        checks = {
            "organization": (self.organization in ORGANIZATIONS, f"one of {ORGANIZATIONS}"),
            "selection": (
                self.selection in (None, "per_class", "over_range"),
                "None, 'per_class' or 'over_range'",
            ),
            "threshold": (
                isinstance(self.threshold, Real) and 0 <= self.threshold < 1,
                "at least 0 and below 1",
            ),
            "min_count": (isinstance(self.min_count, Integral) and self.min_count > 0, "1 or more"),
            "top": (isinstance(self.top, Integral) and self.top > 0, "1 or more"),
        }
        for name, (valid, wanted) in checks.items():
            if not valid:
                raise ValueError(f"{name} must be {wanted}, and is {getattr(self, name)!r}.")
        assert self.compiled.names  # Bad patterns are reported now, not on first use.

    @lazy
    def compiled(self) -> Property:
        """The checked patterns."""
        return Property(self.property, self.subproperties)

    def select(self, occurrences: Occurrences, classes: Ints, class_count: int) -> Counts:
        """Choose words, strongest first. Units of a negative class take no part."""
        counts = selection.count(occurrences, classes, class_count)
        counts = counts.where(counts.totals >= self.min_count)
        default = "per_class" if self.organization.startswith("PC") else "over_range"
        if (self.selection or default) == "per_class":
            return selection.per_class(counts, self.threshold)
        class_totals = np.bincount(classes[classes >= 0], minlength=class_count)
        return selection.over_range(counts, class_totals, self.top)


class Feature(NamedTuple):
    """A feature's name, and its values other than absence. A binary feature has only True."""

    name: str
    values: Sequence[Any]


class FeatureSet:
    """Collocation words with their classes, strongest first, and the features that they make.

    Where several words of a unit compete for one enumerated feature, the first in the text wins.
    """

    def __init__(
        self, settings: Settings, labels: Sequence[Any], counts: Counts, words: Sequence[str]
    ) -> None:
        self.settings, self.labels, self.counts, self.words = settings, list(labels), counts, words
        self.classes: Ints = counts.by_class.argmax(axis=1)
        keys = selection.keys_of(counts.subproperties, counts.words)
        self._ranks = Lookup(keys, np.arange(len(keys)) + 1)
        self.features, self._feature_of, self._value_of = self._organize()

    @classmethod
    def fit(
        cls,
        settings: Settings,
        occurrences: Occurrences,
        classes: Ints,
        labels: Sequence[Any],
        string: Callable[[int], str],
    ) -> "FeatureSet":
        """Select words from each unit's class, which is a place in `labels` or negative."""
        if len(labels) < 2:
            raise ValueError(
                f"Collocations are words that tell classes apart, and the labels hold one class "
                f"only, or none: {list(labels)}. Give examples of at least two classes."
            )
        chosen = settings.select(occurrences, classes, len(labels))
        return cls(settings, labels, chosen, list(map(string, chosen.words.tolist())))

    def refit(self, occurrences: Occurrences, classes: Ints) -> "FeatureSet":
        """Select anew for the same per-class features, which need no spelling of the words."""
        chosen = self.settings.select(occurrences, classes, len(self.labels))
        return FeatureSet(self.settings, self.labels, chosen, ())

    def require_words(self, occurrences: Occurrences) -> "FeatureSet":
        """Return this set, or say why no word was selected."""
        if not len(occurrences.words):
            raise ValueError(
                "No word matches the property's patterns, so there are no features. SP needs "
                "sentences with a main verb; for fragments, try property='co' or your own patterns."
            )
        if not self.words:
            raise ValueError(
                "Words match the patterns, but no word was selected. Lower `threshold` or "
                "`min_count`, or give more examples."
            )
        return self

    @classmethod
    def from_state(cls, state: State) -> "FeatureSet":
        """Rebuild what `to_state` described."""
        counts = Counts(*state["counts"])
        return cls(Settings(**state["settings"]), state["labels"], counts, state["words"])

    def to_state(self) -> State:
        """Describe the settings and the words."""
        settings = asdict(self.settings)
        return {
            "settings": settings,
            "labels": self.labels,
            "counts": self.counts,
            "words": self.words,
        }

    def selected(self, occurrences: Occurrences) -> tuple[Occurrences, Ints]:
        """Keep the occurrences of collocation words, and give each word's place in `words`."""
        ranks = self._ranks(selection.keys_of(occurrences.subproperties, occurrences.words)) - 1
        kept = (ranks >= 0).nonzero()[0]
        return occurrences.where(kept), ranks[kept]

    def present(self, occurrences: Occurrences) -> tuple[Ints, Ints, Ints]:
        """Return the unit, the feature and the value's number of all that is not absent."""
        found, ranks = self.selected(occurrences)
        cells = found.units * len(self.features) + self._feature_of[ranks]
        order = np.lexsort((ranks, found.places, cells))
        winners = order[np.diff(cells[order], prepend=-1) != 0]
        ranks = ranks[winners]
        return found.units[winners], self._feature_of[ranks], self._value_of[ranks]

    def codes(self, occurrences: Occurrences, unit_count: int) -> Array:
        """Return a column for each feature: 0 for absence, and else the value's number plus 1."""
        units, features, values = self.present(occurrences)
        codes = np.zeros((unit_count, len(self.features)), dtype=np.int32)
        codes[units, features] = values + 1
        return codes

    def describe(self, codes: Sequence[int]) -> dict[str, Any]:
        """Turn a row of `codes` into each feature's value. Absence is False if binary, or None."""
        absent = False if self.settings.organization.endswith("b") else None
        pairs = zip(self.features, codes, strict=True)
        return {name: values[code - 1] if code else absent for (name, values), code in pairs}

    def _organize(self) -> tuple[list[Feature], Ints, Ints]:
        names, owners = self.settings.compiled.names, self.counts.subproperties
        organization, only_value = self.settings.organization, np.zeros_like(self.classes)
        if organization == "PCe":
            return [Feature(name, self.labels) for name in names], owners, self.classes
        if organization == "PCb":
            return [Feature(str(label), [True]) for label in self.labels], self.classes, only_value
        if organization == "ORb":
            pairs = zip(owners.tolist(), self.words, strict=True)
            features = [Feature(f"{names[owner]}={word}", [True]) for owner, word in pairs]
            return features, np.arange(len(features)), only_value
        values: list[list[str]] = [[] for _ in names]
        numbers = []
        for owner, word in zip(owners.tolist(), self.words, strict=True):
            numbers.append(len(values[owner]))
            values[owner].append(word)
        return list(map(Feature, names, values)), owners, np.array(numbers, dtype=np.int64)
