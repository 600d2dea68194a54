"""What holds for every chunk whatever the model: its bounds, paired marks and possessives."""

import re
from bisect import bisect_right
from typing import Literal

import numpy as np

from ..arrays import Bools, among, cover, hashes_of, mark, sum_within
from ..encoder.spelling import PRINTED
from ..encoder.words import Words
from .brackets import Phrases

Possessives = Literal["whole", "split"]

_MARKERS = hashes_of("'s", "’s", "'S", "’S", "'", "’")
_PARTNERS = {"(": ")", "[": "]", "{": "}", "“": '”"', "„": "“”", "«": "»", "‹": "›", '"': '"”'}
_PARTNERS |= {"‘": "’'", "'": "'’"}
_MARK = re.compile(r"""[()\[\]{}“”„«»‹›"]|^[‘’']$|^‘""")


def cut_at(phrases: Phrases, cuts: Bools) -> Phrases:
    """Split the phrases before each marked word."""
    places = cuts.nonzero()[0]
    inner = places[phrases.would_split(places)]
    if not len(inner):
        return phrases
    return Phrases(*(np.sort(np.concatenate([edges, inner])) for edges in phrases))


def possessive_markers(words: Words) -> Bools:
    """Mark each "'s", and each apostrophe after a word in -s that opens no quotation."""
    markers = among(words.orths, _MARKERS)
    for word in markers.nonzero()[0].tolist():
        if len(words.text(word)) == 1:
            before, after = words.around(word)
            opens_quotation = before == " " != after
            markers[word] = word > 0 and words.text(word - 1)[-1] in "sS" and not opens_quotation
    return markers


def convention_of(phrases: Phrases, markers: Bools) -> Possessives | None:
    """Tell how most of the phrases treat possessives, or None if they hold none."""
    split = (markers & mark(phrases.starts, len(markers)))[phrases.ends[:-1]].sum()
    whole = sum_within(markers, phrases.starts + 1, phrases.ends).sum()
    return None if not split and not whole else "split" if split > whole else "whole"


def with_possessives(phrases: Phrases, markers: Bools, convention: Possessives) -> Phrases:
    """Give [Mara's bicycle] or [Mara] ['s bicycle]."""
    if convention == "split":
        return cut_at(phrases, markers)
    starts, ends = phrases
    joins = (markers[starts[1:]] & (starts[1:] == ends[:-1])).nonzero()[0]
    if not len(joins):
        return phrases
    return Phrases(starts[~mark(joins + 1, len(starts))], ends[~mark(joins, len(ends))])


def without_half_pairs(phrases: Phrases, words: Words, first: Bools) -> Phrases:
    """Mend each phrase that holds half a pair of brackets or quotation marks.

    It takes in the other half if that is the next word and is free, or else breaks at the mark.
    """
    marks = words.with_marks(_MARK)
    if not marks:
        return phrases
    starts, ends = phrases.starts.tolist(), phrases.ends.tolist()
    first_marks = {bisect_right(starts, word) - 1: word for word in reversed(marks)}
    owners = sorted(n for n, word in first_marks.items() if n >= 0 and word < ends[n])
    if not owners:
        return phrases
    suspects = [(starts[number], ends[number]) for number in owners]
    mended, letters, taken = [], words.are_alphabetic, cover(*phrases, len(words))
    for start, end in suspects:
        # A single closing mark passes for an apostrophe, so its partner is looked for first.
        opened = start > 0 and not (letters[start - 1] or taken[start - 1] or first[start])
        closed = end < len(words) and not (letters[end] or taken[end] or first[end])
        for wider in [(start - 1, end)] * opened + [(start, end), *[(start, end + 1)] * closed]:
            has_partner = wider[0] == start or _unpaired(words, wider[0], start)
            if has_partner and not _unpaired(words, *wider):
                taken[slice(*wider)] = True
                mended.append(wider)
                break
        else:
            mended += _pieces(words, start, end)
    if mended == suspects:
        return phrases
    edges = np.array(mended, dtype=np.int64).reshape(-1, 2).T
    return Phrases(
        *(np.sort(np.append(np.delete(old, owners), new)) for old, new in zip(phrases, edges))
    )


def _pieces(words: Words, start: int, end: int) -> list[tuple[int, int]]:
    """Break a range at its unpaired marks, dropping a piece such as "the" that is left over."""
    pieces, ranges = [], [(start, end)]
    while ranges:
        low, high = ranges.pop()
        breaks = _unpaired(words, low, high)
        if breaks:
            ranges += zip([low, *(word + 1 for word in breaks)], [*breaks, high], strict=True)
            continue
        lexemes = [words.docs[0].vocab[words.text(word)] for word in range(low, high)]
        if not all(lexeme.is_stop or lexeme.is_punct for lexeme in lexemes):
            pieces.append((low, high))
    return pieces


def _unpaired(words: Words, start: int, end: int) -> list[int]:
    """List the words of a range that hold a mark with no partner in it."""
    waiting: list[tuple[str, int]] = []
    stray = []
    for word, is_alpha in enumerate(words.are_alphabetic[start:end].tolist(), start):
        text = "" if is_alpha else PRINTED.get(words.text(word), words.text(word))
        for found in _MARK.finditer(text):
            sign, (before, after) = found.group(), words.around(word)
            before += text[: found.start()]
            if waiting and sign in _PARTNERS[waiting[-1][0]]:
                waiting.pop()
            elif sign in '"”' and before[-1:].isdigit():
                continue  # Inches.
            elif sign in _PARTNERS and (sign != "'" or before == " " != after):
                waiting.append((sign, word))
            elif sign not in "'’":
                stray.append(word)
    return sorted({*stray, *(word for _, word in waiting)})
