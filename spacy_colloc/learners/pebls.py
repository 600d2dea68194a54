"""PEBLS: nearest neighbour with the modified value difference metric (Cost and Salzberg 1993)."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.utils import check_random_state

from ..arrays import Array, Ints
from .base import CategoricalClassifier, distinct_rows, table

_QUERIES_AT_ONCE = 256


class PEBLS(CategoricalClassifier):
    """Two values are as far apart as their class distributions, and one neighbour decides.

    Ties are broken by an order of the examples that is drawn once, in `fit`. An unseen value has
    the distribution of the classes as a whole.
    """

    def __init__(self, random_state: Any = 0) -> None:
        self.random_state = random_state

    def _fit(self, codes: Array, classes: Ints) -> None:
        self.distributions_ = []
        for column, size in zip(codes.T, self._sizes, strict=True):
            counts = np.vstack(
                [table(column, classes, size, len(self.classes_)), self.class_counts_]
            )
            self.distributions_.append(counts / counts.sum(axis=1, keepdims=True))
        rows, places = distinct_rows(np.column_stack([classes, codes]))
        self.examples_, self.example_classes_ = rows[:, 1:], rows[:, 0]
        self.lots_ = np.ones(len(rows))
        np.minimum.at(self.lots_, places, check_random_state(self.random_state).rand(len(codes)))

    def _points(self, codes: Array) -> Array:
        return np.hstack([own[column] for own, column in zip(self.distributions_, codes.T)])

    def _scores(self, codes: Array) -> Array:
        rows, places = distinct_rows(codes)
        examples = self._points(self.examples_)
        class_starts = self.example_classes_.searchsorted(np.arange(len(self.classes_)))
        nearest = []
        for start in range(0, len(rows), _QUERIES_AT_ONCE):
            queries = self._points(rows[start : start + _QUERIES_AT_ONCE])
            distances = cdist(queries, examples, "cityblock").round(8) + 1e-9 * self.lots_
            nearest.append(np.minimum.reduceat(distances, class_starts, axis=1))
        return -np.concatenate(nearest)[places]

    def decision_function(self, X: Any) -> Array:
        """Return minus the distance to each class's nearest example; for two, their difference."""
        scores = self._scores(self._codes(X))
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores
