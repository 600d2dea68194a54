"""Strings, Docs and Spans as a `Table`. What had to be tagged is remembered across folds."""

import hashlib
import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import spacy
from spacy import attrs
from spacy.tokens import Doc, Span

from ..arrays import Array, bounds_of, spread
from ..encoder.words import Words, batches
from ..syntax.analysis import Analysis, Analyzer
from ..syntax.clauses import given_roles
from .table import COLUMNS, Table, sentence_table

Item: TypeAlias = str | Doc | Span

_MOST_CACHED_WORDS = 5_000_000  # 240 MB.
_BATCH_TOKENS = 50_000
_SENTENCE_START, _MAIN_VERB = 1, 2
_TOKEN_INDEX_SHIFT = 2


def _block(analysis: Analysis, with_main_verbs: bool) -> Array:
    """Pack an analysis as a row for each column, and a last one for places and marks."""
    table = sentence_table(analysis, with_main_verbs=with_main_verbs)
    marks = table.first * _SENTENCE_START + table.main_verbs * _MAIN_VERB
    last = (analysis.words.token_indices << _TOKEN_INDEX_SHIFT) + marks
    return np.array([*table.columns.values(), last.astype(np.uint64)])


class _Tagger:
    """Tags texts with the bundled models, each text once. Shared, since clones start empty."""

    def __init__(self) -> None:
        self.blocks: dict[str | bytes, Array] = {}
        self.size = 0

    @cached_property
    def nlp(self) -> spacy.Language:
        """Made on first use, since that takes longer than a small annotated corpus does."""
        return spacy.blank("en")

    def of_strings(self, texts: Sequence[str]) -> list[Array]:
        new = [text for text in dict.fromkeys(texts) if text not in self.blocks]
        self._tag(new, (self.nlp.make_doc(text) for text in new))
        return [self.blocks[text] for text in texts]

    def of_docs(self, words: Words) -> list[Array]:
        # The key holds all that an analysis reads, so that a changed Doc is tagged anew.
        tokens, roles = np.stack(list(words.tokens.values()), axis=1), given_roles(words)
        keys = [
            hashlib.blake2b(tokens[slice(*own)].tobytes() + roles[slice(*own_words)].tobytes())
            for own, own_words in zip(pairwise(words.token_bounds), pairwise(words.doc_bounds))
        ]
        digests = [key.digest() for key in keys]
        new = {key: doc for key, doc in zip(digests, words.docs) if key not in self.blocks}
        self._tag(list(new), new.values())
        return [self.blocks[key] for key in digests]

    def _tag(self, keys: Sequence[str | bytes], docs: Iterable[Doc]) -> None:
        remaining = iter(keys)
        for batch in batches(docs, _BATCH_TOKENS):
            words = Words(batch)
            block = _block(Analysis(words, Analyzer.from_folder(None)), True)
            if batch[0].vocab is not self.nlp.vocab or batch[-1].vocab is not self.nlp.vocab:
                for key in set(block[: len(COLUMNS)].ravel().tolist()):
                    self.nlp.vocab.strings.add(words.string(key))
            for start, end in pairwise(words.doc_bounds.tolist()):
                self.blocks[next(remaining)] = block[:, start:end]
            self.size += len(words) + 10 * len(batch)


_lock = threading.Lock()
_taggers: list[_Tagger] = []


def _current_tagger() -> _Tagger:
    if not _taggers or _taggers[0].size > _MOST_CACHED_WORDS:
        _taggers[:] = [_Tagger()]
    return _taggers[0]


def check_items(items: Iterable[Item]) -> list[Item]:
    """Return the items as a list, or say what is wrong with them."""
    if isinstance(items, str | bytes | Doc | Span):
        raise ValueError(
            f"Expected a list of strings, Docs or Spans, and got one {type(items).__name__}. "
            "Put it in a list."
        )
    if hasattr(items, "columns"):
        raise ValueError("Expected one column of texts, and got a table. Pass `table['text']`.")
    listed = list(items)
    if not all(issubclass(kind, Item) for kind in set(map(type, listed))):
        place, item = next(pair for pair in enumerate(listed) if not isinstance(pair[1], Item))
        raise ValueError(
            f"Item {place} is a {type(item).__name__}, and must be a string, a Doc or a Span. "
            "Drop or fill missing values first."
        )
    return listed


def tabulate(items: Sequence[Item], *, spans_are_targets: bool, with_main_verbs: bool) -> Table:
    """Make each item a unit. A Span that is a target stands for the sentences that it lies in."""
    texts = [item for item in items if isinstance(item, str)]
    docs = list(dict.fromkeys(item.doc for item in items if not isinstance(item, str)))
    with _lock:
        tagger = _current_tagger()
        blocks = tagger.of_strings(texts)
        lengths = [block.shape[1] for block in blocks]
        for batch in batches(docs, _BATCH_TOKENS):
            words = Words(batch)
            blocks += _annotated(words, with_main_verbs) or tagger.of_docs(words)
            lengths += np.diff(words.doc_bounds).tolist()
    whole = np.concatenate([np.zeros((len(COLUMNS) + 1, 0), np.uint64), *blocks], axis=1)
    bounds, marks = np.cumsum([0, *lengths]), whole[-1].astype(np.int64)

    text_numbers = iter(range(len(texts)))
    doc_numbers = {doc: number for number, doc in enumerate(docs, len(texts))}
    sources = np.array(
        [next(text_numbers) if isinstance(x, str) else doc_numbers[x.doc] for x in items], np.int64
    )
    starts, ends = bounds[sources], bounds[sources + 1]
    spans = [(n, item.start, item.end) for n, item in enumerate(items) if isinstance(item, Span)]
    span_units, *edges = np.array(spans, dtype=np.int64).reshape(-1, 3).T
    if spans:
        owners = np.arange(len(lengths)).repeat(lengths)
        addresses = (owners << 32) + (marks >> _TOKEN_INDEX_SHIFT)
        for side, edge in zip((starts, ends), edges, strict=True):
            side[span_units] = addresses.searchsorted((sources[span_units] << 32) + edge)
    target_starts, target_ends = starts.copy(), ends.copy()
    if spans_are_targets:
        sentences = bounds_of(marks & _SENTENCE_START != 0)
        worded = span_units[ends[span_units] > starts[span_units]]
        starts[worded] = sentences[sentences.searchsorted(starts[worded], "right") - 1]
        ends[worded] = sentences[sentences.searchsorted(ends[worded])]

    units, picked = np.arange(len(items)).repeat(ends - starts), spread(starts, ends)
    if not np.array_equal(picked, np.arange(len(marks))):
        whole, marks = whole[:, picked], marks[picked]
    targets = main_verbs = marks & _MAIN_VERB != 0
    if spans and spans_are_targets:
        within = (picked >= target_starts[units]) & (picked < target_ends[units])
        targets = np.where(np.isin(units, span_units), within, main_verbs)
    first = (marks & _SENTENCE_START != 0) | (np.diff(units, prepend=-1) != 0)
    stores = [vocab.strings for vocab in {doc.vocab for doc in docs}]
    stores += [tagger.nlp.vocab.strings] if tagger.blocks else []

    def string(key: int) -> str:
        return next(store[key] for store in stores if key in store)

    return Table(dict(zip(COLUMNS, whole)), first, main_verbs, targets, units, len(items), string)


def _annotated(words: Words, with_main_verbs: bool) -> list[Array]:
    """Return the block of Docs that need no model. It is an empty list if they need one."""
    needed = (attrs.TAG, attrs.POS, attrs.LEMMA, attrs.SENT_START)
    is_complete = all(words.column(attribute).all() for attribute in needed)
    languages = {vocab.lang for vocab in {doc.vocab for doc in words.docs}} - {"en", ""}
    if languages and not is_complete:
        raise ValueError(
            f"The bundled tagger is for English, and these Docs are in {min(languages)!r}. Run "
            "a pipeline that gives tags, universal tags, lemmas and sentences on them first."
        )
    if not is_complete:
        return []
    analysis = Analysis(words, Analyzer.from_folder(None, with_clauses=False))
    if with_main_verbs and not languages and (analysis.given_roles < 0).any():
        return []
    return [_block(analysis, with_main_verbs)]
