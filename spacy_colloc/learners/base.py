"""What the learners share: numbering categories, and counting them by class."""

from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import Array, Ints

UNSEEN = -1


class CategoricalClassifier(ClassifierMixin, BaseEstimator):
    """Treats every column as categories, which may be numbers or strings.

    A subclass learns in `_fit` from numbered values and classes, and scores in `_scores`.
    """

    def _fit(self, codes: Array, classes: Ints) -> None:
        raise NotImplementedError

    def _scores(self, codes: Array) -> Array:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a row of categories for each example."""
        X, y = validate_data(self, X, y, dtype=None, accept_sparse="csr")
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        self.class_counts_ = np.bincount(classes)
        self.categories_ = [np.unique(column, return_inverse=True)[0] for column in _columns(X)]
        self._fit(self._number(X), classes)
        return self

    def predict(self, X: Any) -> Array:
        """Return the best class. A tie goes to the one that is commonest in training."""
        best = self._best(self._scores(self._codes(X)))
        return self.classes_[best]

    def _best(self, scores: Array) -> Ints:
        order = np.argsort(-self.class_counts_, kind="stable")
        return order[scores[:, order].argmax(axis=1)]

    def _codes(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._number(validate_data(self, X, dtype=None, accept_sparse="csr", reset=False))

    def _number(self, X: Any) -> Array:
        codes = np.empty(X.shape, dtype=np.int32)
        for feature, (column, known) in enumerate(zip(_columns(X), self.categories_, strict=True)):
            places = known.searchsorted(column).clip(max=len(known) - 1)
            codes[:, feature] = np.where(known[places] == column, places, UNSEEN)
        return codes

    @property
    def _sizes(self) -> list[int]:
        return list(map(len, self.categories_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.sparse = tags.input_tags.string = True
        tags.classifier_tags.poor_score = True  # On continuous data, where no value recurs.
        return tags


class CountingClassifier(CategoricalClassifier):
    """A classifier whose scores are counts or weights, and so give probabilities."""

    def predict_proba(self, X: Any) -> Array:
        """Return each class's share of the evidence."""
        scores = self._scores(self._codes(X))
        # The tie-break of `predict` shows here too, so that the two always agree.
        scores = scores + 1e-9 * np.eye(scores.shape[1])[self._best(scores)]
        return scores / scores.sum(axis=1, keepdims=True)


def _columns(X: Any) -> Array:
    return (X.toarray() if issparse(X) else X).T


def table(values: Array, classes: Array, size: int, class_count: int, weights: Any = None) -> Array:
    """Count examples by value (rows) and class (columns)."""
    cells = values.astype(np.int64) * class_count + classes
    return np.bincount(cells, weights, size * class_count).reshape(size, class_count)


def information(counts: Array) -> Array:
    """Return the bits needed to tell the items apart along the last axis: n times entropy."""
    totals = counts.sum(axis=-1)
    return (xlogy(totals, totals) - xlogy(counts, counts).sum(axis=-1)) / np.log(2)


def gain_ratios(codes: Array, classes: Ints, sizes: list[int]) -> Array:
    """Weigh each feature by its information gain over its own entropy, as TiMBL does."""
    ratios = []
    for column, size in zip(codes.T, sizes, strict=True):
        counts = table(column, classes, size, classes.max() + 1)
        gain = information(counts.sum(axis=0)) - information(counts).sum()
        ratios.append(max(float(gain), 0) / information(counts.sum(axis=1)) if size > 1 else 0.0)
    return np.array(ratios)


def distinct_rows(codes: Array) -> tuple[Array, Ints]:
    """Return the distinct rows in sorted order, and the place of each row among them."""
    order = np.lexsort(codes.T[::-1])
    ordered = codes[order]
    is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    places = np.empty(len(codes), dtype=np.int64)
    places[order] = is_new.cumsum() - 1
    return ordered[is_new], places


def grouped(codes: Array, classes: Ints, class_count: int) -> tuple[Array, Array]:
    """Return the distinct rows, and how often each has each class."""
    rows, places = distinct_rows(codes)
    return rows, table(places, classes, len(rows), class_count)
