"""Chunkers that tag each word with a classifier: MBL, IGTree, C5.0, or any other."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from ..arrays import Array, Ints
from ..learners import outside
from ..weights.format import State
from .brackets import ENCODINGS, PREDICTORS, Brackets, Phrases, decode, encode, predictors_of, vote
from .tagged import TagChunker, Tagged

_FIRST_STAGE_FOLDS = 5
_NEIGHBOURS = (-2, -1, 1, 2)


class WordTagger(TagChunker):
    """Learns one of the five encodings, or with "vote" all of them."""

    def __init__(self, *, encoding: str = "vote", **settings: Any) -> None:
        super().__init__(**settings)
        if encoding not in (*ENCODINGS, "vote"):
            raise ValueError(f"encoding must be 'vote' or one of {ENCODINGS}, not {encoding!r}.")
        self.encoding = encoding

    @abstractmethod
    def learn_tags(self, text: Tagged, targets: Mapping[str, Ints]) -> State:
        """Learn each predictor's tags."""

    @abstractmethod
    def predict_tags(self, text: Tagged) -> dict[str, Ints]:
        """Return each predictor's tags."""

    def learn(self, text: Tagged, phrases: Phrases) -> State:
        gold = encode(phrases, text.first)
        names = list(gold) if self.encoding == "vote" else predictors_of(self.encoding)
        return self.learn_tags(text, {name: gold[name] for name in names})

    def predict(self, text: Tagged) -> Brackets:
        tags = self.predict_tags(text)
        if self.encoding == "vote":
            return vote([tags[name] for name in PREDICTORS], text.first)
        return decode(self.encoding, tags, text.first)


class ClassifierChunker(WordTagger):
    """Classifies each word by a window of words and tags.

    The second stage, for the four IO encodings, sees a window that is one word narrower, and the
    first stage's tags of two words on each side. It learns from held-out first-stage tags.
    """

    def __init__(
        self, classifier: Any, *, reach: int, words: bool, second_stage: bool, **settings: Any
    ) -> None:
        super().__init__(**settings)
        self._classifier, self._reach = classifier, reach
        self._reads_words, self._has_second_stage = words, second_stage

    def features(self, text: Tagged, first_tags: Ints | None = None) -> Array:
        """Return the first stage's features, or given its tags, the second's."""
        reach = self._reach - (first_tags is not None)
        columns = text.window(text.words, reach) if self._reads_words else []
        columns += text.window(text.tags, reach)
        if first_tags is not None:
            columns += [text.shifted(first_tags.astype(np.uint64) + 1, n) for n in _NEIGHBOURS]
        return np.array(columns).view(np.int64).T

    def learn_tags(self, text: Tagged, targets: Mapping[str, Ints]) -> State:
        features, stages = self.features(text), {}
        for name, tags in targets.items():
            first = outside.for_categories(clone(self._classifier)).fit(features, tags)
            stages[name] = [first]
            folds = text.folds(_FIRST_STAGE_FOLDS)
            if self._has_second_stage and name in ENCODINGS and folds.any():
                if hasattr(first, "predict_left_out"):
                    guesses = first.predict_left_out(tags)
                else:
                    guesses = cross_val_predict(first, features, tags, cv=PredefinedSplit(folds))
                stages[name].append(clone(first).fit(self.features(text, guesses), tags))
        return stages

    def predict_tags(self, text: Tagged) -> dict[str, Ints]:
        features, tags = self.features(text), {}
        for name, (first, *later) in self.learned.items():
            tags[name] = first.predict(features)
            for second in later:
                tags[name] = second.predict(self.features(text, tags[name]))
        return tags

    def to_state(self) -> State:
        return super().to_state() | {"learned": outside.dumps(self.learned)}

    def load_state(self, state: State) -> None:
        learned = outside.loads(state["learned"], type(self._classifier))
        super().load_state(state | {"learned": learned})
