"""The `collocation_features` pipe, and selecting collocations from labelled Docs."""

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..collocations.features import FeatureSet, Settings
from ..collocations.properties import Occurrences
from ..encoder.stored import COLLOCATION_FEATURES, COLLOCATIONS, EVENT_CLASSES, store, store_ranges
from ..encoder.words import Words, batches
from ..events.clues import Clues
from ..events.gold import GoldEvents, gold_events, has_events, labels_of
from ..events.model import bundled_events
from ..syntax.analysis import Analysis, Analyzer
from ..weights.format import State
from .base import AnalyzerHolder, GetExamples, WordsPipe, training_docs, write_analysis

NEEDED = f"labelled sentences in doc.spans[{EVENT_CLASSES!r}]"
_BATCH_TOKENS = 50_000

Labelled = list[tuple[Clues, GoldEvents]]


def analyse_labelled(docs: Sequence[Doc], analyzer: Analyzer, labels: Sequence[str]) -> Labelled:
    """Pair batches of reference Docs with their sentences' labels."""
    analyses = [Analysis(Words(batch), analyzer) for batch in batches(docs, _BATCH_TOKENS)]
    return [(Clues(analysis), gold_events(analysis, labels)) for analysis in analyses]


def select_collocations(
    settings: Settings, labelled: Labelled, labels: Sequence[str]
) -> FeatureSet:
    """Select words from all the batches at once."""
    parts, offset = [], 0
    for clues, _ in labelled:
        found = clues.occurrences(settings)
        parts.append(found._replace(units=found.units + offset))
        offset += clues.sentence_count
    occurrences = Occurrences(*map(np.concatenate, zip(*parts, strict=True)))
    classes = np.concatenate([gold.classes for _, gold in labelled])
    string = Words([clues.analysis.words.docs[0] for clues, _ in labelled]).string
    return FeatureSet.fit(settings, occurrences, classes, labels, string)


class CollocationsHolder(AnalyzerHolder):
    """Gives a pipe its collocation words: the bundled ones until it selects its own."""

    name: str
    settings: Settings
    _collocations: FeatureSet | None = None

    @property
    def collocations(self) -> FeatureSet:
        """The selected words and the features that they make."""
        if self._collocations is None:
            state = bundled_events()["collocations"]
            bundled = FeatureSet.from_state(state)
            # The words were selected per class, so PCb can use them too.
            fits = replace(self.settings, organization="PCe") == bundled.settings
            if not fits or not self.settings.organization.startswith("PC"):
                raise ValueError(
                    f"{self.name!r} has bundled words only for the SP property, organized per "
                    "class with the default selection. For other settings, select words from "
                    f"your own data: call `nlp.initialize` with examples that have {NEEDED}."
                )
            self._collocations = FeatureSet(
                self.settings, bundled.labels, bundled.counts, bundled.words
            )
        return self._collocations

    def to_state(self) -> State:
        """Describe the words, and the models that tag them."""
        return {"analyzer": self.analyzer.to_state(), "collocations": self.collocations.to_state()}

    def load_state(self, state: State) -> None:
        """Take over what `to_state` described."""
        self._analyzer = Analyzer.from_state(state["analyzer"])
        self._collocations = FeatureSet.from_state(state["collocations"])


class CollocationFeatures(CollocationsHolder, WordsPipe):
    """Gives each sentence its collocation words and the features that they make."""

    kind = "collocation_features"

    def __init__(self, nlp: Language, name: str, settings: Settings) -> None:
        super().__init__(nlp, name)
        self.settings = settings

    def initialize(
        self,
        get_examples: GetExamples | None = None,
        *,
        nlp: Language | None = None,
        weights: str | None = None,
    ) -> None:
        """Select words from labelled sentences, tagged by the models in `weights` or bundled."""
        if docs := training_docs(get_examples, has_events, NEEDED):
            self._analyzer, labels = Analyzer.from_folder(weights), labels_of(docs)
            labelled = analyse_labelled(docs, self._analyzer, labels)
            self._collocations = select_collocations(self.settings, labelled, labels)

    def annotate(self, words: Words, reserved: set[str]) -> None:
        analysis, collocations = Analysis(words, self.analyzer), self.collocations
        occurrences = Clues(analysis).occurrences(collocations.settings)
        write_analysis(analysis, reserved)

        bounds = analysis.sentence_bounds
        rows = list(map(tuple, collocations.codes(occurrences, len(bounds) - 1).tolist()))
        distinct = {row: number for number, row in enumerate(set(rows))}
        described = [json.dumps(collocations.describe(row)) for row in distinct]
        numbers = np.array([distinct[row] for row in rows])
        store_ranges(words, COLLOCATION_FEATURES, bounds[:-1], bounds[1:], described, numbers)

        found, ranks = collocations.selected(occurrences)
        order = np.argsort(found.places, kind="stable")
        tokens, ranks = words.token_indices[found.places[order]].tolist(), ranks[order]
        labels = [collocations.labels[number] for number in collocations.classes[ranks].tolist()]
        names = [
            collocations.settings.compiled.names[n] for n in found.subproperties[order].tolist()
        ]
        forms = [collocations.words[rank] for rank in ranks.tolist()]
        for doc, own in words.by_doc(found.places[order]):
            spans = [
                Span(doc, token, token + 1, label, kb_id=name, span_id=form)
                for token, label, name, form in zip(
                    tokens[own], labels[own], names[own], forms[own]
                )
            ]
            store(doc, COLLOCATIONS, spans)
