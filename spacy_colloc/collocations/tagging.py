"""Tagging strings and Docs as far as they need it. What was tagged is remembered across folds."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import spacy
from spacy import attrs
from spacy.tokens import Doc

from ..arrays import Array, Bools, Hashes, Ints, lengths_of
from ..encoder.words import USUAL_ATTRIBUTES, Words, batches
from ..lazy import lazy
from ..syntax.analysis import Analysis, Analyzer
from ..syntax.clauses import given_roles, role_attributes
from .table import ALL_KEYS, COLUMNS, VERB_KEYS, sentence_table

_MOST_CACHED_WORDS = 5_000_000  # 240 MB.
_BATCH_TOKENS = 16_000
_SENTENCE_START, _MAIN_VERB = 1, 2
_TOKEN_INDEX_SHIFT = 2


def _block(analysis: Analysis, keys: Set[str]) -> Array:
    """Pack an analysis as a row for each column in `keys`, and a last one for places and marks."""
    table = sentence_table(analysis, keys)
    marks = analysis.words.token_indices << _TOKEN_INDEX_SHIFT
    marks[table.first] += _SENTENCE_START
    marks[table.main_verbs] += _MAIN_VERB
    return np.array([*table.columns.values(), marks.view(np.uint64)])


def _joined(blocks: list[Array], keys: Set[str]) -> Array:
    """Join blocks that have all the columns, and keep those in `keys`."""
    whole = np.concatenate([np.zeros((len(COLUMNS) + 1, 0), np.uint64), *blocks], axis=1)
    return whole[[*(key in keys for key in COLUMNS), True]]


class _Tagger:
    """Tags texts with the bundled models, each text once. Shared, since clones start empty."""

    def __init__(self) -> None:
        self.blocks: dict[str | bytes, Array] = {}
        self.size = 0

    @lazy
    def nlp(self) -> spacy.Language:
        """Made on first use, since that takes longer than a small annotated corpus does."""
        return spacy.blank("en")

    def of_strings(self, texts: Sequence[str]) -> list[Array]:
        new = [text for text in dict.fromkeys(texts) if text not in self.blocks]
        self._tag(new, (self.nlp.make_doc(text) for text in new))
        return [self.blocks[text] for text in texts]

    def of_docs(self, words: Words) -> list[Array]:
        # The key holds all that an analysis reads, so that a changed Doc is tagged anew.
        words.tokens.read([each for each in USUAL_ATTRIBUTES if each not in words.tokens])
        tokens = np.stack([words.tokens[each] for each in USUAL_ATTRIBUTES], axis=1)
        roles = given_roles(words)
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
            block = _block(Analysis(words, Analyzer.from_folder(None)), ALL_KEYS)
            if words.vocabs != [self.nlp.vocab]:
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


class TaggedWords(NamedTuple):
    """The words of some texts and then of some Docs, end to end.

    Attributes:
        columns: The hashes of those `COLUMNS` that were asked for.
        sentence_starts: Marks each sentence's first word.
        main_verbs: Marks the main verbs.
        token_indices: Each word's `token.i`.
        lengths: The number of words in each text and Doc.
        string: Gives the text behind a hash.
    """

    columns: dict[str, Hashes]
    sentence_starts: Bools
    main_verbs: Bools
    token_indices: Ints
    lengths: Ints
    string: Callable[[int], str]


def tag(texts: Sequence[str], docs: Sequence[Doc], keys: Set[str]) -> TaggedWords:
    """Give all that patterns with these `keys` read. The Docs are not changed."""
    columns = [key for key in COLUMNS if key in keys]
    needed = [attrs.SENT_START, *(attrs.IDS[key] for key in columns)]
    vocabs = set()
    with _lock:
        tagger = _current_tagger()
        of_texts = tagger.of_strings(texts)
        blocks, lengths = [_joined(of_texts, keys)], [block.shape[1] for block in of_texts]
        for batch in batches(docs, _BATCH_TOKENS):
            for_roles = role_attributes(batch[0]) if keys & VERB_KEYS else []
            words = Words(batch, [attrs.IS_SPACE, *needed, *for_roles])
            blocks += _annotated(words, needed, keys) or [_joined(tagger.of_docs(words), keys)]
            vocabs.update(words.vocabs)
            lengths += lengths_of(words.doc_bounds).tolist()
    stores = [vocab.strings for vocab in vocabs]
    stores += [tagger.nlp.vocab.strings] if tagger.blocks else []
    *rows, last = np.concatenate(blocks, axis=1)
    marks, flags = last.view(np.int64), last.astype(np.uint8)
    return TaggedWords(
        dict(zip(columns, rows, strict=True)),
        flags & _SENTENCE_START != 0,
        flags & _MAIN_VERB != 0,
        marks >> _TOKEN_INDEX_SHIFT,
        np.array(lengths, dtype=np.int64),
        lambda key: next(store[key] for store in stores if key in store),
    )


def _annotated(words: Words, needed: list[int], keys: Set[str]) -> list[Array]:
    """Return the block of Docs that need no model. It is an empty list if they need one."""
    is_complete = all(words.column(attribute).all() for attribute in needed)
    languages = {vocab.lang for vocab in words.vocabs} - {"en", ""}
    if languages and not is_complete:
        raise ValueError(
            f"The bundled tagger is for English, and these Docs are in {min(languages)!r}. Run "
            "a pipeline that gives tags, universal tags, lemmas and sentences on them first."
        )
    if not is_complete:
        return []
    analysis = Analysis(words, Analyzer.from_folder(None, with_clauses=False))
    if keys & VERB_KEYS and not languages and (analysis.given_roles < 0).any():
        return []
    return [_block(analysis, keys)]
