"""Pairing quotation marks of any style. A stray mark spoils one paragraph at most."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Ints, bounds_of, cover, mark, sum_within, upcoming
from ..encoder.words import LINE, Words
from ..lazy import lazy
from ..syntax.analysis import Analysis
from ..syntax.tags import FINITE_VERBS, PUNCTUATION

# A single mark within a word is an apostrophe, so it counts only as a token or before one.
_MARK = re.compile(r"""["“”„‟«»‹›＂]|''|‘‘|’’|``|^['’]$|^[‘‚`]""")
_SINGLE = "'‘’‚‹›`"
_OPENING, _CLOSING = "“„‟«‘‚‹`", "”»’›"
_BEFORE_OPENING = " ([{:—–-/" + _OPENING
_ENDS_SPEECH = ",.?!…"
_ELISIONS = re.compile(r"(?i)\d\ds?|em|til|till|tis|twas|cause|n|bout|round")
_DEEPEST = 4
_SHORTEST_SPEECH = 5  # Words, for a quotation that has no verb and no punctuation to tell by.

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
class _Quotation:
    start: int
    end: int
    is_single: bool
    depth: int
    is_closed: bool = True
    may_go_on: bool = False  # Its closing mark could be something else.


def _marks(words: Words) -> Iterator[Mark]:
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
        self.found: list[_Quotation] = []
        self._open: list[Mark] = []
        self._last_closed: dict[bool, _Quotation] = {}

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
            leads = leads or self.words.text(start - 1)[-1] in _ENDS_SPEECH + ":"
            if (goes_on and not depth) or (leads and not opening.is_single):
                end = stop if goes_on else min(stop, self.line_ends.item(start))
                if end > start:
                    self.found.append(_Quotation(start, end, opening.is_single, depth, False))
        del self._open[place:]

    def _close(self, place: int, closing: Mark) -> None:
        opening = self._open[place]
        del self._open[place:]
        quotation = _Quotation(opening.start, closing.end, opening.is_single, place)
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
            self.found.append(_Quotation(self.start, closing.end, False, 0))

    def _is_apostrophe(self, new: Mark) -> bool:
        if not new.is_single or new.after == " ":
            return new.sign in "'’`"
        return new.end < self.end and bool(_ELISIONS.fullmatch(self.words.text(new.end)))


def _pair(words: Words, marks: list[Mark], line_starts: Bools) -> list[_Quotation]:
    """Pair the marks of a batch. `line_starts` marks the lines that may be paragraphs."""
    bounds = bounds_of(words.paragraph_starts)
    line_ends = np.append(upcoming(line_starts)[1:], len(words))
    numbers = iter(bounds.searchsorted([each.start for each in marks], "right").tolist())
    by_paragraph = [(n, list(own)) for n, own in groupby(marks, lambda _: next(numbers))]
    opening_marks = {own[0].start: own[0] for _, own in by_paragraph if own[0].direction != CLOSES}
    found: list[_Quotation] = []
    for number, own in by_paragraph:
        start, end = bounds[number - 1 : number + 1].tolist()
        follows = bool(found) and not found[-1].is_closed and found[-1].end == start
        paragraph = _Paragraph(words, line_ends, start, end)
        for each in own:
            paragraph.add(each, follows and not words.doc_starts[start])
        paragraph.abandon(0, end, goes_on=end in opening_marks and not words.doc_starts[end])
        found += sorted(paragraph.found, key=lambda quotation: -quotation.depth)
    return found


class Quotations:
    """The outermost quotations of a batch, marks included, cut at paragraph ends.

    Attributes:
        starts: The first word of each.
        ends: The word after each.
        chains: Quotations that go on over paragraphs share their number here.
        marks: Marks every word that is or holds a quotation mark, paired or not.
        inside: Marks the words within any.
        nested: Marks the words within a quotation inside another.
    """

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, words = analysis, analysis.words
        marks = list(_marks(words))
        self.marks = mark(np.array([each.start for each in marks], dtype=np.int64), len(words))
        line_starts = (words.spacing >= LINE) & analysis.sentence_starts
        found = _pair(words, marks, line_starts | words.paragraph_starts)
        rows = sorted((each.start, -each.end, each.is_closed) for each in found)
        starts, ends, closed = np.array(rows, dtype=np.int64).reshape(-1, 3).T * [[1], [-1], [1]]
        outer = starts >= np.append(0, np.maximum.accumulate(ends))[:-1]
        self.starts, self.ends = starts[outer], ends[outer]
        self.nested = cover(starts[~outer], ends[~outer], len(words))
        self.inside = cover(self.starts, self.ends, len(words))
        goes_on = np.append(False, closed[outer] == 0)[:-1] & ~words.doc_starts[self.starts]
        goes_on &= self.starts == np.append(-1, self.ends)[:-1]
        self.goes_on: Bools = goes_on
        self.chains: Ints = (~goes_on).cumsum()

    @lazy
    def numbers(self) -> Ints:
        """The number of each word's quotation, or -1."""
        return np.where(self.inside, mark(self.starts, len(self.inside)).cumsum() - 1, -1)

    def spread(self, flags: Bools) -> Bools:
        """Give each word its quotation's flag, or False outside any."""
        return np.append(flags, False)[self.numbers]

    def count(self, marked: Bools) -> Ints:
        """Count each quotation's marked words."""
        return sum_within(marked, self.starts, self.ends)

    @lazy
    def sizes(self) -> Ints:
        """The number of words in each, less punctuation."""
        return self.count(~self._analysis.tagged(*PUNCTUATION))

    @lazy
    def are_clauses(self) -> Bools:
        """Marks those with a finite verb."""
        return self.count(self._analysis.tagged(*FINITE_VERBS)) > 0

    @lazy
    def are_names(self) -> Bools:
        """Marks those capitalized like a title or a nickname, in a text that is not."""
        analysis = self._analysis
        lower = analysis.words.orths == analysis.lowers
        small = analysis.tagged("DT", "IN", "TO", "CC") | ~analysis.words.are_alphabetic
        sentences = analysis.sentence_numbers[self.starts]
        has_lower_case = analysis.count_in_sentences(lower & ~small)[sentences] > 0
        return (self.count(lower & ~small) == 0) & has_lower_case

    @lazy
    def are_speech(self) -> Bools:
        """Marks those that read as someone's words, not as a title, a name or scare quotes.

        A short one may still be speech, which the categorizer tells from the verb.
        """
        analysis = self._analysis
        stops = analysis.spelled(*_ENDS_SPEECH)
        leads = analysis.sentence_starts | np.append(False, analysis.spelled(",", ":"))[:-1]
        is_set_off = leads[self.starts] & (stops[self.ends - 1] | stops[self.ends - 2])
        is_long = self.are_clauses | (self.sizes >= _SHORTEST_SPEECH)
        is_utterance = is_set_off & (analysis.sentence_starts[self.starts] | ~self.are_names)
        return is_utterance | (is_long & ~self.are_names) | self.goes_on
