"""Ripper: rule induction with incremental pruning and a description-length stop (Cohen 1995)."""

import math
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ..arrays import Array, Bools, Ints
from .base import CountingClassifier, grouped

Rule = list[int]  # The numbers of its `feature = value` tests.

_SPARE_BITS = 64


class Ripper(CountingClassifier):
    """An ordered list of rules for each class but the commonest, from the rarest on.

    Args:
        passes: How often each class's rules are optimized.
        random_state: Seeds the splits into examples to grow and to prune a rule on.

    Attributes:
        rules_: Each rule's class and its tests, as (feature, value's number) pairs.
    """

    def __init__(self, passes: int = 2, random_state: Any = 0) -> None:
        self.passes = passes
        self.random_state = random_state

    def _fit(self, codes: Array, classes: Ints) -> None:
        random = check_random_state(self.random_state)
        rows, counts = grouped(codes, classes, len(self.classes_))
        offsets = np.cumsum([0, *self._sizes])
        features = np.arange(len(self._sizes)).repeat(self._sizes)
        self.rules_: list[tuple[int, list[tuple[int, int]]]] = []
        left = counts.copy()
        for label in np.argsort(self.class_counts_, kind="stable")[:-1].tolist():
            positives = left[:, label].copy()
            left[:, label] = 0
            learner = _RuleSetLearner(rows + offsets[:-1], features, positives, left.sum(1), random)
            rules = learner.learn(self.passes)
            left[learner.covered(rules)] = 0
            self.rules_ += [
                (
                    label,
                    [(int(features[test]), int(test - offsets[features[test]])) for test in rule],
                )
                for rule in rules
            ]
        # Each rule answers with the classes that it covers in training, and never against its own.
        labels = [label for label, _ in self.rules_] + [int(self.class_counts_.argmax())]
        self.counts_ = np.zeros((len(labels), len(self.classes_)))
        np.add.at(self.counts_, self._first_match(rows), counts)
        self.counts_[np.arange(len(labels)), labels] = self.counts_.max(axis=1) + 1

    def _first_match(self, codes: Array) -> Ints:
        numbers = np.full(len(codes), len(self.rules_))
        for number, (_, tests) in reversed(list(enumerate(self.rules_))):
            features, values = np.array(tests).T
            numbers[(codes[:, features] == values).all(axis=1)] = number
        return numbers

    def _scores(self, codes: Array) -> Array:
        return self.counts_[self._first_match(codes)]


def _subset_bits(total: float, chosen: float, chance: float) -> float:
    """Count the bits that name a subset, given the chance of each member."""
    chance = min(max(chance, 1e-9), 1 - 1e-9)
    return -chosen * math.log2(chance) - (total - chosen) * math.log2(1 - chance)


class _RuleSetLearner:
    """Learns one class against the rest, from distinct rows with a count of each side."""

    def __init__(
        self, tests: Array, features: Ints, positives: Array, negatives: Array, random: Any
    ) -> None:
        self.tests, self.features, self.random = tests, features, random
        self.weights = np.stack([positives, negatives])
        self._masks: dict[int, Bools] = {}

    def learn(self, passes: int) -> list[Rule]:
        rules = self._drop_costly(self._cover([]))
        for _ in range(passes):
            for place in range(len(rules)):
                rules[place] = self._best_variant(rules, place)
            rules = self._drop_costly(self._cover(rules))
        return rules

    def covered(self, rules: list[Rule]) -> Bools:
        covered = np.zeros(len(self.tests), dtype=bool)
        for rule in rules:
            covered |= self._prefixes(rule)[-1]
        return covered

    def _prefixes(self, rule: Rule) -> Bools:
        """Mark the rows that each prefix of a rule covers."""
        for test in rule:
            if test not in self._masks:
                self._masks[test] = self.tests[:, self.features[test]] == test
        return np.logical_and.accumulate([self._masks[test] for test in rule])

    def _split(self, rows: Bools) -> tuple[Array, Array]:
        weights = self.weights * rows
        growing = self.random.binomial(weights, 2 / 3)
        return growing, weights - growing

    def _grow(self, rule: Rule, weights: Array) -> Rule:
        """Add the test of greatest FOIL gain until the rule covers no negative example."""
        rule = list(rule)
        rows = np.flatnonzero(weights.any(axis=0) & (self._prefixes(rule)[-1] if rule else True))
        while weights[0, rows].any() and weights[1, rows].any():
            tests = self.tests[rows].ravel()
            p, n = (
                np.bincount(tests, side.repeat(self.tests.shape[1]), len(self.features))
                for side in weights[:, rows]
            )
            precision = weights[0, rows].sum() / weights[:, rows].sum()
            gains = p * np.log2(np.maximum(p, 1e-9) / np.maximum(p + n, 1) / precision)
            if gains.max() <= 1e-9:
                break
            rule.append(int(gains.argmax()))
            rows = rows[self.tests[rows, self.features[rule[-1]]] == rule[-1]]
        return rule

    def _cover(self, rules: list[Rule]) -> list[Rule]:
        """Add rules until no positive example is left, or they stop paying for themselves."""
        rules, shortest = list(rules), self._description_length(rules)
        while self.weights[0, uncovered := ~self.covered(rules)].any():
            growing, pruning = self._split(uncovered)
            rule = self._grow([], growing)
            if not rule:
                break
            p, n = pruning @ self._prefixes(rule).T
            rule = rule[: int(((p + 1) / (p + n + 2)).argmax()) + 1]
            right, wrong = self.weights @ (self._prefixes(rule)[-1] & uncovered)
            length = self._description_length([*rules, rule])
            if wrong >= right or length > shortest + _SPARE_BITS:
                break
            rules.append(rule)
            shortest = min(shortest, length)
        return rules

    def _best_variant(self, rules: list[Rule], place: int) -> Rule:
        """Choose between a rule, its replacement and its revision, by description length."""
        growing, pruning = self._split(~self.covered(rules[:place]))
        pruning = pruning * ~self.covered(rules[place + 1 :])
        variants = [rules[place]]
        for grown in filter(None, [self._grow([], growing), self._grow(rules[place], growing)]):
            p, n = pruning @ self._prefixes(grown).T
            variants.append(grown[: int((p - n).argmax()) + 1])
        before, after = rules[:place], rules[place + 1 :]
        return min(variants, key=lambda rule: self._description_length([*before, rule, *after]))

    def _drop_costly(self, rules: list[Rule]) -> list[Rule]:
        for place in reversed(range(len(rules))):
            without = rules[:place] + rules[place + 1 :]
            if self._description_length(without) < self._description_length(rules):
                rules = without
        return rules

    def _description_length(self, rules: list[Rule]) -> float:
        possible = len(self.features)
        bits = sum(
            (math.log2(len(rule)) + _subset_bits(possible, len(rule), len(rule) / possible)) / 2
            for rule in rules
        )
        covered = self.covered(rules)
        (right, false_positives), (false_negatives, rest) = (
            self.weights @ covered,
            self.weights @ ~covered,
        )
        for errors, total in [
            (false_positives, right + false_positives),
            (false_negatives, false_negatives + rest),
        ]:
            bits += math.log2(total + 1) + _subset_bits(total, errors, errors / max(total, 1))
        return bits
