"""A batch of Docs as flat arrays over their words: the tokens that are not whitespace."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress, pairwise
from typing import Any

import numpy as np
from spacy import attrs
from spacy.tokens import Doc, Span

from ..arrays import Array, Bools, Hashes, Ints, appended, lengths_of, mark, prepended
from .spelling import PRINTED

# What stands between a word and the one before it. A Doc's first word starts a paragraph.
GLUED, SPACE, LINE, PARAGRAPH = range(4)

_ATTRIBUTES = [
    *(attrs.ORTH, attrs.LOWER, attrs.SPACY, attrs.IS_SPACE, attrs.IS_ALPHA),
    *(attrs.TAG, attrs.POS, attrs.LEMMA, attrs.SENT_START, attrs.HEAD, attrs.DEP),
]
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\x85\u2028]")
_PARAGRAPH_BREAK = re.compile(r"[\f\u2029]")


def spacing_of(whitespace: str) -> int:
    """Classify the whitespace between two words."""
    if not whitespace:
        return GLUED
    if _PARAGRAPH_BREAK.search(whitespace):
        return PARAGRAPH
    return min(SPACE + len(_LINE_BREAK.findall(whitespace)), PARAGRAPH)


class Words:
    """The words of several Docs, end to end. Every model reads and writes this numbering.

    Attributes:
        docs: The Docs, which share one vocab or at least hash strings alike.
        tokens: The attributes of all tokens, whitespace included, as they were at the start.
        token_bounds: Where each Doc starts among all tokens, and then their number.
        doc_bounds: Where each Doc starts among the words, and then their number.
        positions: Each word's place among all tokens.
        orths: The hash of each word's text.
        spacing: GLUED, SPACE, LINE or PARAGRAPH before each word.
        passes: What each encoder made of this batch, by encoder.
    """

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs = docs
        self._stores = [vocab.strings for vocab in {doc.vocab: None for doc in docs}]
        self.token_bounds: Ints = np.array([0, *accumulate(map(len, docs))])
        table = np.empty((len(_ATTRIBUTES), self.token_bounds[-1]), dtype=np.uint64)
        for doc, (start, end) in zip(docs, pairwise(self.token_bounds.tolist()), strict=True):
            table[:, start:end] = doc.to_array(_ATTRIBUTES).T
        self.tokens: dict[int, Hashes] = dict(zip(_ATTRIBUTES, table, strict=True))
        self.positions: Ints = (self.tokens[attrs.IS_SPACE] == 0).nonzero()[0]
        self.doc_bounds: Ints = self.positions.searchsorted(self.token_bounds)
        self.orths: Hashes = self.column(attrs.ORTH)
        spacing = prepended(0, self.column(attrs.SPACY).astype(np.int8))
        if len(self.positions) < table.shape[1]:
            self._add_whitespace_tokens(spacing)
        spacing[self.doc_bounds] = PARAGRAPH
        self.spacing: Array = spacing[:-1]
        self.passes: dict[Any, Any] = {}

    def _add_whitespace_tokens(self, spacing: Array) -> None:
        spaces = self.tokens[attrs.IS_SPACE].nonzero()[0]
        orths = self.tokens[attrs.ORTH][spaces].tolist()
        breaks = {orth: spacing_of(self.string(orth)) - SPACE for orth in set(orths)}
        words = self.positions.searchsorted(spaces)
        totals = np.bincount(words, list(map(breaks.__getitem__, orths)))[words]
        spacing[words] = np.minimum(SPACE + totals, PARAGRAPH)

    def __len__(self) -> int:
        return len(self.positions)

    def column(self, attribute: int) -> Hashes:
        """Read one attribute of each word, such as `spacy.attrs.TAG`. Zero means unset."""
        return self.tokens[attribute][self.positions]

    @cached_property
    def are_alphabetic(self) -> Bools:
        """Marks the words that are all letters."""
        return self.column(attrs.IS_ALPHA) != 0

    @cached_property
    def doc_starts(self) -> Bools:
        """Marks the first word of each Doc."""
        return mark(self.doc_bounds, len(self) + 1)[:-1]

    @cached_property
    def paragraph_starts(self) -> Bools:
        """Marks the first word of each Doc, and each word after a blank line."""
        return self.spacing == PARAGRAPH

    @cached_property
    def given_starts(self) -> Array:
        """The Docs' own sentence boundaries: 1 at a first word, -1 elsewhere, 0 where unset."""
        tokens = self.tokens[attrs.SENT_START].astype(np.int8)
        given = appended(tokens[self.positions], 0)
        # A sentence that opens with whitespace starts at its first word.
        given[self.positions.searchsorted((tokens == 1).nonzero()[0])] = 1
        return given[:-1]

    @cached_property
    def token_indices(self) -> Ints:
        """Each word's `token.i`."""
        return self.positions - self.token_bounds[:-1].repeat(lengths_of(self.doc_bounds))

    def fingerprint(self, start: int, end: int) -> bytes:
        """Return all that an encoder reads of a range of words."""
        return self.orths[start:end].tobytes() + self.spacing[start:end].tobytes()

    def string(self, key: int) -> str:
        """Return the text behind a hash that one of the Docs holds."""
        for strings in self._stores:
            try:
                return strings[key]
            except KeyError:
                continue
        raise KeyError(key)

    def add_strings(self, strings: Sequence[str]) -> list[int]:
        """Add strings to every Doc's vocab, and return their hashes.

        A memory zone forgets what was added inside it, so this is done for every batch.
        """
        hashes: list[int] = []
        for store in self._stores:
            hashes = list(map(store.add, strings))
        return hashes

    def with_marks(self, marks: re.Pattern[str], among: Bools | bool = True) -> dict[int, str]:
        """Map each word in which a pattern of punctuation occurs to its text as printed."""
        candidates = (~self.are_alphabetic & among).nonzero()[0]
        if not len(candidates):
            return {}
        orths = self.orths[candidates].tolist()
        texts = {orth: self.string(orth) for orth in set(orths)}
        printed = ((orth, PRINTED.get(text, text)) for orth, text in texts.items())
        found = {orth: text for orth, text in printed if marks.search(text)}
        hits = compress(zip(candidates.tolist(), orths), map(found.__contains__, orths))
        return {word: found[orth] for word, orth in hits}

    def text(self, word: int) -> str:
        """Return the text of one word."""
        return self.string(self.orths.item(word))

    def around(self, word: int) -> tuple[str, str]:
        """Return the character on each side of a word. Any whitespace or edge gives a space."""
        glued = (self.spacing[word : word + 2] == GLUED).tolist()
        before = self.text(word - 1)[-1] if glued[0] else " "
        return before, self.text(word + 1)[0] if glued[1:] == [True] else " "

    def gaps(self) -> list[str]:
        """Return "" for each word that the next one touches, and " " for any other."""
        return np.where(appended(self.spacing, SPACE)[1:] == GLUED, "", " ").tolist()

    def texts(self) -> list[str]:
        """Return the text of each word. This is Python work for each word."""
        return list(map(self.string, self.orths.tolist()))

    def ranges(self, spans_by_doc: Iterable[Iterable[Span]]) -> tuple[Ints, Ints]:
        """Turn each Doc's spans into half-open ranges of words, in the order given."""
        edges = [
            (offset + span.start, offset + span.end)
            for offset, spans in zip(self.token_bounds[:-1].tolist(), spans_by_doc, strict=True)
            for span in spans
        ]
        found = self.positions.searchsorted(np.array(edges, dtype=np.int64).reshape(-1, 2))
        return found[:, 0], found[:, 1]

    def by_doc(self, starts: Ints) -> Iterator[tuple[Doc, slice]]:
        """Pair each Doc with the slice of the sorted word indices that lies in it."""
        cuts = pairwise(starts.searchsorted(self.doc_bounds).tolist())
        return ((doc, slice(*cut)) for doc, cut in zip(self.docs, cuts, strict=True))


def batches(
    docs: Iterable[Doc], most_tokens: int, most_docs: int | None = None
) -> Iterator[list[Doc]]:
    """Group Docs by their number of tokens. A long Doc ends its batch."""
    batch: list[Doc] = []
    size = 0
    for doc in docs:
        batch.append(doc)
        size += len(doc)
        if size >= most_tokens or len(batch) == most_docs:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
