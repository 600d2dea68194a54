"""A batch of Docs as flat arrays over their words: the tokens that are not whitespace."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, compress, filterfalse
from operator import attrgetter
from typing import Any

import numpy as np
from spacy import attrs
from spacy.tokens import Doc, Span

from ..arrays import Array, Bools, Hashes, Ints, appended, lengths_of, mark
from ..lazy import lazy
from .spelling import PRINTED

# What stands between a word and the one before it. A Doc's first word starts a paragraph.
GLUED, SPACE, LINE, PARAGRAPH = range(4)

# What our pipes read of every Doc.
USUAL_ATTRIBUTES = (
    *(attrs.ORTH, attrs.LOWER, attrs.SPACY, attrs.IS_SPACE, attrs.IS_ALPHA, attrs.IDX),
    *(attrs.TAG, attrs.POS, attrs.LEMMA, attrs.SENT_START, attrs.DEP),
)
_vocab_of = attrgetter("vocab")
_NO_VALUES = np.zeros(0, dtype=np.uint64)
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\x85\u2028]")
_PARAGRAPH_BREAK = re.compile(r"[\f\u2029]")


def spacing_of(whitespace: str) -> int:
    """Classify the whitespace between two words."""
    if not whitespace:
        return GLUED
    if _PARAGRAPH_BREAK.search(whitespace):
        return PARAGRAPH
    return min(SPACE + len(_LINE_BREAK.findall(whitespace)), PARAGRAPH)


class TokenColumns(dict[int, Hashes]):
    """Attributes of all tokens of some Docs, each as it was when it was first asked for."""

    def __init__(self, docs: Sequence[Doc]) -> None:
        self._docs = docs

    def read(self, attributes: Sequence[int]) -> None:
        """Read several attributes in one pass, which is faster than a pass for each."""
        tables = [doc.to_array(attributes) for doc in self._docs]
        values = np.concatenate([_NO_VALUES, *tables], axis=None)
        self.update(zip(attributes, values.reshape(-1, len(attributes)).T.copy()))

    def __missing__(self, attribute: int) -> Hashes:
        self.read([attribute])
        return self[attribute]


class Words:
    """The words of several Docs, end to end. Every model reads and writes this numbering.

    Attributes:
        docs: The Docs.
        vocabs: Their vocabs, usually one.
        tokens: The attributes of all tokens, whitespace included. `attributes` are read at once.
        token_bounds: Where each Doc starts among all tokens, and then their number.
        doc_bounds: Where each Doc starts among the words, and then their number.
        positions: Each word's place among all tokens.
        has_whitespace: Whether any token is not a word.
        shared: Results for later pipes, which hold no Doc. A key names all that its result
            depends on beyond the `fingerprint`.
    """

    def __init__(self, docs: Sequence[Doc], attributes: Sequence[int] = USUAL_ATTRIBUTES) -> None:
        self.docs = docs
        self.vocabs = list(dict.fromkeys(map(_vocab_of, docs)))
        self._stores = [vocab.strings for vocab in self.vocabs]
        self.token_bounds: Ints = np.array([0, *accumulate(map(len, docs))])
        self.tokens = TokenColumns(docs)
        self.tokens.read(attributes)
        is_word = np.logical_not(self.tokens[attrs.IS_SPACE])
        self.positions: Ints = is_word.nonzero()[0]
        self.has_whitespace = len(self.positions) < len(is_word)
        self.doc_bounds: Ints = self.positions.searchsorted(self.token_bounds)
        self.shared: dict[Any, Any] = {}

    def __len__(self) -> int:
        return self.positions.size

    def column(self, attribute: int) -> Hashes:
        """Read one attribute of each word, such as `spacy.attrs.TAG`. Zero means unset."""
        values = self.tokens[attribute]
        return values[self.positions] if self.has_whitespace else values

    @lazy
    def orths(self) -> Hashes:
        """The hash of each word's text."""
        return self.column(attrs.ORTH)

    @lazy
    def spacing(self) -> Array:
        """GLUED, SPACE, LINE or PARAGRAPH before each word."""
        return self._spacings[:-1]

    @lazy
    def spacing_after(self) -> Array:
        """The same after each word."""
        return self._spacings[1:]

    @lazy
    def _spacings(self) -> Array:
        spacing = np.zeros(len(self) + 1, dtype=np.int8)
        spacing[1:] = self.column(attrs.SPACY)
        if self.has_whitespace:
            spaces = self.tokens[attrs.IS_SPACE].nonzero()[0]
            orths = self.tokens[attrs.ORTH][spaces].tolist()
            breaks = {orth: spacing_of(self.string(orth)) - SPACE for orth in set(orths)}
            words = self.positions.searchsorted(spaces)
            totals = np.bincount(words, list(map(breaks.__getitem__, orths)))[words]
            spacing[words] = np.minimum(SPACE + totals, PARAGRAPH)
        spacing[self.doc_bounds] = PARAGRAPH
        return spacing

    @lazy
    def are_alphabetic(self) -> Bools:
        """Marks the words that are all letters."""
        return self.column(attrs.IS_ALPHA).astype(bool)

    @lazy
    def doc_starts(self) -> Bools:
        """Marks the first word of each Doc."""
        return mark(self.doc_bounds, len(self) + 1)[:-1]

    @lazy
    def paragraph_starts(self) -> Bools:
        """Marks the first word of each Doc, and each word after a blank line."""
        return self.spacing == PARAGRAPH

    @lazy
    def given_starts(self) -> Array:
        """The Docs' own sentence boundaries: 1 at a first word, -1 elsewhere, 0 where unset."""
        tokens = self.tokens[attrs.SENT_START].astype(np.int8)
        if not self.has_whitespace:
            return tokens
        given = appended(tokens[self.positions], 0)
        # A sentence that opens with whitespace starts at its first word.
        given[self.positions.searchsorted((tokens == 1).nonzero()[0])] = 1
        return given[:-1]

    @lazy
    def token_indices(self) -> Ints:
        """Each word's `token.i`."""
        if len(self.docs) == 1:
            return self.positions
        return self.positions - self.token_bounds[:-1].repeat(lengths_of(self.doc_bounds))

    @lazy
    def fingerprint(self) -> bytes:
        """The words, their spacing and their division into Docs."""
        return self.orths.tobytes() + self.spacing.tobytes() + self.doc_bounds.tobytes()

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

    def keep_strings(self, hashes: Iterable[int], strings: Mapping[int, str]) -> None:
        """Like `add_strings`, and faster where the hashes are known and few are new."""
        distinct = set(hashes)
        for store in self._stores:
            for key in filterfalse(store.__contains__, distinct):
                store.add(strings[key])

    def with_marks(self, marks: re.Pattern[str]) -> dict[int, str]:
        """Map each word in which a pattern of punctuation occurs to its text as printed."""
        candidates = (~self.are_alphabetic).nonzero()[0]
        orths, found = self.orths[candidates].tolist(), {}
        for orth in set(orths):
            text = self.string(orth)
            if marks.search(printed := PRINTED.get(text, text)):
                found[orth] = printed
        hits = compress(zip(candidates.tolist(), orths), map(found.__contains__, orths))
        return {word: found[orth] for word, orth in hits} if found else {}

    def text(self, word: int) -> str:
        """Return the text of one word."""
        return self.string(self.orths.item(word))

    def around(self, word: int) -> tuple[str, str]:
        """Return the character on each side of a word. Any whitespace or edge gives a space."""
        before = self.text(word - 1)[-1] if self.spacing.item(word) == GLUED else " "
        return before, self.text(word + 1)[0] if self.spacing_after.item(word) == GLUED else " "

    def gaps(self) -> list[str]:
        """Return "" for each word that the next one touches, and " " for any other."""
        return np.where(self.spacing_after == GLUED, "", " ").tolist()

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
        cuts = starts.searchsorted(self.doc_bounds).tolist()
        return zip(self.docs, map(slice, cuts, cuts[1:]))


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
