"""A SNoW predictor: two Winnow nodes over sparse features (Muñoz et al. 1999)."""

import numpy as np

from ..arrays import Array, Bools
from .compiled import compiled

_PROMOTION, _DEMOTION = 1.5, 0.7
_FIRST_WEIGHT, _THRESHOLD = 1.0, 5.0


def train_nodes(features: Array, labels: Bools, feature_count: int, passes: int) -> Array:
    """Return the weights of a "no" node and a "yes" node, from rows of active feature numbers.

    A feature is linked to a node once it occurs in an example of that node's label. Number 0
    stands for no feature. The weights are averaged over training, which steadies them.
    """
    weights, weighted_changes = np.zeros((2, feature_count, 2))
    for done in range(passes):
        _train_pass(features, labels, weights, weighted_changes, done / passes, 1 / passes)
    return (weights - weighted_changes).astype(np.float32)


@compiled
def _train_pass(
    features: Array,
    labels: Bools,
    weights: Array,
    weighted_changes: Array,
    start: float,
    share: float,
) -> None:
    for number, active in enumerate(features):
        elapsed = start + share * number / len(features)
        for node in range(2):
            is_positive, activation = labels[number] == node, 0.0
            for feature in active:
                if is_positive and feature and weights[feature, node] == 0:
                    weights[feature, node] = _FIRST_WEIGHT
                activation += weights[feature, node]
            if (activation > _THRESHOLD) != is_positive:
                for feature in active:
                    change = weights[feature, node] * (
                        (_PROMOTION if is_positive else _DEMOTION) - 1
                    )
                    weights[feature, node] += change
                    weighted_changes[feature, node] += change * elapsed


def confidences(features: Array, weights: Array) -> Array:
    """Return yes / (yes + no), after each node's activation has gone through a sigmoid."""
    activations = sum(weights[column] for column in features.T)
    no, yes = (1 / (1 + np.exp(np.clip(_THRESHOLD - activations, -30, 30)))).T
    return yes / (yes + no)
