"""Collocation features as a scikit-learn transformer."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array, Ints
from .features import FeatureSet, Settings
from .inputs import Item, check_items, tabulate
from .properties import Occurrences
from .selection import keys_of
from .table import Table


class CollocationVectorizer(TransformerMixin, BaseEstimator):
    """Turns strings, Docs or Spans into a few collocation features (Wiebe et al. 1998).

    Args:
        property: "sp", "co", "adjacent" (there, each Span is the target word), a dict from
            subproperty names to patterns, or a list of those.
        organization: "PCe", "PCb", "ORe" or "ORb".
        subproperties: None for the property's own division, "single", "each", or a dict from
            names to lists of constraints.
        selection: "per_class" or "over_range". None takes the one that names the organization.
        threshold: Per class, keep a word if P(class | word) is above this.
        min_count: Keep only words that occur in this many items.
        top: Over range, keep this many words for each subproperty.
        cv: In `fit_transform` with PCe or PCb, each of this many folds gets its features from
            words selected on the others, so that a learner does not overtrust rare words.
            None selects once, as the paper does.
        one_hot: Give a column for each value. Otherwise give one for each feature, which holds
            0 for absence or the value's number from 1.

    Attributes:
        classes_: The labels seen in `fit`.
        collocations_: The `FeatureSet`: the selected words, their counts and the features.
    """

    def __init__(
        self,
        property: Any = "sp",
        organization: str = "PCe",
        *,
        subproperties: Any = None,
        selection: str | None = None,
        threshold: float = 0.5,
        min_count: int = 1,
        top: int = 20,
        cv: int | None = 10,
        one_hot: bool = True,
    ) -> None:
        self.property = property
        self.organization = organization
        self.subproperties = subproperties
        self.selection = selection
        self.threshold = threshold
        self.min_count = min_count
        self.top = top
        self.cv = cv
        self.one_hot = one_hot

    def fit(self, X: Iterable[Item], y: Any = None) -> Self:
        """Select the collocation words."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Iterable[Item], y: Any = None, **_: Any) -> csr_matrix:
        """Select the collocation words and return the features, cross-fitted if `cv` is set."""
        occurrences, classes = self._fit(X, y)
        fitted = self.collocations_
        if self.cv is None or not self.organization.startswith("PC"):
            return self._matrix(*fitted.present(occurrences), len(classes))
        # Dealing each class out in turn stratifies the folds, with no randomness.
        folds = np.argsort(np.argsort(classes, kind="stable")) % self.cv
        # Each fold sorts the words to count them, which is quick if they are in order already.
        occurrences = occurrences.where(
            keys_of(occurrences.subproperties, occurrences.words).argsort()
        )
        parts = []
        for fold in range(self.cv):
            others = np.where(folds == fold, -1, classes)
            held_out = occurrences.where(folds[occurrences.units] == fold)
            parts.append(fitted.refit(occurrences, others).present(held_out))
        units, features, values = map(np.concatenate, zip(*parts, strict=True))
        return self._matrix(units, features, values, len(classes))

    def transform(self, X: Iterable[Item]) -> csr_matrix:
        """Return the features of each item, from the words that `fit` selected."""
        check_is_fitted(self)
        table, occurrences = find_occurrences(self.collocations_.settings, X)
        return self._matrix(*self.collocations_.present(occurrences), table.unit_count)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name each column, as "sp_verb=private_state"."""
        check_is_fitted(self)
        names = [
            name if value is True and self.organization[-1] == "b" else f"{name}={value}"
            for name, values in self.collocations_.features
            for value in values
        ]
        return np.array(
            names if self.one_hot else [f.name for f in self.collocations_.features], object
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = True
        return tags

    def _fit(self, X: Iterable[Item], y: Any) -> tuple[Occurrences, Ints]:
        settings = Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})
        if self.cv is not None and (not isinstance(self.cv, int) or self.cv < 2):
            raise ValueError(f"cv must be None or 2 or more, and is {self.cv!r}.")
        items = check_items(X)
        if y is None:
            raise ValueError("Collocations are selected by class. Pass the labels: `fit(X, y)`.")
        labels, classes = np.unique(column_or_1d(y), return_inverse=True)
        if len(classes) != len(items):
            raise ValueError(f"Got {len(items)} items and {len(classes)} labels. Give one each.")
        table, occurrences = find_occurrences(settings, items)
        fitted = FeatureSet.fit(settings, occurrences, classes, labels.tolist(), table.string)
        self.classes_, self.collocations_ = labels, fitted.require_words(occurrences)
        return occurrences, classes

    def _matrix(self, units: Ints, features: Ints, values: Ints, unit_count: int) -> csr_matrix:
        sizes = [len(each.values) if self.one_hot else 1 for each in self.collocations_.features]
        columns = np.cumsum([0, *sizes])[features] + values * self.one_hot
        data = np.ones(len(units)) if self.one_hot else values + 1.0
        # LinearSVC refuses 64-bit indices.
        places = (units.astype(np.int32), columns.astype(np.int32))
        return csr_matrix((data, places), shape=(unit_count, sum(sizes)))


def find_occurrences(settings: Settings, X: Iterable[Item]) -> tuple[Table, Occurrences]:
    """Tag the items as far as they need it, and match the property's patterns."""
    table = tabulate(check_items(X), settings.compiled.keys)
    return table, settings.compiled.find(table)
