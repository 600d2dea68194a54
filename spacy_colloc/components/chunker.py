"""The `basenp_chunker` pipe, and serving its spans as `doc.noun_chunks`."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Optimizer

from ..chunking import conventions
from ..chunking.brackets import Phrases, shortest_pairs
from ..chunking.conventions import Possessives
from ..chunking.model import ChunkModel, has_gold, stored_phrases
from ..encoder.stored import CHUNKS, columns_of, store_ranges, stored
from ..encoder.words import Words
from ..syntax.analysis import Analysis, Analyzer
from ..syntax.attributes import (
    ATTRIBUTES,
    analysed_columns,
    chunk_heads,
    head_column,
    write_columns,
)
from ..syntax.lemmas import Lemmatizer
from ..weights.bundle import read_model
from ..weights.format import State
from .base import GetExamples, LearningPipe, Scorer, require_english, training_docs
from .tokenizer_cache import CacheFiller

ChunkIterator = Callable[[Doc | Span], Iterable[tuple[int, int, int]]]


class StoredChunks:
    """A `noun_chunks` iterator over our spans. On other Docs it asks the one it replaced."""

    def __init__(self, replaced: ChunkIterator | None) -> None:
        self.replaced = replaced

    def __call__(self, doclike: Doc | Span) -> Iterable[tuple[int, int, int]]:
        group = stored(doclike.doc, CHUNKS)
        if group is not None:
            return zip(*columns_of(group))
        if not len(doclike):
            return ()
        if self.replaced is None or not doclike.doc.has_annotation("DEP"):
            raise ValueError(
                "This Doc has no noun chunks, because `basenp_chunker` has not run on it. Call "
                "`nlp(doc)` first. `Span.as_doc` and `nlp.make_doc` give Docs without chunks."
            )
        return self.replaced(doclike)


def serve_chunks(vocab: Vocab) -> None:
    """Make `doc.noun_chunks` read our spans, in every Doc made with this vocab from now on."""
    if not isinstance(vocab.get_noun_chunks, StoredChunks):
        vocab.get_noun_chunks = StoredChunks(vocab.get_noun_chunks)


class BaseNPChunker(LearningPipe):
    """Finds base noun phrases. In English it also gives tags, lemmas and sentence starts."""

    kind = "basenp_chunker"

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: ChunkModel,
        *,
        possessives: Possessives | None = None,
        scorer: Scorer | None = None,
    ) -> None:
        if model.needs_english:
            require_english(
                nlp,
                name,
                "Train your own on chunks in that language with `spacy project run own-chunks` "
                '(docs/own-chunks.md), or pass config={"model": {"@architectures": '
                '"spacy_colloc.NetworkChunker.v1"}} and train it with `spacy train`.',
            )
        super().__init__(nlp, name, scorer)
        self.model, self.possessives = model, possessives
        self._learned_possessives: Possessives | None = "whole" if model.is_pretrained else None
        self._analyzer: Analyzer | None = None
        self._fill_tokenizer_cache = CacheFiller()
        serve_chunks(nlp.vocab)

    @property
    def labels(self) -> tuple[str, ...]:
        return ("NP",)

    @property
    def analyzer(self) -> Analyzer | None:
        """The models of tags, lemmas and sentences, which exist for English only."""
        if self.nlp.lang != "en":
            return None
        base = self._analyzer or Analyzer.from_folder(None, with_clauses=False)
        return Analyzer(self.model.tagger or base.encoder, base.lemmatizer)

    def predict(self, words: Words) -> Phrases:
        """Return the chunks of a batch, which cross no blank line and no given sentence start."""
        phrases = shortest_pairs(self.model.brackets(words), words.paragraph_starts)
        possessives = self.possessives or self._learned_possessives
        if possessives and np.count_nonzero(markers := conventions.possessive_markers(words)):
            phrases = conventions.with_possessives(phrases, markers, possessives)
        first = words.paragraph_starts | (words.given_starts == 1)
        return conventions.without_half_pairs(conventions.cut_at(phrases, first), words, first)

    def annotate(self, words: Words, reserved: set[str]) -> None:
        chunks = self.predict(words)
        heads, columns = chunks.ends - 1, {}
        if analyzer := self.analyzer:
            analysis = Analysis(words, analyzer)
            analysis.chunks = chunks
            heads = chunk_heads(analysis, chunks)
            columns = analysed_columns(analysis, ATTRIBUTES.keys() - reserved)
        if "token.head" not in reserved:
            columns |= head_column(words, chunks, heads)
        write_columns(words, columns)
        store_ranges(words, CHUNKS, *chunks, self.labels)
        self._fill_tokenizer_cache(self.nlp, words)
        for doc in words.docs:
            serve_chunks(doc.vocab)
            doc.noun_chunks_iterator = doc.vocab.get_noun_chunks

    def initialize(
        self,
        get_examples: GetExamples | None = None,
        *,
        nlp: Language | None = None,
        vocabulary: str | None = None,
        weights: str | None = None,
    ) -> None:
        """Fit the model, or ready it for `update`. With no data, it is left as it is.

        Args:
            get_examples: Gives examples whose reference Docs have `doc.spans["basenp"]`.
            nlp: The pipeline.
            vocabulary: For a network: words, tags and first embeddings, prepared beforehand.
            weights: A folder to read the lemmas from, in place of the bundled ones.
        """
        docs = training_docs(get_examples, has_gold, f"chunks in doc.spans[{CHUNKS!r}]")
        if not docs:
            return
        self.model.fit(docs, vocabulary=Path(vocabulary) if vocabulary else None)
        if weights and self.model.tagger:
            self._analyzer = Analyzer(self.model.tagger, Lemmatizer(read_model("lemmas", weights)))
        if self._learned_possessives:
            words = Words(docs)
            markers = conventions.possessive_markers(words)
            found = conventions.convention_of(stored_phrases(words), markers)
            self._learned_possessives = found or self._learned_possessives

    def learn(self, words: Words, drop: float) -> float:
        return self.model.update(words, drop)

    def finish_update(self, sgd: Optimizer) -> None:
        self.model.finish_update(sgd)

    def to_state(self) -> State:
        analyzer = self.analyzer
        return {
            "chunker": self.model.to_state(),
            "possessives": self._learned_possessives,
            "analyzer": analyzer and analyzer.to_state(),
        }

    def load_state(self, state: State) -> None:
        self.model.load_state(state["chunker"])
        self._learned_possessives = state["possessives"]
        self._analyzer = state["analyzer"] and Analyzer.from_state(state["analyzer"])
