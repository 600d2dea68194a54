"""The `source_attributor` pipe."""

from collections.abc import Mapping, Sequence

import numpy as np
from spacy.language import Language
from thinc.api import Optimizer

from ..arrays import Ints, Lookup
from ..encoder.stored import ATTRIBUTIONS
from ..encoder.words import Words, batches
from ..events.attributions import read_records, store_records
from ..events.clues import Clues
from ..events.gold import NO_CUE, GoldEvents, gold_events, labels_of
from ..events.names import learn_genders
from ..events.profile import FACTUAL_CLASS
from ..events.records import gather, mark_words
from ..events.sources import KINDS, Marking, SourceModel
from ..events.speakers import link_speakers
from ..syntax.analysis import Analysis, Analyzer
from ..weights.bundle import read_model
from ..weights.format import State
from .base import AnalyzerHolder, GetExamples, LearningPipe, Scorer, training_docs, write_analysis

_KIND_OF_CLASS = {"direct_speech": 0, "mixed_speech": 0, "other_speech": 0}
_KIND_OF_CLASS |= {"private_state": 1, "borderline": 1}


class SourceAttributor(AnalyzerHolder, LearningPipe):
    """Finds the source, cue and content of speech and of private states."""

    kind = "source_attributor"
    model = SourceModel  # The class stands in, since spaCy reads this before any weights are due.

    def __init__(
        self, nlp: Language, name: str, cues: Mapping[str, Sequence[str]], scorer: Scorer | None
    ) -> None:
        super().__init__(nlp, name, scorer)
        self._networks: SourceModel | None = None
        self._genders: dict[str, str] = {}
        self._own_cues: dict[str, int] = {}
        for kind, words in cues.items():
            self.add_cues(words, kind=kind)

    @property
    def networks(self) -> SourceModel:
        """The layers over the encoder: the bundled ones, until others are trained or loaded."""
        if self._networks is None:
            state = read_model("sources")
            self._networks, self._genders = SourceModel.from_state(state["model"]), state["genders"]
        return self._networks

    def add_cues(self, words: Sequence[str], *, kind: str = "speech") -> None:
        """Make words cues wherever they occur outside quotations. They match by form or lemma."""
        is_list = not isinstance(words, str) and all(isinstance(word, str) for word in words)
        if kind not in KINDS or not is_list or any(len(word.split()) != 1 for word in words):
            raise ValueError(
                f"Cues are lists of single words under a kind, one of {KINDS}, as in "
                f'{{"speech": ["opine"]}}. Got {kind!r} with {words!r}.'
            )
        self._own_cues |= {word.strip().lower(): KINDS.index(kind) + 1 for word in words}

    def _forced_kinds(self, analysis: Analysis) -> Ints | None:
        if not self._own_cues:
            return None
        kinds = Lookup.of_strings(self._own_cues)
        return np.maximum(kinds(analysis.lowers), kinds(analysis.lemmas)) - 1

    def annotate(self, words: Words, reserved: set[str]) -> None:
        analysis, records = Analysis(words, self.analyzer), []
        if len(words):
            clues = Clues(analysis)
            records = gather(clues, *self.networks.predict(clues, self._forced_kinds(analysis)))
            link_speakers(analysis, records, self._genders)
        write_analysis(analysis, reserved)
        store_records(words, records)

    def initialize(
        self,
        get_examples: GetExamples | None = None,
        *,
        nlp: Language | None = None,
        weights: str | None = None,
    ) -> None:
        """Start new networks over the encoder in the folder `weights`, or the bundled one.

        First names and their genders are learned from the text of all the examples.
        """
        needed = f"attributions in doc.spans[{ATTRIBUTIONS!r}]"
        docs = training_docs(get_examples, lambda doc: ATTRIBUTIONS in doc.spans, needed)
        if docs and get_examples:
            analyzer = self._analyzer = Analyzer.from_folder(weights)
            self._networks = SourceModel.create(Clues(Analysis(Words(docs[:1]), analyzer)))
            texts = batches((example.reference for example in get_examples()), 50_000)
            self._genders = learn_genders(Analysis(Words(batch), analyzer) for batch in texts)

    def learn(self, words: Words, drop: float) -> float:
        analysis = Analysis(words, self.analyzer)
        known = np.array([ATTRIBUTIONS in doc.spans for doc in words.docs])
        marked = mark_words(read_records(words), words.paragraph_starts)
        cues, parts = np.where(known.repeat(np.diff(words.doc_bounds)), marked, -1)
        marking, clues = Marking(cues, parts, np.full(len(words), -1)), Clues(analysis)
        if labels := labels_of(words.docs):
            _add_event_cues(marking, clues, gold_events(analysis, labels), labels)
        return self.networks.update(clues, marking, drop)

    def finish_update(self, sgd: Optimizer) -> None:
        self.networks.finish_update(sgd)

    def to_state(self) -> State:
        return {
            "analyzer": self.analyzer.to_state(),
            "model": self.networks.to_state(),
            "genders": self._genders,
            "own_cues": self._own_cues,
        }

    def load_state(self, state: State) -> None:
        self._analyzer = Analyzer.from_state(state["analyzer"])
        self._networks, self._genders = SourceModel.from_state(state["model"]), state["genders"]
        self._own_cues = state["own_cues"] | self._own_cues


def _add_event_cues(marking: Marking, clues: Clues, gold: GoldEvents, labels: list[str]) -> None:
    """Teach each cue's kind. Where no attributions are marked, also teach which verbs are cues."""
    kinds = np.array([*(_KIND_OF_CLASS.get(label, -1) for label in labels), -1])[gold.classes]
    is_cued = (gold.cues != NO_CUE) & (kinds >= 0)
    marking.kinds[gold.cues[is_cued]] = kinds[is_cued]
    verbs = clues.analysis.main_clauses.verbs
    is_fact = np.array([*(label == FACTUAL_CLASS for label in labels), False])[gold.classes]
    for places, value in [(gold.cues[is_cued], 1), (verbs[is_fact & (verbs >= 0)], 0)]:
        marking.cues[places[marking.cues[places] < 0]] = value
