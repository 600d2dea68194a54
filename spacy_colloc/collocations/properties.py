"""Collocational properties: sets of constraints, divided into subproperties.

After Wiebe et al. 1998, section 3. A constraint is a pattern with one collocation word.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import attrgetter, or_
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Hashes, Ints
from ..syntax.tags import ADJECTIVES, ADVERBS, VERBS
from .matcher import Matcher
from .patterns import Pattern, PatternError
from .table import Table

_COPULAS = ["be", "seem", "appear", "become", "feel", "look", "sound", "remain", "stay", "get"]
_COPULAR = {"LEMMA": {"IN": [*_COPULAS, "grow", "prove", "turn"]}}
_MAIN_VERB = {"MAIN_VERB": True}
_ADVERBS = {"TAG": {"IN": ADVERBS}, "OP": "*"}
_ADJECTIVE = {"TAG": {"IN": ADJECTIVES}}
_VERB = {"TAG": {"IN": VERBS}}
_NON_FINITE_VERB = {"TAG": {"IN": ["VB", "VBG", "VBN"]}}
_UP_TO_COMPLEMENT = [
    *(_MAIN_VERB, _ADVERBS, {"NP": True, "OP": "?"}, {"LOWER": "to", "OP": "?"}, _ADVERBS)
]
_TARGET, _NEIGHBOUR = {"TARGET": True}, {"WORD": "LOWER"}
_OTHER = {"TARGET": False}

# For each property, its subproperties and their constraints. The paper leaves out its two verb
# patterns, so those are our reconstruction: they mirror the adjective patterns.
PROPERTIES: dict[str, dict[str, dict[str, list[Any]]]] = {
    "sp": {
        "sp_adjective": {
            "baseAdjPat": [_MAIN_VERB | _COPULAR, _ADVERBS, _ADJECTIVE],
            "complexAdjPat": [*_UP_TO_COMPLEMENT, _VERB | _COPULAR, _ADVERBS, _ADJECTIVE],
        },
        "sp_verb": {
            "baseVerbPat": [_MAIN_VERB],
            "complexVerbPat": [*_UP_TO_COMPLEMENT, _NON_FINITE_VERB],
        },
    },
    "co": {"co_adjective": {"adjective": [_ADJECTIVE]}, "co_verb": {"verb": [_VERB]}},
    "adjacent": {
        "left2": {"left2": [_NEIGHBOUR | _OTHER, _OTHER, _TARGET]},
        "left1": {"left1": [_NEIGHBOUR | _OTHER, _TARGET]},
        "right1": {"right1": [_TARGET, _NEIGHBOUR | _OTHER]},
        "right2": {"right2": [_TARGET, _OTHER, _NEIGHBOUR | _OTHER]},
    },
}


class Occurrences(NamedTuple):
    """Potential collocation words: for each, its place in the table, and what and where it is."""

    places: Ints
    units: Ints
    subproperties: Ints
    words: Hashes

    def where(self, chosen: Any) -> "Occurrences":
        """Keep those that a mask or an index picks."""
        return Occurrences(*(column[chosen] for column in self))


class Property:
    """Named subproperties, each a list of patterns.

    Args:
        source: "sp", "co", "adjacent", a dict from subproperty to patterns, or a list of those.
        subproperties: None keeps the source's division. "single" makes one subproperty, "each"
            one for each constraint, and a dict lists the constraints of each subproperty.
    """

    def __init__(self, source: Any, subproperties: Any = None) -> None:
        groups: dict[str, dict[str, Any]] = {}
        for part in _parts(source):
            for name, constraints in _read_groups(part).items():
                if groups.setdefault(name, constraints) is not constraints:
                    raise PatternError(f"Two subproperties are named {name!r}. Rename one.")
        patterns = {
            name: Pattern(written, name)
            for constraints in groups.values()
            for name, written in constraints.items()
        }
        if not patterns or len(patterns) < sum(map(len, groups.values())):
            raise PatternError("A property needs at least one pattern, each with its own name.")
        division = _divide(groups, list(patterns), subproperties)
        self.names = list(division)
        self._searches: dict[tuple[int, str], list[Pattern]] = {}  # By subproperty and column.
        for number, names in enumerate(division.values()):
            for pattern in sorted(map(patterns.__getitem__, names), key=attrgetter("word_column")):
                self._searches.setdefault((number, pattern.word_column), []).append(pattern)
        self.keys = {key for own in self._searches.values() for each in own for key in each.keys}

    def find(self, table: Table) -> Occurrences:
        """List the words that satisfy a constraint, once for each subproperty and column."""
        matcher, found = Matcher(table), []
        for (number, column), patterns in self._searches.items():
            places = reduce(or_, map(matcher.matches, patterns)).nonzero()[0]
            numbers = np.full(len(places), number)
            found.append((places, table.units[places], numbers, table.columns[column][places]))
        return Occurrences(*map(np.concatenate, zip(*found, strict=True)))


def _parts(source: Any) -> Sequence[Any]:
    return source if isinstance(source, list | tuple) else [source]


def _read_groups(part: Any) -> dict[str, dict[str, Any]]:
    if isinstance(part, str) and part.lower() in PROPERTIES:
        return PROPERTIES[part.lower()]
    if not isinstance(part, Mapping) or not all(isinstance(v, list | tuple) for v in part.values()):
        raise PatternError(
            f"A property is {', '.join(map(repr, PROPERTIES))} or a dict from names to patterns, "
            f'such as {{"noun": [[{{"POS": "NOUN"}}]]}}, or a list of those. Got {part!r}.'
        )
    groups = {}
    for name, written in part.items():
        patterns = written if written and isinstance(written[0], list | tuple) else [written]
        names = [name] if len(patterns) == 1 else [f"{name}.{n}" for n in range(len(patterns))]
        groups[name] = dict(zip(names, patterns, strict=True))
    return groups


def _divide(groups: Mapping[str, Any], constraints: list[str], how: Any) -> dict[str, list[str]]:
    if how is None:
        return {name: list(members) for name, members in groups.items()}
    if how == "single":
        return {"all": constraints}
    if how == "each":
        return {name: [name] for name in constraints}
    if isinstance(how, Mapping) and how:
        lists = {name: list(_parts(members)) for name, members in how.items()}
        if all(members and set(members) <= set(constraints) for members in lists.values()):
            return lists
    raise PatternError(
        'subproperties must be None, "single", "each", or a dict from names to lists of '
        f"constraints. The constraints are {', '.join(constraints)}. Got {how!r}."
    )
