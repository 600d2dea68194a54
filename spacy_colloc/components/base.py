"""What all our pipes share: batching, one encoder pass, saving, and living beside other pipes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Optimizer

from ..encoder.stored import MAIN_VERBS
from ..encoder.words import Words, batches
from ..syntax.analysis import Analysis, Analyzer
from ..syntax.attributes import ATTRIBUTES, analysed_columns, write_columns
from ..syntax.clauses import store_main_clauses
from ..weights.format import ModelFileError, State, dumps, loads
from .handover import hand_over, take_over

Scorer = Callable[..., dict[str, Any]]
GetExamples = Callable[[], Iterable[Example]]

_BATCH_TOKENS = 16_000
_MODEL_FILE = "model"
_PLACEHOLDER = "x y z"  # What spaCy passes to `initialize` when it has no data.


def require_english(nlp: Language, name: str, advice: str) -> None:
    """Refuse a pipeline that the bundled weights would misread."""
    if nlp.lang != "en":
        raise ValueError(
            f"The bundled weights of {name!r} are for English, and this pipeline's language is "
            f"{nlp.lang!r}. {advice}"
        )


def training_docs(
    get_examples: GetExamples | None, has_gold: Callable[[Doc], bool], needed: str
) -> list[Doc]:
    """Return the reference Docs with gold labels. There are none only if there is no corpus."""
    docs = [example.reference for example in get_examples()] if get_examples else []
    labelled = [doc for doc in docs if has_gold(doc)]
    if not labelled and any(doc.text.strip() != _PLACEHOLDER for doc in docs):
        raise ValueError(
            f"None of the {len(docs)} training examples has {needed}. Add the labels to the "
            "reference Docs, or list this component in `training.frozen_components`."
        )
    return labelled


def write_analysis(analysis: Analysis, reserved: set[str]) -> None:
    """Fill in tags, lemmas and sentence starts, and keep the main verbs for later readers."""
    words = analysis.words
    write_columns(words, analysed_columns(analysis, ATTRIBUTES.keys() - reserved))
    if not all(MAIN_VERBS in doc.spans for doc in words.docs):
        store_main_clauses(words, analysis.main_clauses)


class WordsPipe(Pipe):
    """A pipe that works on the words of a batch at once."""

    kind: str  # Names this pipe's model files.

    def __init__(self, nlp: Language, name: str, scorer: Scorer | None = None) -> None:
        self.nlp, self.vocab, self.name, self.scorer = nlp, nlp.vocab, name, scorer

    def annotate(self, words: Words, reserved: set[str]) -> None:
        """Write this pipe's results to a batch, less the attributes that later pipes assign."""
        raise NotImplementedError

    def to_state(self) -> State:
        """Describe all that this pipe needs to give the same results in any later release."""
        raise NotImplementedError

    def load_state(self, state: State) -> None:
        """Take over what `to_state` described."""
        raise NotImplementedError

    def __call__(self, doc: Doc) -> Doc:
        self._run([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Annotate a stream of Docs in batches."""
        for docs in batches(stream, _BATCH_TOKENS, batch_size):
            try:
                self._run(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _run(self, docs: Sequence[Doc]) -> None:
        words, reserved, is_last = Words(docs), set[str](), True
        take_over(words)
        for name, pipe in self._later_pipes():
            if isinstance(pipe, WordsPipe):
                is_last = False
            else:  # Other makers' pipes keep what they find, so what they assign is left to them.
                reserved.update(self.nlp.get_pipe_meta(name).assigns)
        if "token.tag" in reserved:  # Its attribute ruler gives these, and does not declare it.
            reserved.add("token.pos")
        self.annotate(words, reserved)
        if not is_last:
            hand_over(words)

    def _later_pipes(self) -> Iterator[tuple[str, Any]]:
        pipeline = iter(self.nlp.pipeline)
        for _, pipe in pipeline:
            if pipe is self:
                break
        return pipeline

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialize the pipe's models."""
        return dumps(self.kind, self.to_state())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_bytes` gave."""
        state = loads(self.kind, bytes_data)
        try:
            self.load_state(state)
        except (AttributeError, IndexError, KeyError, TypeError) as error:
            raise ModelFileError(
                f"The saved model of {self.name!r} does not fit its settings ({error!r}). "
                "Load the pipeline with the config that it was saved with."
            ) from error
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Write the pipe's models to a folder."""
        data = self.to_bytes()
        Path(path).mkdir(parents=True, exist_ok=True)
        (Path(path) / _MODEL_FILE).write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk` wrote."""
        return self.from_bytes((Path(path) / _MODEL_FILE).read_bytes())


class LearningPipe(WordsPipe):
    """A pipe that `spacy train` can update. It learns from the reference Docs' own tokens."""

    model: Any  # spaCy calls `finish_update` only on a pipe that has one.

    @property
    def is_trainable(self) -> bool:
        return True

    def learn(self, words: Words, drop: float) -> float:
        """Add up the gradient of a batch of reference Docs, and return its loss."""
        raise NotImplementedError

    def finish_update(self, sgd: Optimizer) -> None:
        """Apply the gradients."""
        raise NotImplementedError

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch of examples."""
        losses = {} if losses is None else losses
        words = Words([example.reference for example in examples])
        losses[self.name] = losses.get(self.name, 0.0) + (len(words) and self.learn(words, drop))
        if sgd:
            self.finish_update(sgd)
        return losses


class AnalyzerHolder:
    """Gives a pipe the analyzer that it was trained on: the bundled one by default."""

    _analyzer: Analyzer | None = None

    @property
    def analyzer(self) -> Analyzer:
        """The models of tags, lemmas, sentences and main verbs."""
        return self._analyzer or Analyzer.from_folder(None)
