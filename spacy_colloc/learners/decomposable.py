"""Search among decomposable models (Bruce and Wiebe 1994; Pedersen, Bruce and Wiebe 1997).

A model is a chordal graph over the features and the class. Adding an edge u-v, whose common
neighbours are S, multiplies the joint distribution by P(u, v, S) P(S) / (P(u, S) P(v, S)).
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import xlogy
from sklearn.utils import check_random_state

from ..arrays import Array, Ints
from .base import CountingClassifier, distinct_rows

Edge = tuple[int, int, tuple[int, ...]]  # Its ends and their common neighbours.

_HELD_OUT_SHARE = 0.2


class DecomposableModel(CountingClassifier):
    """Adds the best edge while one pays, then keeps the model on that path that classifies best.

    Naive Bayes is always among the candidates. They are judged on a fifth of the training data.

    Args:
        criterion: "aic" or "bic": what an edge's G squared must pay for each degree of freedom.
        prior: The weight, in examples, of the uniform distribution that smooths each marginal.
        random_state: Seeds the choice of held-out examples.

    Attributes:
        edges_: The chosen edges that bear on the class, which is the last variable.
    """

    def __init__(self, criterion: str = "aic", prior: float = 20.0, random_state: Any = 0) -> None:
        self.criterion = criterion
        self.prior = prior
        self.random_state = random_state

    def _fit(self, codes: Array, classes: Ints) -> None:
        if self.criterion not in ("aic", "bic"):
            raise ValueError(f"criterion must be 'aic' or 'bic', and is {self.criterion!r}.")
        data, target = np.column_stack([codes, classes]), codes.shape[1]
        order = check_random_state(self.random_state).permutation(len(data))
        held_out, searched = np.split(data[order], [int(_HELD_OUT_SHARE * len(data))])
        sample = self._sample(searched)
        cost = 2.0 if self.criterion == "aic" else math.log(len(searched))
        path = [edge for edge in _forward_search(sample, cost) if target in (*edge[:2], *edge[2])]
        naive_bayes: list[Edge] = [(feature, target, ()) for feature in range(target)]

        def accuracies(edges: list[Edge]) -> list[int]:
            joints = sample.log_joints(edges, held_out[:, :-1])
            return [int((joint.argmax(axis=1) == held_out[:, -1]).sum()) for joint in joints]

        along_path = accuracies(path)
        is_naive = accuracies(naive_bayes)[-1] >= max(along_path)
        self.edges_ = naive_bayes if is_naive else path[: int(np.argmax(along_path))]
        self.rows_, places = distinct_rows(data)
        self.row_counts_ = np.bincount(places)

    def _sample(self, data: Array, counts: Array | None = None) -> "_Sample":
        if counts is None:
            data, places = distinct_rows(data)
            counts = np.bincount(places)
        return _Sample(data, counts, [*self._sizes, len(self.classes_)], self.prior)

    def _scores(self, codes: Array) -> Array:
        *_, joint = self._sample(self.rows_, self.row_counts_).log_joints(self.edges_, codes)
        return np.exp(joint - joint.max(axis=1, keepdims=True))


class _Sample:
    """Distinct rows with their counts, and the marginals of any set of their variables."""

    def __init__(self, rows: Array, counts: Array, sizes: list[int], prior: float) -> None:
        self.rows, self.counts, self.sizes, self.prior = rows, counts, sizes, prior
        self._salts = np.random.default_rng(0).integers(2**63, size=len(sizes), dtype=np.uint64)
        self.statistics = cache(self._statistics)

    def _keys(self, rows: Array, variables: list[int]) -> Array:
        """Hash each row's values of some variables."""
        return (rows[:, variables] + 1).astype(np.uint64) @ self._salts[variables]

    def _marginal(self, variables: list[int]) -> tuple[Array, Array]:
        keys, places = np.unique(self._keys(self.rows, variables), return_inverse=True)
        return keys, np.bincount(places, self.counts)

    def _statistics(self, variables: frozenset[int]) -> Array:
        """Return the sum of n log n over a marginal's cells, and how many are not empty."""
        counts = self._marginal(list(variables))[1]
        return np.array([xlogy(counts, counts).sum(), len(counts)])

    def log_joints(self, edges: list[Edge], codes: Array) -> Iterator[Array]:
        """Yield each row's score for each class: with no edge, and then after each edge."""
        target, class_count = len(self.sizes) - 1, self.sizes[-1]
        labels = np.tile(np.arange(class_count), len(codes))
        rows = np.column_stack([codes.repeat(class_count, axis=0), labels])

        def log_marginal(*variables: int) -> Array:
            if target not in variables:
                return np.zeros(1)
            (keys, counts), wanted = self._marginal([*variables]), self._keys(rows, [*variables])
            places = keys.searchsorted(wanted).clip(max=len(keys) - 1)
            share = self.prior / math.prod(float(self.sizes[each]) for each in variables)
            return np.log(counts[places] * (keys[places] == wanted) + share)

        joint = log_marginal(target)
        yield joint.reshape(-1, class_count)
        for u, v, common in edges:
            joint = joint + log_marginal(u, v, *common) + log_marginal(*common)
            joint = joint - log_marginal(u, *common) - log_marginal(v, *common)
            yield joint.reshape(-1, class_count)


def _forward_search(sample: _Sample, cost: float) -> Iterator[Edge]:
    """Yield the best edge that keeps the graph chordal, while its G squared outweighs its cost."""
    neighbours: list[frozenset[int]] = [frozenset()] * len(sample.sizes)

    @cache
    def score(u: int, v: int, common: frozenset[int]) -> float:
        of = sample.statistics
        fit, freedom = of(common | {u, v}) + of(common) - of(common | {u}) - of(common | {v})
        return float(2 * fit - cost * max(freedom, 1))

    def separates(u: int, v: int, common: frozenset[int]) -> bool:
        reached, frontier = {u}, [u]
        while frontier and v not in reached:
            new = neighbours[frontier.pop()] - common - reached
            reached |= new
            frontier += new
        return v not in reached

    while True:
        pairs = combinations(range(len(neighbours)), 2)
        missing = [
            (u, v, neighbours[u] & neighbours[v]) for u, v in pairs if v not in neighbours[u]
        ]
        paying = sorted((edge for edge in missing if score(*edge) > 0), key=lambda e: -score(*e))
        best = next((edge for edge in paying if separates(*edge)), None)
        if best is None:
            return
        u, v, common = best
        neighbours[u], neighbours[v] = neighbours[u] | {v}, neighbours[v] | {u}
        yield u, v, tuple(sorted(common))
