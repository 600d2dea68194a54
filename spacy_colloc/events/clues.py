"""What tells a sentence's class: collocations, quotation state, the main clause and context."""

from collections.abc import Callable, Collection
from functools import wraps

import numpy as np

from ..arrays import Array, Bools, Ints, appended, following, lengths_of, mark, previous
from ..collocations.features import FeatureSet, Settings
from ..collocations.properties import Occurrences
from ..collocations.table import sentence_table
from ..encoder.upper import Evidence
from ..lazy import Value, lazy
from ..syntax.analysis import Analysis
from ..syntax.tags import PROPER_NOUNS, PUNCTUATION
from .quotations import Quotations

INPUTS = ("collocations", "quotations", "context")
_QUOTATION_FLAGS = 17
_QUOTED_SHARE_BINS = [1e-9, 0.5, 1]  # None, under half, half or more, and all.


def _shared(compute: Callable[["Clues"], Value]) -> "lazy[Value]":
    """Make an attribute that a later pipe takes over, if its analysis is the same."""

    @wraps(compute)
    def get(clues: "Clues") -> Value:
        shared, key = clues.analysis.words.shared, (compute, clues.fingerprint)
        if key not in shared:
            shared[key] = compute(clues)
        return shared[key]

    return lazy(get)


class Clues:
    """The features of a batch: for each word, as a network reads them, or for each sentence."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.sentence_count = len(analysis.sentence_bounds) - 1

    @lazy
    def fingerprint(self) -> bytes:
        """The tags, sentences and main clauses."""
        analysis = self.analysis
        parts = [analysis.tag_numbers.astype(np.uint8), analysis.sentence_starts]
        return b"".join(map(np.ndarray.tobytes, [*parts, *analysis.main_clauses]))

    @_shared
    def quotations(self) -> Quotations:
        """The batch's quotations."""
        return Quotations(self.analysis)

    def occurrences(self, settings: Settings) -> Occurrences:
        """Find the potential collocation words."""
        return settings.compiled.find(sentence_table(self.analysis, settings.compiled.keys))

    @_shared
    def links(self) -> dict[str, Ints]:
        """The analysis's links, and each word's main verb and subject."""
        verbs, subjects = self.analysis.main_clauses
        numbers = self.analysis.sentence_numbers
        return self.analysis.links | {"main_verb": verbs[numbers], "subject": subjects[numbers]}

    def any_in_sentence(self, marked: Bools) -> Bools:
        """Say of each sentence whether it has a marked word."""
        return self.analysis.count_in_sentences(marked) > 0

    def at(self, marked: Bools, words: Ints) -> Bools:
        """Read a mask at words, of which -1 means none."""
        return appended(marked, False)[words]

    @lazy
    def quoted_share(self) -> Array:
        """The share of each sentence's words that stand in quotation marks."""
        analysis = self.analysis
        worded = ~analysis.tagged(*PUNCTUATION)
        quoted = analysis.count_in_sentences(worded & self.quotations.inside)
        return quoted / np.maximum(analysis.count_in_sentences(worded), 1)

    @lazy
    def according_to(self) -> Bools:
        """Marks the first word of "according to"."""
        spelled = self.analysis.spelled
        return spelled("according") & following(spelled("to"), self.analysis.sentence_starts)

    @_shared
    def clause_flags(self) -> Bools:
        """Rows that mark the main verb and its subject, and what stands before the verb."""
        places = np.arange(len(self.analysis.words))
        verbs, subjects = self.links["main_verb"], self.links["subject"]
        return np.array(
            [places == verbs, places == subjects, places < verbs, verbs < 0, self.according_to]
        )

    @_shared
    def quotation_flags(self) -> Bools:
        """Rows that describe each word's quotation, and its sentence's."""
        quotations, analysis = self.quotations, self.analysis
        if not len(quotations.starts):
            return np.zeros((_QUOTATION_FLAGS, len(analysis.words)), dtype=bool)
        speech = quotations.spread(quotations.are_speech)
        starts, lasts = analysis.sentence_bounds[:-1], analysis.sentence_bounds[1:] - 1
        openings = mark(quotations.starts, len(speech))
        of_quotation = [quotations.are_clauses, quotations.are_names, quotations.sizes <= 2]
        of_sentence = [
            *(self.quoted_share > share for share in (0, 0.3, 0.6, 0.999)),
            self.any_in_sentence(speech),
            self.any_in_sentence(quotations.inside & ~quotations.spread(quotations.are_names)),
            quotations.inside[starts],
            quotations.inside[starts] & ~openings[starts],
            quotations.inside[lasts],
            self.at(quotations.inside, analysis.main_clauses.verbs),
        ]
        of_word = [quotations.inside, quotations.nested, speech, openings]
        of_word += map(quotations.spread, of_quotation)
        return np.concatenate([of_word, self._spread(of_sentence)])

    def context_flags(self) -> Bools:
        """Describe each sentence's place, and the sentences on each side."""
        analysis = self.analysis
        starts, lasts = analysis.sentence_bounds[:-1], analysis.sentence_bounds[1:] - 1
        first = analysis.words.doc_starts[starts]
        opens_paragraph = analysis.words.paragraph_starts[starts]
        opens_with_quote = analysis.tagged("``")[starts]
        leads_in = analysis.spelled(":")[lasts]
        return self._spread(
            [
                *(first, opens_paragraph, following(opens_paragraph, first), leads_in),
                previous(leads_in, first),
                previous(analysis.tagged("''")[lasts], first),
                following(opens_with_quote, first),
            ]
        )

    def collocation_flags(self, collocations: FeatureSet) -> Bools:
        """Mark the collocation words of each class."""
        found, ranks = collocations.selected(self.occurrences(collocations.settings))
        flags = np.zeros((len(collocations.labels), len(self.analysis.words)), dtype=bool)
        flags[collocations.classes[ranks], found.places] = True
        return flags

    def evidence(self, collocations: FeatureSet, inputs: Collection[str]) -> Evidence:
        """Return what the categorizer's network reads."""
        rows = [self.clause_flags]
        rows += [self.quotation_flags] if "quotations" in inputs else []
        rows += [self.context_flags()] if "context" in inputs else []
        rows += [self.collocation_flags(collocations)] if "collocations" in inputs else []
        first = self.analysis.sentence_starts
        return Evidence(self.analysis.encoded, np.concatenate(rows), first, self.links)

    def other_features(self) -> dict[str, Array]:
        """Give the seven sentence features that stand beside the collocations in the study.

        Wiebe et al. name only the first. The others are our reconstruction.
        """
        analysis = self.analysis
        verbs, subjects = analysis.main_clauses
        first = analysis.sentence_starts
        starts = analysis.sentence_bounds[:-1]
        beside = [
            following(analysis.spelled("that"), first),
            previous(analysis.spelled(","), first) | following(analysis.spelled(","), first),
            following(analysis.spelled(":"), first),
        ]
        forms = [["VBD"], ["VBZ", "VBP"], ["VBN"], ["VB", "VBG"]]
        tenses = [self.at(analysis.tagged(*tags), verbs) for tags in forms]
        quotes_words = self.quotation_state() > 0  # A title in quotation marks does not count.
        return {
            "starts_paragraph": analysis.words.paragraph_starts[starts],
            "quoted_share": np.digitize(self.quoted_share * quotes_words, _QUOTED_SHARE_BINS),
            "according_to": self.any_in_sentence(self.according_to),
            "proper_noun_subject": self.at(analysis.tagged(*PROPER_NOUNS), subjects),
            "pronoun_subject": self.at(analysis.tagged("PRP"), subjects),
            "tense": np.select(tenses, [1, 2, 3, 4]),
            "beside_main_verb": np.select([self.at(mask, verbs) for mask in beside], [1, 2, 3]),
        }

    def quotation_state(self) -> Array:
        """Say whether a sentence quotes nothing, a phrase or a clause, or is all quotation."""
        quotations = self.quotations
        kinds = [~quotations.are_names, quotations.are_speech]
        has_kind = [self.any_in_sentence(quotations.spread(kind)) for kind in kinds]
        return np.select([self.quoted_share == 1, has_kind[1], has_kind[0]], [3, 2, 1])

    def _spread(self, of_sentence: list[Bools]) -> Bools:
        return np.array(of_sentence).repeat(lengths_of(self.analysis.sentence_bounds), axis=1)
