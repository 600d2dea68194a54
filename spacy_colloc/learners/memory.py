"""IB1-IG: nearest neighbours with gain-ratio weights (Daelemans et al., TiMBL)."""

import numpy as np

from ..arrays import Array, Ints
from .base import CountingClassifier, distinct_rows, gain_ratios, table
from .compiled import compiled

_BLOCK = 256
_VARIES = -2
_FAR = 2**31 - 1
_TOTAL_WEIGHT = 2**30  # Whole-number weights make equal distances exactly equal.


class IB1IG(CountingClassifier):
    """All examples at the `k` smallest distinct distances vote. A tie adds one more distance.

    The distance is the summed weight of the features that differ.
    """

    def __init__(self, k: int = 3) -> None:
        self.k = k

    def _fit(self, codes: Array, classes: Ints) -> None:
        self.feature_weights_ = gain_ratios(codes, classes, self._sizes)
        self.order_ = np.argsort(-self.feature_weights_, kind="stable")
        rows, self.places_ = distinct_rows(codes[:, self.order_])
        self.counts_ = table(self.places_, classes, len(rows), len(self.classes_)).astype(np.int32)
        # Sorted rows share their heaviest features with their block, which bounds its distance.
        padded = np.pad(rows, [(0, -len(rows) % _BLOCK), (0, 0)], mode="edge")
        self.blocks_ = padded.reshape(-1, _BLOCK, rows.shape[1]).transpose(0, 2, 1).copy()
        is_constant = self.blocks_.min(axis=2) == self.blocks_.max(axis=2)
        self.constants_ = np.where(is_constant, self.blocks_[:, :, 0], _VARIES).T.copy()

    def _scores(self, codes: Array) -> Array:
        rows, places = distinct_rows(codes[:, self.order_])
        return self._votes(rows, np.full((len(rows), 2), -1))[places]

    def predict_left_out(self, y: Array) -> Array:
        """Classify each training example, whose labels are `y`, by all the others."""
        left_out, places = distinct_rows(np.stack([self.places_, self.classes_.searchsorted(y)], 1))
        rows = self.blocks_[left_out[:, 0] // _BLOCK, :, left_out[:, 0] % _BLOCK]
        return self.classes_[self._best(self._votes(rows, left_out))][places]

    def _votes(self, rows: Array, left_out: Array) -> Array:
        weights = self.feature_weights_[self.order_]
        weights = (weights * _TOTAL_WEIGHT / max(weights.sum(), 1e-12)).astype(np.int32)
        memory = (self.blocks_, self.constants_, self.counts_, weights)
        votes = _search(np.ascontiguousarray(rows), left_out, self.k, *memory)
        tied = _is_tied(votes).nonzero()[0]
        wider = _search(rows[tied], left_out[tied], self.k + 1, *memory)
        votes[tied] = np.where(_is_tied(wider)[:, None], votes[tied], wider)
        return votes


def _is_tied(votes: Array) -> Array:
    return (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) > 1


@compiled
def _search(
    queries: Array,
    left_out: Array,
    k: int,
    blocks: Array,
    constants: Array,
    counts: Array,
    weights: Array,
) -> Array:
    """Sum the class counts at the k nearest distances, less one left-out (row, class) each."""
    votes = np.zeros((len(queries), counts.shape[1]), np.int64)
    bounds, distances = np.empty(len(blocks), np.int32), np.empty(_BLOCK, np.int32)
    nearest, tallies = np.empty(k, np.int32), np.empty((k, counts.shape[1]), np.int64)
    for number, query in enumerate(queries):
        bounds[:] = 0
        for feature, weight in enumerate(weights):
            value = query[feature]
            for block in range(len(blocks)):
                constant = constants[feature, block]
                bounds[block] += weight if constant != value and constant != _VARIES else 0
        nearest[:], tallies[:] = _FAR, 0
        least = bounds.min()
        for step in range(2 * len(blocks)):  # The most promising blocks go first.
            block = step if step < len(blocks) else step - len(blocks)
            if (bounds[block] == least) != (step < len(blocks)) or bounds[block] > nearest[-1]:
                continue
            if not _measure(
                query,
                blocks[block],
                constants[:, block],
                weights,
                bounds[block],
                nearest[-1],
                distances,
            ):
                continue
            for offset in range(min(_BLOCK, len(counts) - block * _BLOCK)):
                if distances[offset] <= nearest[-1]:
                    row = block * _BLOCK + offset
                    own_class = left_out[number, 1] if left_out[number, 0] == row else -1
                    _admit(distances[offset], counts[row], own_class, nearest, tallies)
        votes[number] = tallies.sum(axis=0)
    return votes


@compiled
def _measure(
    query: Array, block: Array, constants: Array, weights: Array, bound: int, limit: int, out: Array
) -> bool:
    """Fill in a block's distances, giving up as soon as all are past the limit."""
    out[:] = bound
    for feature in range(len(weights)):
        if constants[feature] != _VARIES:
            continue
        value, weight, column, within = (
            query[feature],
            weights[feature],
            block[feature],
            np.int32(0),
        )
        for offset in range(_BLOCK):
            distance = np.int32(out[offset] + (weight if column[offset] != value else np.int32(0)))
            out[offset] = distance
            within = np.int32(within | np.int32(distance <= limit))
        if not within:
            return False
    return True


@compiled
def _admit(distance: int, counts: Array, own_class: int, nearest: Array, tallies: Array) -> None:
    if own_class >= 0 and counts.sum() == 1:
        return
    rank = 0
    while nearest[rank] < distance:
        rank += 1
    if nearest[rank] > distance:
        for later in range(len(nearest) - 1, rank, -1):
            nearest[later] = nearest[later - 1]
            for label in range(len(counts)):
                tallies[later, label] = tallies[later - 1, label]
        nearest[rank], tallies[rank] = distance, 0
    for label in range(len(counts)):
        tallies[rank, label] += counts[label] - (label == own_class)
