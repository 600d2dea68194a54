"""The `main_verb_finder` pipe."""

from functools import partial

from spacy.language import Language
from thinc.api import Optimizer

from ..encoder.heads import one_hot
from ..encoder.network import Network
from ..encoder.stored import MAIN_VERBS
from ..encoder.upper import Shape
from ..encoder.words import Words
from ..syntax import clauses
from ..syntax.analysis import Analysis, Analyzer
from ..weights.format import State
from .base import AnalyzerHolder, GetExamples, LearningPipe, training_docs, write_analysis

SHAPE = Shape(
    width=64,
    layers=[
        "",
        "-1 +1",
        "verb_before verb_after mark_before mark_after",
        "verb_before verb_after first last",
        "verb_before verb_after",
    ],
    words=2000,
    embedding_width=16,
)


class MainVerbFinder(AnalyzerHolder, LearningPipe):
    """Marks each sentence's main verb and the head of its subject."""

    kind = "main_verb_finder"
    model = SHAPE

    @property
    def network(self) -> Network:
        """The layers over the encoder."""
        assert self.analyzer.clauses is not None
        return self.analyzer.clauses

    def annotate(self, words: Words, reserved: set[str]) -> None:
        analysis = Analysis(words, self.analyzer)
        found = clauses.main_clauses(analysis.predicted_roles(), analysis.sentence_numbers)
        clauses.store_main_clauses(words, found)
        write_analysis(analysis, reserved)

    def initialize(
        self,
        get_examples: GetExamples | None = None,
        *,
        nlp: Language | None = None,
        weights: str | None = None,
    ) -> None:
        """Start a new network over the encoder in the folder `weights`, or the bundled one."""
        needed = f"main verbs in doc.spans[{MAIN_VERBS!r}]"
        docs = training_docs(get_examples, lambda doc: MAIN_VERBS in doc.spans, needed)
        if docs:
            base = Analyzer.from_folder(weights, with_clauses=False)
            evidence = Analysis(Words(docs[:1]), base).clause_evidence()
            network = evidence.create_network(base.encoder, clauses.HEADS, self.model)
            self._analyzer = base._replace(clauses=network)

    def learn(self, words: Words, drop: float) -> float:
        if self._analyzer is None:  # Other pipes share the bundled network.
            self._analyzer = self.analyzer._replace(clauses=Network(self.network.to_state()))
        targets = {"role": one_hot(clauses.given_roles(words), len(clauses.ROLES))}
        evidence = Analysis(words, self.analyzer).clause_evidence()
        return evidence.update(self.network, partial(clauses.HEADS.loss, targets=targets), drop)

    def finish_update(self, sgd: Optimizer) -> None:
        self.network.finish_update(sgd)

    def to_state(self) -> State:
        return {"analyzer": self.analyzer.to_state()}

    def load_state(self, state: State) -> None:
        self._analyzer = Analyzer.from_state(state["analyzer"])
