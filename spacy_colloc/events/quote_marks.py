"""Pairing quotation marks of any style. A stray mark spoils one paragraph at most."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ..arrays import Bools, Ints, appended, bounds_of, upcoming
from ..encoder.words import Words

# A single mark within a word is an apostrophe, so it counts only as a token or before one.
_MARK = re.compile(r"""["“”„‟«»‹›＂]|''|‘‘|’’|``|^['’]$|^[‘‚`]""")
_SINGLE = "'‘’‚‹›`"
_OPENING, _CLOSING = "“„‟«‘‚‹`", "”»’›"
_BEFORE_OPENING = " ([{:—–-/" + _OPENING
ENDS_SPEECH = ",.?!…"
_ELISIONS = re.compile(r"(?i)\d\ds?|em|til|till|tis|twas|cause|n|bout|round")
_DEEPEST = 4

OPENS, CLOSES, EITHER = range(3)


class Mark(NamedTuple):
    """A quotation mark: its words, its look, and the characters on each side."""

    start: int
    end: int
    sign: str
    before: str
    after: str

    @property
    def is_single(self) -> bool:
        return self.sign in _SINGLE

    @property
    def direction(self) -> int:
        """Spacing tells best, since typists and languages turn curly marks either way."""
        if self.before in _BEFORE_OPENING and self.after not in " ,;:)]":
            return OPENS
        if self.before != " " and not self.after.isalnum():
            leads_in = self.before in "\"'" and self.sign[0] in _OPENING
            return OPENS if leads_in else CLOSES
        if self.before in "\"'," and self.after.isalnum():
            return EITHER if self.before == "," else OPENS
        return OPENS if self.sign[0] in _OPENING else CLOSES if self.sign[0] in _CLOSING else EITHER

    @property
    def may_be_no_quote(self) -> bool:
        """As a closing mark, it could be inches, feet, a plural possessive or a dropped g."""
        return self.before.isdigit() or (self.is_single and self.before in "sSn")


@dataclass
class Quotation:
    """A range of words that marks enclose, the marks included."""

    start: int
    end: int
    is_single: bool
    depth: int
    is_closed: bool = True
    may_go_on: bool = False  # Its closing mark could be something else.


def find_marks(words: Words) -> Iterator[Mark]:
    """List a batch's quotation marks. Two single ones that touch are one double mark."""
    pending: Mark | None = None
    for word, text in words.with_marks(_MARK).items():
        before, after = words.around(word)
        context = before + text + after
        for found in _MARK.finditer(text):
            new = Mark(word, word + 1, found[0], context[found.start()], context[found.end() + 1])
            touches = pending and pending.end == word and before != " "
            if pending and touches and new.is_single and pending.sign == new.sign:
                new = Mark(pending.start, new.end, 2 * new.sign, pending.before, new.after)
            elif pending:
                yield pending
            pending = new
    if pending:
        yield pending


class _Paragraph:
    """Pairs the marks of one paragraph, from left to right."""

    def __init__(self, words: Words, line_ends: Ints, start: int, end: int) -> None:
        self.words, self.line_ends, self.start, self.end = words, line_ends, start, end
        self.found: list[Quotation] = []
        self._open: list[Mark] = []
        self._last_closed: dict[bool, Quotation] = {}

    def add(self, new: Mark, follows_open_quotation: bool) -> None:
        kin = [place for place, each in enumerate(self._open) if each.is_single == new.is_single]
        direction = new.direction
        if direction == CLOSES or (direction == EITHER and kin):
            if kin:
                self._close(kin[-1], new)
            else:
                self._close_unopened(new, follows_open_quotation)
        elif not self._is_apostrophe(new):
            # Marks alternate as they nest, so a second of a kind means that the first was not
            # closed. Only a curly mark in mid-line can be trusted to nest within its own kind.
            starts_line = self.line_ends[new.start - 1] == new.start
            nests = new.sign in "“«" and not starts_line and new.before == " "
            if kin and kin[-1] == len(self._open) - 1 and not nests or kin and starts_line:
                self.abandon(kin[0], new.start, goes_on=starts_line)
            if len(self._open) < _DEEPEST:
                self._open.append(new)

    def abandon(self, place: int, stop: int, *, goes_on: bool) -> None:
        """Settle the open marks from `place` on, which nothing closed before `stop`."""
        for depth, opening in enumerate(self._open[place:], place):
            start = opening.start
            leads = start == self.start or self.line_ends[start - 1] == start
            leads = leads or self.words.text(start - 1)[-1] in ENDS_SPEECH + ":"
            if (goes_on and not depth) or (leads and not opening.is_single):
                end = stop if goes_on else min(stop, self.line_ends.item(start))
                if end > start:
                    self.found.append(Quotation(start, end, opening.is_single, depth, False))
        del self._open[place:]

    def _close(self, place: int, closing: Mark) -> None:
        opening = self._open[place]
        del self._open[place:]
        quotation = Quotation(opening.start, closing.end, opening.is_single, place)
        quotation.may_go_on = closing.may_be_no_quote
        self.found.append(quotation)
        self._last_closed[opening.is_single] = quotation

    def _close_unopened(self, closing: Mark, follows_open_quotation: bool) -> None:
        if closing.may_be_no_quote:
            return
        last = self._last_closed.get(closing.is_single)
        if last and last.may_go_on and last.depth == len(self._open):
            last.end, last.may_go_on = closing.end, False
        elif follows_open_quotation and not (self.found or self._open or closing.is_single):
            self.found.append(Quotation(self.start, closing.end, False, 0))

    def _is_apostrophe(self, new: Mark) -> bool:
        if not new.is_single or new.after == " ":
            return new.sign in "'’`"
        return new.end < self.end and bool(_ELISIONS.fullmatch(self.words.text(new.end)))


def pair_marks(words: Words, marks: list[Mark], line_starts: Bools) -> list[Quotation]:
    """Pair the marks of a batch. `line_starts` marks the lines that may be paragraphs."""
    bounds = bounds_of(words.paragraph_starts)
    line_ends = appended(upcoming(line_starts), len(words))[1:]
    numbers = iter(bounds.searchsorted([each.start for each in marks], "right").tolist())
    by_paragraph = [(n, list(own)) for n, own in groupby(marks, lambda _: next(numbers))]
    opening_marks = {own[0].start: own[0] for _, own in by_paragraph if own[0].direction != CLOSES}
    found: list[Quotation] = []
    for number, own in by_paragraph:
        start, end = bounds[number - 1 : number + 1].tolist()
        follows = bool(found) and not found[-1].is_closed and found[-1].end == start
        paragraph = _Paragraph(words, line_ends, start, end)
        for each in own:
            paragraph.add(each, follows and not words.doc_starts[start])
        paragraph.abandon(0, end, goes_on=end in opening_marks and not words.doc_starts[end])
        found += sorted(paragraph.found, key=lambda quotation: -quotation.depth)
    return found
