"""Writing an analysis to its Docs' tokens, and the head of each chunk."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
from spacy import attrs
from spacy.symbols import SPACE

from ..arrays import Array, Hashes, Ints, cover, latest
from ..chunking.brackets import Phrases
from ..encoder.words import GLUED, Words
from .analysis import Analysis
from .tags import NOUNS, PUNCTUATION

# As spaCy's components name them in `assigns`.
ATTRIBUTES = {
    "token.tag": attrs.TAG,
    "token.pos": attrs.POS,
    "token.lemma": attrs.LEMMA,
    "token.is_sent_start": attrs.SENT_START,
}


def write_attributes(analysis: Analysis, names: Collection[str]) -> None:
    """Fill in the named `ATTRIBUTES` wherever they are unset."""
    words = analysis.words
    old = {ATTRIBUTES[name]: words.tokens[ATTRIBUTES[name]] for name in names}
    new = {
        attribute: np.where(values, values, _values(analysis, attribute))
        for attribute, values in old.items()
        if not values.all()
    }
    _write(words, new)


def _values(analysis: Analysis, attribute: int) -> Hashes:
    """Return an attribute's value for every token, whitespace included."""
    words = analysis.words
    values = words.tokens[attrs.ORTH].copy()
    if attribute == attrs.LEMMA:
        values[words.positions] = analysis.lemmas
    elif attribute == attrs.TAG:
        values[:] = words.add_strings(["_SP"])
        values[words.positions] = analysis.tags
    elif attribute == attrs.POS:
        values[:] = SPACE
        values[words.positions] = analysis.universal_tags
    else:
        # Whitespace ends the sentence before it, or opens the Doc's first.
        starts = np.full(len(values) + 1, -1)
        starts[words.positions[analysis.sentence_starts & (words.given_starts == 0)]] = 1
        starts[words.positions[words.doc_starts]] = -1
        starts[words.token_bounds] = 1
        values = starts[:-1].astype(np.uint64)
    return values


def _write(words: Words, columns: dict[int, Array]) -> None:
    if columns:
        table = np.stack(list(columns.values()), axis=1)
        for doc, (start, end) in zip(words.docs, pairwise(words.token_bounds.tolist())):
            if end > start:
                doc.from_array(list(columns), table[start:end])


def chunk_heads(analysis: Analysis, chunks: Phrases) -> Ints:
    """Find each chunk's last noun or pronoun; failing that, its last word of any kind."""
    nominal = analysis.tagged(*NOUNS, "PRP", "WP", "EX") | analysis.spelled("%")
    worded = ~analysis.tagged(*PUNCTUATION, "POS")
    heads = chunks.ends - 1
    for candidates in (worded, nominal):
        found = latest(candidates)[chunks.ends - 1]
        heads = np.where(found >= chunks.starts, found, heads)
    # A noun inside a hyphenated modifier, as in "the low-cost few", is not the head.
    last = latest(worded)[chunks.ends - 1]
    modifies = np.append(analysis.tagged("HYPH") & (analysis.words.spacing == GLUED), False)
    return np.where(modifies[heads - 1] & (last > heads), last, heads)


def write_heads(words: Words, chunks: Phrases, heads: Ints) -> None:
    """Attach each chunk's tokens to its head, which makes `chunk.root` right without a parse."""
    starts, ends = words.positions[chunks.starts], words.positions[chunks.ends - 1] + 1
    old, relations = words.tokens[attrs.HEAD], words.tokens[attrs.DEP]
    offsets = np.zeros(len(old), dtype=np.int64)
    inside = cover(starts, ends, len(old)).nonzero()[0]
    offsets[inside] = words.positions[heads].repeat(ends - starts) - inside
    if not relations.any():
        _write(words, {attrs.HEAD: offsets.astype(np.uint64)})
    elif not relations.all():
        parsed = np.array([doc.has_annotation("DEP") for doc in words.docs])
        keep = parsed.repeat(np.diff(words.token_bounds))
        _write(words, {attrs.HEAD: np.where(keep, old, offsets.astype(np.uint64))})
