"""Combining the brackets of several chunkers, by voting or stacking (van Halteren et al. 1998).

All rates come from tuning data.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ..arrays import Array, Bools
from ..learners import IB1IG, IGTree
from ..learners.base import table
from .brackets import Brackets, Phrases, brackets_of, f_score, matching, shortest_pairs
from .snow import best_set
from .tagged import Tagged

VOTES = ("majority", "totprecision", "tagprecision", "precision-recall", "tagpair")
STACKS = ("stacked-mbl", "stacked-mbl-pos", "stacked-igtree", "stacked-igtree-pos")
PHRASES = "stacked-phrases"
METHODS = (*VOTES, *STACKS, PHRASES)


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


class _Streams:
    """The paper's methods, which combine the open and the close brackets apart."""

    def __init__(self, method: str, votes: Array, text: Tagged, gold: Phrases) -> None:
        self.method, self._models = method, []
        for own, truth in zip(votes, brackets_of(gold, len(text)), strict=True):
            if method in VOTES:
                self._models.append(_Vote(method, own, truth))
            else:
                stacker = IB1IG(k=1) if "mbl" in method else IGTree()
                self._models.append(stacker.fit(self._inputs(own, text), truth))

    def predict(self, votes: Array, text: Tagged) -> Brackets:
        pairs = zip(self._models, votes, strict=True)
        return Brackets(*(model.predict(self._inputs(own, text)) for model, own in pairs))

    def _inputs(self, votes: Array, text: Tagged) -> Array:
        if self.method in VOTES:
            return votes
        return np.vstack([votes, *[text.tags.view(np.int64)] * self.method.endswith("-pos")]).T


class _WholePhrases:
    """Our addition: a logistic model of whether a proposed phrase is right.

    It reads which members propose the phrase, and which give each of its two brackets.
    """

    # A phrase raises F if its chance of being right is over half of F.
    _LEAST_CHANCE = 0.475

    def __init__(self, votes: Array, text: Tagged, gold: Phrases) -> None:
        proposed, features = self._proposals(votes, text)
        # One invented case of each kind keeps the model defined if no member ever errs.
        extremes = np.outer([0, 1], np.ones(features.shape[1]))
        truth = np.append(matching(proposed, gold), [False, True])
        self._model = LogisticRegression().fit(np.vstack([features, extremes]), truth)

    def predict(self, votes: Array, text: Tagged) -> Brackets:
        (starts, ends), features = self._proposals(votes, text)
        chances = expit(features @ self._model.coef_[0] + self._model.intercept_[0])
        chosen = best_set(starts, ends, chances - self._LEAST_CHANCE, len(text))
        return brackets_of(Phrases(starts[chosen], ends[chosen]), len(text))

    def _proposals(self, votes: Array, text: Tagged) -> tuple[Phrases, Array]:
        opens, closes = votes.astype(bool)
        members = [shortest_pairs(Brackets(*own), text.first) for own in zip(opens, closes)]
        proposed = Phrases(*np.unique(np.hstack(members), axis=1).copy())
        columns = [*(matching(proposed, own) for own in members), *opens[:, proposed.starts]]
        return proposed, np.array([*columns, *closes[:, proposed.ends - 1]]).T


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
        scores = [f_score(shortest_pairs(own, text.first), gold) for own in outputs]
        self.members: list[int] = np.argsort(-np.array(scores), kind="stable")[:best_n].tolist()
        method, lesson = check_method(method), (self._votes(outputs), text, gold)
        self._model = _WholePhrases(*lesson) if method == PHRASES else _Streams(method, *lesson)

    def __call__(self, outputs: Sequence[Brackets], text: Tagged) -> Brackets:
        """Combine the brackets of all members, given in the order of training."""
        return self._model.predict(self._votes(outputs), text)

    def _votes(self, outputs: Sequence[Brackets]) -> Array:
        """Index the brackets by stream, member and word."""
        return np.array([outputs[member] for member in self.members], np.int64).transpose(1, 0, 2)
