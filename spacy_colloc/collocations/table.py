"""The words that patterns are matched against, as flat columns."""

from collections.abc import Callable, Set
from typing import NamedTuple

from ..arrays import Bools, Hashes, Ints, mark
from ..syntax.analysis import Analysis

# For each column, its array in `Analysis`.
COLUMNS = {
    "ORTH": "orths",
    "LOWER": "lowers",
    "TAG": "tags",
    "POS": "universal_tags",
    "LEMMA": "lemmas",
}
VERB_KEYS = {"MAIN_VERB", "TARGET"}
ALL_KEYS = {*COLUMNS, *VERB_KEYS}


class Table(NamedTuple):
    """The words of the units to classify, end to end. A unit is one sentence or several.

    Attributes:
        columns: The hashes of those `COLUMNS` that the patterns read.
        first: Marks the first word of each sentence and unit. No match crosses one.
        main_verbs: Marks the main verbs.
        targets: Marks the words that `TARGET` matches.
        units: The number of each word's unit.
        unit_count: The number of units, of which some may have no words.
        string: Gives the text behind a hash.
    """

    columns: dict[str, Hashes]
    first: Bools
    main_verbs: Bools
    targets: Bools
    units: Ints
    unit_count: int
    string: Callable[[int], str]


def sentence_table(analysis: Analysis, keys: Set[str]) -> Table:
    """Make each sentence a unit, with its main verb as the target, as far as `keys` need it."""
    words = analysis.words
    verbs = analysis.main_clauses.verbs if keys & VERB_KEYS else analysis.sentence_bounds[:0]
    main_verbs = mark(verbs[verbs >= 0], len(words))
    return Table(
        {key: getattr(analysis, name) for key, name in COLUMNS.items() if key in keys},
        analysis.sentence_starts,
        main_verbs,
        main_verbs,
        analysis.sentence_numbers,
        len(analysis.sentence_bounds) - 1,
        words.string,
    )
