"""The `event_categorizer` pipe."""

from collections.abc import Iterable

import numpy as np
from spacy.language import Language
from spacy.training import Example
from thinc.api import Optimizer

from ..arrays import Array, softmax
from ..collocations.features import Settings
from ..encoder.stored import EVENT_CLASSES, EVENT_CUES, store_ranges
from ..encoder.words import Words
from ..events.clues import Clues
from ..events.gold import NO_CUE, gold_events, has_events, labels_of
from ..events.model import BundledCategorizer, EventModel, bundled_events
from ..syntax.analysis import Analysis, Analyzer
from ..weights.format import State
from .base import GetExamples, LearningPipe, Scorer, training_docs, write_analysis
from .collocations import NEEDED, CollocationsHolder, analyse_labelled, select_collocations

_TEMPERATURES = np.geomspace(0.4, 5, 61)


def _tempered(probabilities: Array, temperature: float) -> Array:
    return softmax(np.log(probabilities + 1e-12) / temperature)


class EventCategorizer(CollocationsHolder, LearningPipe):
    """Gives each sentence a class, its probabilities, and the word that decided."""

    kind = "event_categorizer"

    def __init__(
        self, nlp: Language, name: str, model: EventModel, settings: Settings, scorer: Scorer | None
    ) -> None:
        super().__init__(nlp, name, scorer)
        self.model, self.settings = model, settings
        self._temperature: float | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        # spaCy reads this of every pipe, trained or not.
        is_known = self._collocations or (self._is_bundled and self.settings == Settings())
        return tuple(self.collocations.labels) if is_known else ()

    @property
    def _is_bundled(self) -> bool:
        return isinstance(self.model, BundledCategorizer)

    @property
    def temperature(self) -> float:
        """What the model's log probabilities are divided by. See `calibrate`."""
        return self._temperature or (bundled_events()["temperature"] if self._is_bundled else 1.0)

    def annotate(self, words: Words, reserved: set[str]) -> None:
        analysis, labels = Analysis(words, self.analyzer), self.collocations.labels
        probabilities, cues = np.zeros((0, len(labels))), np.zeros(0, dtype=np.int64)
        if len(words):
            probabilities, cues = self.model.predict(Clues(analysis), self.collocations)
        write_analysis(analysis, reserved)
        bounds, cues = analysis.sentence_bounds, cues[cues != NO_CUE]
        best = probabilities.argmax(axis=1)
        store_ranges(words, EVENT_CLASSES, bounds[:-1], bounds[1:], labels, best)
        store_ranges(words, EVENT_CUES, cues, cues + 1, ["cue"])
        scores = _tempered(probabilities, self.temperature).tolist()
        for doc, own in words.by_doc(bounds[:-1]):
            doc.spans[EVENT_CLASSES].attrs.update(labels=list(labels), scores=scores[own])

    def initialize(
        self,
        get_examples: GetExamples | None = None,
        *,
        nlp: Language | None = None,
        weights: str | None = None,
    ) -> None:
        """Select collocations, and fit the model or ready it for `update`.

        With no data, the pipe is left as it is.

        Args:
            get_examples: Gives examples whose reference Docs have `doc.spans["event_class"]`.
            nlp: The pipeline.
            weights: A folder with the encoder to build on, in place of the bundled one.
        """
        docs = training_docs(get_examples, has_events, NEEDED)
        if not docs:
            return
        labels = labels_of(docs)
        goes_on = self._is_bundled and set(labels) <= set(self.labels)
        if not self._is_bundled:
            self._analyzer = Analyzer.from_folder(weights)
        labelled = analyse_labelled(docs, self.analyzer, self.labels if goes_on else labels)
        if not goes_on:
            self._collocations = select_collocations(self.settings, labelled, labels)
            self._temperature = 1.0
        self.model.fit(labelled, self.collocations)

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Choose the temperature that makes held-out labels likeliest. No class changes."""
        docs = training_docs(lambda: examples, has_events, NEEDED)
        labelled = analyse_labelled(docs, self.analyzer, self.labels)
        predicted = np.concatenate(
            [self.model.predict(c, self.collocations)[0] for c, _ in labelled]
        )
        wanted = np.concatenate([gold.probabilities for _, gold in labelled])
        fits = [(wanted * np.log(_tempered(predicted, each))).sum() for each in _TEMPERATURES]
        self._temperature = float(_TEMPERATURES[np.argmax(fits)])

    def learn(self, words: Words, drop: float) -> float:
        analysis = Analysis(words, self.analyzer)
        gold = gold_events(analysis, self.collocations.labels)
        return self.model.update(Clues(analysis), self.collocations, gold, drop)

    def finish_update(self, sgd: Optimizer) -> None:
        self.model.finish_update(sgd)

    def to_state(self) -> State:
        own = {"model": self.model.to_state(), "temperature": self.temperature}
        return super().to_state() | own

    def load_state(self, state: State) -> None:
        super().load_state(state)
        self.model.load_state(state["model"])
        self._temperature = state["temperature"]
