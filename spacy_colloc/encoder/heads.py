"""Several softmax classifiers that share one matrix of scores."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np

from ..arrays import Array, Floats, softmax


class Heads:
    """Names the columns of a network's output: a run of labels for each head."""

    def __init__(self, labels: Mapping[str, Sequence[str]]) -> None:
        self.labels = {name: list(values) for name, values in labels.items()}
        edges = list(accumulate(map(len, labels.values()), initial=0))
        self.columns = {name: slice(*run) for name, run in zip(labels, pairwise(edges))}
        self.width = edges[-1]

    def best(self, scores: Array, name: str) -> Array:
        """Return the number of one head's best label for each row."""
        return scores[:, self.columns[name]].argmax(axis=1)

    def probabilities(self, scores: Floats, name: str) -> Floats:
        """Return one head's distribution for each row."""
        return softmax(scores[:, self.columns[name]])

    def loss(self, scores: Floats, targets: Mapping[str, Floats]) -> tuple[float, Floats]:
        """Return the summed cross-entropy and its gradient.

        A target row's sum is its weight, so a row of zeros is an unknown label.
        """
        loss, gradient = 0.0, np.zeros_like(scores)
        for name, target in targets.items():
            guess = self.probabilities(scores, name)
            gradient[:, self.columns[name]] = guess * target.sum(axis=1, keepdims=True) - target
            loss -= float((target * np.log(guess + 1e-9)).sum())
        return loss, gradient


def one_hot(classes: Array, width: int) -> Floats:
    """Make targets of class numbers, of which a negative one is unknown."""
    return (classes[:, None] == np.arange(width)).astype(np.float32)
