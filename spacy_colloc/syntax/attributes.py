"""Writing an analysis to its Docs' tokens, and the head of each chunk."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise

import numpy as np
from spacy import attrs

from ..arrays import Hashes, Ints, lengths_of, mark, spread
from ..chunking.brackets import Phrases
from ..encoder.words import Words
from .analysis import Analysis
from .tags import NOUNS, PUNCTUATION, tag_table

# As spaCy's components name them in `assigns`.
ATTRIBUTES = {
    "token.tag": attrs.TAG,
    "token.pos": attrs.POS,
    "token.lemma": attrs.LEMMA,
    "token.is_sent_start": attrs.SENT_START,
}
# The array of `Analysis` behind each, and its value on whitespace, if that is not the text.
_WORD_ATTRIBUTES = {
    attrs.TAG: ("tags", "_SP"),
    attrs.POS: ("universal_tags", "SPACE"),
    attrs.LEMMA: ("lemmas", ""),
}
_SENT_START_VALUES = np.array([-1, 1]).view(np.uint64)


def analysed_columns(analysis: Analysis, names: Iterable[str]) -> dict[int, Hashes]:
    """Return each token's value of the named `ATTRIBUTES`, filled in wherever it is unset."""
    columns = {}
    for attribute in map(ATTRIBUTES.__getitem__, names):
        old = analysis.words.tokens[attribute]
        if np.count_nonzero(old) < len(old):
            columns[attribute] = _filled_in(analysis, attribute, old)
    return columns


def _filled_in(analysis: Analysis, attribute: int, old: Hashes) -> Hashes:
    words = analysis.words
    if attribute == attrs.SENT_START:
        starts = analysis.sentence_starts
        if words.has_whitespace:  # It ends the sentence before it, or opens the Doc's first.
            is_new = starts & ~words.doc_starts & (words.given_starts == 0)
            firsts = np.concatenate([words.positions[is_new], words.token_bounds])
            starts = mark(firsts, len(old) + 1)[:-1]
        return np.where(old, old, _SENT_START_VALUES.take(starts))
    name, of_whitespace = _WORD_ATTRIBUTES[attribute]
    if not words.has_whitespace:
        return getattr(analysis, name)
    filler = words.add_strings([of_whitespace])[0] if of_whitespace else words.tokens[attrs.ORTH]
    values = np.where(old, old, np.asarray(filler, dtype=np.uint64))
    values[words.positions] = getattr(analysis, name)
    return values


def write_columns(words: Words, columns: dict[int, Hashes]) -> None:
    """Set token attributes of every Doc in a batch."""
    if columns:
        table = np.array(list(columns.values())).T
        for doc, (start, end) in zip(words.docs, pairwise(words.token_bounds.tolist())):
            if end > start:
                doc.from_array(list(columns), table[start:end])


@cache
def _head_ranks() -> Ints:
    """Rank each Penn tag as a chunk's head: nouns and pronouns, then other words, then marks."""
    return 1 + tag_table((*NOUNS, "PRP", "WP", "EX")) - tag_table((*PUNCTUATION, "POS"))


def chunk_heads(analysis: Analysis, chunks: Phrases) -> Ints:
    """Find each chunk's last noun or pronoun; failing that, its last word of any kind."""
    count = len(analysis.words)
    ranked = np.arange(count + 1)
    ranked[:-1] += _head_ranks()[analysis.tag_numbers] * count
    edges = np.empty(2 * len(chunks.starts), dtype=np.int64)
    edges[::2], edges[1::2] = chunks
    return np.maximum.reduceat(ranked, edges)[::2] % count if count else edges


def head_column(words: Words, chunks: Phrases, heads: Ints) -> dict[int, Hashes]:
    """Attach each chunk's tokens to its head, which makes `chunk.root` right without a parse."""
    starts, ends = chunks
    if words.has_whitespace:
        starts, heads = words.positions[starts], words.positions[heads]
        ends = words.positions[ends - 1] + 1
    offsets = np.zeros(len(words.tokens[attrs.DEP]), dtype=np.int64)
    inside = spread(starts, ends)
    offsets[inside] = heads.repeat(ends - starts) - inside
    if np.count_nonzero(words.tokens[attrs.DEP]):
        is_parsed = np.array([doc.has_annotation("DEP") for doc in words.docs])
        kept = is_parsed.repeat(lengths_of(words.token_bounds))
        offsets = np.where(kept, words.tokens[attrs.HEAD].view(np.int64), offsets)
    return {attrs.HEAD: offsets.view(np.uint64)}
