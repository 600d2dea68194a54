"""Combining the brackets of several chunkers, by voting or stacking (van Halteren et al. 1998).

The open and the close brackets are combined apart. All rates come from tuning data.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ..arrays import Array, Bools
from ..learners import IB1IG, IGTree
from ..learners.base import table
from .brackets import Brackets, Phrases, brackets_of, f_score, shortest_pairs
from .tagged import Tagged

VOTES = ("majority", "totprecision", "tagprecision", "precision-recall", "tagpair")
STACKS = ("stacked-mbl", "stacked-mbl-pos", "stacked-igtree", "stacked-igtree-pos")
METHODS = (*VOTES, *STACKS)


def check_method(method: str) -> str:
    """Return the method's name in lower case, or say which there are."""
    if method.lower() not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, and is {method!r}.")
    return method.lower()


def _rates(counts: Array, axis: int) -> Array:
    return counts / np.maximum(counts.sum(axis=axis, keepdims=True), 1)


class _Vote:
    """One stream's vote. `confusions` counts each member's outputs (rows) by the truth."""

    def __init__(self, method: str, outputs: Array, gold: Bools) -> None:
        self.method = method
        self.confusions = np.array([table(own, gold, 2, 2) for own in outputs])
        self.pairs = {
            (one, other): table(2 * outputs[one] + outputs[other], gold, 4, 2)
            for one, other in combinations(range(len(outputs)), 2)
        }

    def predict(self, outputs: Array) -> Bools:
        no, yes = self._scores(outputs).T
        return yes > no + 1e-9

    def _scores(self, outputs: Array) -> Array:
        members = np.arange(len(outputs))[:, None]
        chosen = np.eye(2)[outputs]
        given_output = _rates(self.confusions, 2)
        if self.method == "tagpair" and self.pairs:
            alone, scores = given_output[members, outputs], np.zeros((outputs.shape[1], 2))
            for (one, other), counts in self.pairs.items():
                seen = counts[2 * outputs[one] + outputs[other]]
                fallback = (alone[one] + alone[other]) / 2
                scores += np.where(seen.any(axis=1, keepdims=True), _rates(seen, 1), fallback)
            return scores
        if self.method == "majority":
            return chosen.sum(axis=0)
        if self.method == "totprecision":
            accuracies = self.confusions.trace(axis1=1, axis2=2) / self.confusions[0].sum()
            return (chosen * accuracies[:, None, None]).sum(axis=0)
        scores = (chosen * given_output.diagonal(axis1=1, axis2=2)[:, None]).sum(axis=0)
        if self.method == "precision-recall":
            recalls = _rates(self.confusions, 1).diagonal(axis1=1, axis2=2)
            scores += ((1 - chosen) * (1 - recalls[:, None])).sum(axis=0) * chosen.any(axis=0)
        return scores


class Combiner:
    """Learns from the members' brackets on tuning data, and then combines others of theirs.

    With `best_n`, only that many members take part: those of the best F on the tuning data.
    """

    def __init__(
        self,
        method: str,
        best_n: int | None,
        outputs: Sequence[Brackets],
        text: Tagged,
        gold: Phrases,
    ) -> None:
        self.method = check_method(method)
        scores = [f_score(shortest_pairs(own, text.first), gold) for own in outputs]
        self.members: list[int] = np.argsort(-np.array(scores), kind="stable")[:best_n].tolist()
        self._streams = []
        for votes, truth in zip(self._votes(outputs), brackets_of(gold, len(text)), strict=True):
            if self.method in VOTES:
                self._streams.append(_Vote(self.method, votes, truth))
            else:
                stacker = IB1IG(k=1) if "mbl" in self.method else IGTree()
                self._streams.append(stacker.fit(self._features(votes, text), truth))

    def __call__(self, outputs: Sequence[Brackets], text: Tagged) -> Brackets:
        """Combine the brackets of all members, given in the order of training."""
        inputs = [
            v if self.method in VOTES else self._features(v, text) for v in self._votes(outputs)
        ]
        return Brackets(
            *(each.predict(own) for each, own in zip(self._streams, inputs, strict=True))
        )

    def _votes(self, outputs: Sequence[Brackets]) -> Array:
        return np.array([outputs[member] for member in self.members], np.int64).transpose(1, 0, 2)

    def _features(self, votes: Array, text: Tagged) -> Array:
        return np.vstack([votes, *[text.tags.view(np.int64)] * self.method.endswith("-pos")]).T
