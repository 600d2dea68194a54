"""IGTree: a trie over features in order of gain ratio (Daelemans et al., TiMBL)."""

import numpy as np

from ..arrays import Array, Ints
from .base import CountingClassifier, gain_ratios, table


class IGTree(CountingClassifier):
    """Follows matching arcs as far as they go, and answers with the last node's classes."""

    def _fit(self, codes: Array, classes: Ints) -> None:
        self.feature_weights_ = gain_ratios(codes, classes, self._sizes)
        self.order_ = np.argsort(-self.feature_weights_, kind="stable")
        self.arcs_, self.counts_ = [], []
        rows, nodes = np.arange(len(codes)), np.zeros(len(codes), dtype=np.int64)
        for feature in self.order_:
            if not len(rows):
                break
            keys = self._arc_keys(nodes, codes[rows, feature], feature)
            arcs, nodes = np.unique(keys, return_inverse=True)
            counts = table(nodes, classes[rows], len(arcs), len(self.classes_))
            self.arcs_.append(arcs)
            self.counts_.append(counts.astype(np.int32))
            is_mixed = ((counts > 0).sum(axis=1) > 1)[nodes]
            rows, nodes = rows[is_mixed], nodes[is_mixed]

    def _scores(self, codes: Array) -> Array:
        scores = np.tile(self.class_counts_, (len(codes), 1))
        rows, nodes = np.arange(len(codes)), np.zeros(len(codes), dtype=np.int64)
        for feature, arcs, counts in zip(self.order_, self.arcs_, self.counts_):
            keys = self._arc_keys(nodes, codes[rows, feature], feature)
            nodes = arcs.searchsorted(keys).clip(max=len(arcs) - 1)
            found = arcs[nodes] == keys
            rows, nodes = rows[found], nodes[found]
            scores[rows] = counts[nodes]
        return scores

    def _arc_keys(self, nodes: Ints, values: Array, feature: int) -> Ints:
        return nodes * (len(self.categories_[feature]) + 1) + values + 1
