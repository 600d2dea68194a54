"""The MaxEnt chunker: three words to the left, two to the right, and the last two chunk tags."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ..arrays import Array, Bools, Hashes, Ints
from ..learners.compiled import compiled
from ..weights.format import State
from .brackets import PREDICTORS
from .tagged import Tagged, conjoin, frequent, numbered
from .word_taggers import WordTagger

# w is a word, t a POS tag and c a chunk tag, each at an offset.
_TEMPLATES = """
    w-3 w-2 w-1 w0 w1 w2 t-3 t-2 t-1 t0 t1 t2 w-1,w0 w0,w1 w-2,w-1 w1,w2 t-2,t-1 t-1,t0 t0,t1
    t1,t2 t-1,t1 t-3,t-2,t-1 t-2,t-1,t0 t-1,t0,t1 t0,t1,t2 t-2,t-1,t0,t1 t-1,t0,t1,t2 w-1,t0
    t-1,w0 w0,t0 w0,t1 t0,w1 w-1,t-1 w1,t1 t-1,w0,t1
""".split()
_HISTORY_TEMPLATES = "c-1 c-2,c-1 c-1,t0 c-1,w0 c-1,t-1,t0 c-1,t0,t1 c-2,c-1,t-1,t0".split()


class MaxEntChunker(WordTagger):
    """A multinomial logistic model for each predictor, decoded with Viterbi."""

    def __init__(self, *, C: float = 1.0, iterations: int = 100, **settings: Any) -> None:
        super().__init__(**settings)
        self._C, self._iterations = C, iterations

    def learn_tags(self, text: Tagged, targets: Mapping[str, Ints]) -> State:
        least_count = 2 if len(text) > 10_000 else 1
        static = _features(text, _TEMPLATES, {})
        known = frequent(static, least_count)
        numbers, predictors = numbered(static, known), {}
        for name, tags in targets.items():
            history = _features(
                text, _HISTORY_TEMPLATES, {f"c{n}": text.shifted(tags, n) for n in (-2, -1)}
            )
            own = frequent(history, least_count)
            active = np.hstack([numbers, len(known) + 1 + numbered(history, own)])
            weights = self._fit(active, len(known) + len(own) + 2, tags, len(PREDICTORS[name]))
            predictors[name] = {"features": own, "weights": weights}
        return {"features": known, "predictors": predictors}

    def _fit(self, active: Array, width: int, tags: Ints, tag_count: int) -> Array:
        """Return a row of weights for each feature, and then the biases."""
        starts = np.arange(0, active.size + 1, active.shape[1])
        matrix = csr_matrix(
            (np.ones(active.size, np.float32), active.ravel(), starts), (len(tags), width)
        )
        weights = np.zeros((width + 1, tag_count), dtype=np.float32)
        seen = np.unique(tags)
        weights[-1] = np.where(np.isin(np.arange(tag_count), seen), 0, -1e4)
        if len(seen) > 1:
            with warnings.catch_warnings():  # Stopping early is part of the smoothing.
                warnings.simplefilter("ignore", ConvergenceWarning)
                # A weight on every example is the same as C, which scikit-learn 1.10 deprecates.
                model = LogisticRegression(max_iter=self._iterations)
                model.fit(matrix, tags, sample_weight=self._C)
            weights[:, seen[-len(model.coef_) :]] = np.vstack([model.coef_.T, model.intercept_])
        return weights

    def predict_tags(self, text: Tagged) -> dict[str, Ints]:
        known, tags = self.learned["features"], {}
        numbers = numbered(_features(text, _TEMPLATES, {}), known)
        for name, predictor in self.learned["predictors"].items():
            weights, own = predictor["weights"], predictor["features"]
            size = weights.shape[1]
            scores = np.empty((len(text), size, size, size), dtype=np.float32)
            scores[:] = (weights[-1] + sum(weights[column] for column in numbers.T))[:, None, None]
            for before, last in np.ndindex(size, size):
                history = {"c-2": np.full(len(text), before), "c-1": np.full(len(text), last)}
                for column in numbered(_features(text, _HISTORY_TEMPLATES, history), own).T:
                    scores[:, before, last] += weights[len(known) + 1 + column]
            tags[name] = _viterbi(log_softmax(scores, axis=3), text.first)
        return tags


def _features(text: Tagged, templates: list[str], chunk_tags: Mapping[str, Ints]) -> Hashes:
    parts = {part for template in templates for part in template.split(",")} - chunk_tags.keys()
    sources = {"w": text.words, "t": text.tags}
    values = {part: text.shifted(sources[part[0]], int(part[1:])) for part in parts}
    values.update(chunk_tags)
    rows = [conjoin(n, *(values[part] for part in t.split(","))) for n, t in enumerate(templates)]
    return np.array(rows).T


@compiled
def _viterbi(scores: Array, first: Bools) -> Ints:
    """Find each sentence's best tags, from scores by the last two tags and the new one."""
    count, size = scores.shape[:2]
    ahead = np.zeros((count + 1, size, size))  # The best score from a word on, by its history.
    choices = np.zeros((count, size, size), np.int64)
    for word in range(count - 1, -1, -1):
        for before in range(size):
            for last in range(size):
                best = -np.inf
                for tag in range(size):
                    goes_on = word + 1 < count and not first[word + 1]
                    score = scores[word, before, last, tag] + goes_on * ahead[word + 1, last, tag]
                    if score > best:
                        best, choices[word, before, last] = score, tag
                ahead[word, before, last] = best
    tags, before, last = np.empty(count, np.int64), 0, 0
    for word in range(count):
        if first[word]:
            before = last = 0
        tags[word] = choices[word, before, last]
        before, last = last, tags[word]
    return tags
