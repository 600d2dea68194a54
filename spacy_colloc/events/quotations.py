"""The quotations of a batch, and which of them read as speech."""

import numpy as np

from ..arrays import Bools, Ints, cover, mark, prepended, running_count, sum_within
from ..encoder.words import LINE
from ..syntax.analysis import Analysis
from ..syntax.tags import FINITE_VERBS, PUNCTUATION
from .quote_marks import ENDS_SPEECH, find_marks, pair_marks

_SHORTEST_SPEECH = 5  # Words, for a quotation that has no verb and no punctuation to tell by.
_NO_INTS, _NO_BOOLS = np.zeros(0, dtype=np.int64), np.zeros(0, dtype=bool)


class Quotations:
    """The outermost quotations of a batch, marks included, cut at paragraph ends.

    Attributes:
        starts: The first word of each.
        ends: The word after each.
        chains: Quotations that go on over paragraphs share their number here.
        sizes: The number of words in each, less punctuation.
        are_clauses: Marks those with a finite verb.
        are_names: Marks those capitalized like a title or a nickname, in a text that is not.
        are_speech: Marks those that read as someone's words, not as a title, a name or scare
            quotes. A short one may still be speech, which the categorizer tells from the verb.
        marks: Marks every word that is or holds a quotation mark, paired or not.
        inside: Marks the words within any.
        nested: Marks the words within a quotation inside another.
    """

    def __init__(self, analysis: Analysis) -> None:
        words = analysis.words
        self.starts = self.ends = self.chains = self.sizes = _NO_INTS
        self.are_clauses = self.are_names = self.are_speech = _NO_BOOLS
        self.marks = self.inside = self.nested = np.zeros(len(words), dtype=bool)
        self._numbers = np.zeros(len(words), dtype=np.int64)  # From 1, and 0 outside any.
        if marks := list(find_marks(words)):
            self.marks = mark(np.array([each.start for each in marks]), len(words))
            line_starts = (words.spacing >= LINE) & analysis.sentence_starts
            if found := pair_marks(words, marks, line_starts | words.paragraph_starts):
                found.sort(key=lambda each: (each.start, -each.end, each.is_closed))
                rows = np.array([(each.start, each.end, each.is_closed) for each in found])
                self._describe(analysis, self._keep_outermost(words.doc_starts, *rows.T))

    def spread(self, flags: Bools) -> Bools:
        """Give each word its quotation's flag, or False outside any."""
        return prepended(False, flags)[self._numbers]

    def count(self, marked: Bools) -> Ints:
        """Count each quotation's marked words."""
        return sum_within(marked, self.starts, self.ends)

    def _keep_outermost(self, first: Bools, starts: Ints, ends: Ints, closed: Ints) -> Bools:
        """Set the ranges, and mark those that go on from the one before."""
        outer = starts >= prepended(0, np.maximum.accumulate(ends))[:-1]
        self.starts, self.ends = starts[outer], ends[outer]
        self.nested = cover(starts[~outer], ends[~outer], len(first))
        self.inside = cover(self.starts, self.ends, len(first))
        self._numbers = running_count(mark(self.starts, len(first))) * self.inside
        open_ends = np.where(closed[outer], -1, self.ends)
        goes_on = (self.starts == prepended(-1, open_ends)[:-1]) & ~first[self.starts]
        self.chains = running_count(~goes_on)
        return goes_on

    def _describe(self, analysis: Analysis, goes_on: Bools) -> None:
        words, starts, ends = analysis.words, self.starts, self.ends
        self.sizes = self.count(~analysis.tagged(*PUNCTUATION))
        self.are_clauses = self.count(analysis.tagged(*FINITE_VERBS)) > 0
        is_small = analysis.tagged("DT", "IN", "TO", "CC") | ~words.are_alphabetic
        lower = (words.orths == analysis.lowers) & ~is_small
        has_lower_case = analysis.count_in_sentences(lower)[analysis.sentence_numbers[starts]] > 0
        self.are_names = (self.count(lower) == 0) & has_lower_case

        stops, opens_sentence = analysis.spelled(*ENDS_SPEECH), analysis.sentence_starts[starts]
        leads = opens_sentence | prepended(False, analysis.spelled(",", ":"))[starts]
        is_set_off = leads & (stops[ends - 1] | stops[ends - 2])
        is_long = self.are_clauses | (self.sizes >= _SHORTEST_SPEECH)
        is_utterance = is_set_off & (opens_sentence | ~self.are_names)
        self.are_speech = is_utterance | (is_long & ~self.are_names) | goes_on
