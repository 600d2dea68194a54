"""C4.5 (Quinlan 1993), and with value grouping a tree in the style of C5.0."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.special import betaincinv

from ..arrays import Array, Ints
from .base import CountingClassifier, grouped
from .compiled import compiled

_LEAF = -1
_MOST_GROUPED_VALUES = 300  # Grouping is cubic in the values at a node; more are left ungrouped.


@dataclass
class _Node:
    rows: Ints
    counts: Array
    feature: int = _LEAF
    branches: Array | None = None  # For each value, its child's place in `children`, or -1.
    children: list["_Node"] = field(default_factory=list)
    errors: float = 0.0


class C45(CountingClassifier):
    """Multiway splits by gain ratio, pruned by an upper bound on each leaf's errors.

    A value that a node did not see in training stops there. Subtrees are not raised.

    Args:
        group_values: Let values share a branch, merged greedily as C5.0 does.
        min_cases: A split needs two branches with this many examples.
        confidence: The confidence level of the error bound. Less prunes more.
    """

    def __init__(
        self, group_values: bool = False, min_cases: int = 2, confidence: float = 0.25
    ) -> None:
        self.group_values = group_values
        self.min_cases = min_cases
        self.confidence = confidence

    def _fit(self, codes: Array, classes: Ints) -> None:
        rows, counts = grouped(codes, classes, len(self.classes_))
        counts, sizes = counts.astype(np.float64), np.array(self._sizes)
        stirling = _log_stirling(min(sizes.max(), _MOST_GROUPED_VALUES) if self.group_values else 0)
        nodes = [_Node(np.arange(len(rows)), counts.sum(axis=0))]
        for node in nodes:
            if (node.counts > 0).sum() < 2 or node.counts.sum() < 2 * self.min_cases:
                continue
            own_rows, own_counts = rows[node.rows], counts[node.rows]
            node.feature, node.branches = _best_split(
                own_rows, own_counts, sizes, self.min_cases, stirling
            )
            if node.feature != _LEAF:
                branches = node.branches[own_rows[:, node.feature]]
                order = np.argsort(branches, kind="stable")
                parts = np.split(node.rows[order], np.diff(branches[order]).nonzero()[0] + 1)
                node.children = [_Node(part, counts[part].sum(axis=0)) for part in parts]
                nodes += node.children
        self._prune(nodes)
        self._flatten(nodes[0])

    def _prune(self, nodes: list[_Node]) -> None:
        counts = np.array([node.counts for node in nodes])
        right, wrong = counts.max(axis=1), counts.sum(axis=1) - counts.max(axis=1)
        as_leaves = (right + wrong) * betaincinv(wrong + 1, right, 1 - self.confidence)
        for node, as_leaf in zip(reversed(nodes), reversed(as_leaves.tolist()), strict=True):
            node.errors = sum(child.errors for child in node.children)
            if not node.children or as_leaf <= node.errors + 0.1:
                node.feature, node.children, node.errors = _LEAF, [], as_leaf

    def _flatten(self, root: _Node) -> None:
        nodes, arcs = [root], [np.zeros((0, 2), dtype=np.int64)]
        for number, node in enumerate(nodes):
            if node.children and node.branches is not None:
                values = (node.branches >= 0).nonzero()[0]
                keys = self._arc_keys(np.array(number), values)
                arcs.append(np.stack([keys, len(nodes) + node.branches[values]], axis=1))
                nodes += node.children
        self.features_ = np.array([node.feature for node in nodes])
        self.counts_ = np.array([node.counts for node in nodes])
        self.arcs_, self.targets_ = np.concatenate(arcs).T.copy()

    def _arc_keys(self, nodes: Ints, values: Array) -> Ints:
        return nodes * (max(self._sizes) + 1) + values + 1

    def _scores(self, codes: Array) -> Array:
        nodes, moving = np.zeros(len(codes), dtype=np.int64), np.arange(len(codes))
        while len(moving := moving[self.features_[nodes[moving]] != _LEAF]):
            keys = self._arc_keys(nodes[moving], codes[moving, self.features_[nodes[moving]]])
            places = self.arcs_.searchsorted(keys).clip(max=len(self.arcs_) - 1)
            found = self.arcs_[places] == keys
            moving = moving[found]
            nodes[moving] = self.targets_[places[found]]
        return self.counts_[nodes]


def _log_stirling(size: int) -> Array:
    """Tabulate the bits needed to name a division of n values into k groups."""
    bits = np.full((size + 1, size + 1), -np.inf)
    bits[0, 0] = 0
    for n in range(1, size + 1):
        bits[n, 1:] = np.logaddexp2(
            np.log2(np.arange(1, size + 1)) + bits[n - 1, 1:], bits[n - 1, :-1]
        )
    return bits


@compiled
def _bits(counts: Array) -> float:
    """`base.information` of one row, for compiled callers."""
    total = bits = 0.0
    for count in counts:
        if count > 0:
            total, bits = total + count, bits - count * math.log2(count)
    return bits + total * math.log2(total) if total else 0.0


@compiled
def _best_split(
    rows: Array, counts: Array, sizes: Array, min_cases: int, stirling: Array
) -> tuple[int, Array]:
    """Among features of at least average gain, take the best gain ratio. Give its branches."""
    gains, ratios, divisions = np.zeros(len(sizes)), np.zeros(len(sizes)), []
    for feature, size in enumerate(sizes):
        by_value = np.zeros((size, counts.shape[1]))
        for row in range(len(rows)):
            for label in range(counts.shape[1]):
                by_value[rows[row, feature], label] += counts[row, label]
        present = by_value.sum(axis=1).nonzero()[0]
        gains[feature], ratios[feature], groups = _divide(by_value[present], min_cases, stirling)
        branches = np.full(size, -1)
        branches[present] = np.searchsorted(np.unique(groups), groups)
        divisions.append(branches)
    useful = gains > 1e-9
    if not useful.any():
        return _LEAF, divisions[0]
    best = int(np.where(gains >= gains[useful].mean() - 1e-9, ratios, -1.0).argmax())
    return best, divisions[best]


@compiled
def _divide(counts: Array, min_cases: int, stirling: Array) -> tuple[float, float, Array]:
    """Return the gain in bits, the gain ratio, and each value's group, of the best division."""
    size, whole = len(counts), _bits(counts.sum(axis=0))
    groups, totals = np.arange(size), counts.sum(axis=1)
    bits = np.array([_bits(row) for row in counts])
    best = (0.0, 0.0, groups.copy())
    merges = size - 2 if size < len(stirling) else 0
    losses = np.full((size if merges > 0 else 0, size), np.inf)
    for one in range(len(losses)):
        for other in range(one):
            losses[one, other] = _bits(counts[one] + counts[other]) - bits[one] - bits[other]
    for step in range(max(merges, 0) + 1):
        if step:
            one, other = divmod(int(losses.argmin()), size)
            counts[other] += counts[one]
            totals[other], totals[one] = totals[other] + totals[one], 0
            bits[other], bits[one] = _bits(counts[other]), 0
            groups[groups == one] = other
            losses[one], losses[:, one] = np.inf, np.inf
            for third in totals.nonzero()[0]:
                if third != other:
                    loss = _bits(counts[third] + counts[other]) - bits[third] - bits[other]
                    losses[max(third, other), min(third, other)] = loss
        gain = whole - bits.sum() - (stirling[size, size - step] if step else 0.0)
        if (totals >= min_cases).sum() >= 2 and gain / _bits(totals) > best[1]:
            best = (gain, gain / _bits(totals), groups.copy())
    return best
