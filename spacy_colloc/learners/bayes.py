"""Naive Bayes over categories."""

import numpy as np
from sklearn.naive_bayes import CategoricalNB

from ..arrays import Array, Ints
from .base import CountingClassifier


class NaiveBayes(CountingClassifier):
    """scikit-learn's `CategoricalNB`, taking any categories, unseen ones included."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def _fit(self, codes: Array, classes: Ints) -> None:
        self.model_ = CategoricalNB(alpha=self.alpha).fit(codes, classes)

    def _scores(self, codes: Array) -> Array:
        joint = np.tile(self.model_.class_log_prior_, (len(codes), 1))
        for column, log_chances in zip(codes.T, self.model_.feature_log_prob_, strict=True):
            joint += log_chances.T[column] * (column >= 0)[:, None]  # An unseen value says nothing.
        return np.exp(joint - joint.max(axis=1, keepdims=True))
