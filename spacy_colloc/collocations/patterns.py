"""Patterns in the notation of spaCy's Matcher, matched against all words at once.

Matching works on sets of positions, one pass for each element, so its time is linear in the
text whatever the pattern. A word matches if the elements before it can end right before it, and
the elements after it can start right after it.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from spacy.lang.en import English
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id
from spacy.vocab import Vocab

from ..arrays import Bools, last_of, latest, previous
from ..syntax.tags import ADJECTIVES, NOUNS
from .table import COLUMNS, Table

_POSITIONS = {"MAIN_VERB": "main_verbs", "TARGET": "targets", "IS_SENT_START": "first"}
_FLAGS = (
    *("IS_ALPHA", "IS_ASCII", "IS_BRACKET", "IS_CURRENCY", "IS_DIGIT", "IS_LOWER", "IS_PUNCT"),
    *("IS_QUOTE", "IS_STOP", "IS_TITLE", "IS_UPPER", "LIKE_EMAIL", "LIKE_NUM", "LIKE_URL"),
)
_KEYS = (*COLUMNS, "TEXT", *_POSITIONS, *_FLAGS, "NP", "WORD", "OP")
_REPEATS = {"1": (1, 1), "!": (1, 1), "?": (0, 1), "*": (0, None), "+": (1, None)}
_MOST_REPEATS = 50
_MOST_ELEMENTS = 100


class PatternError(ValueError):
    """A pattern is not valid. The message names the pattern and the element."""


class Condition(NamedTuple):
    """A column has one of some values, or a flag is set; or, if negated, the opposite."""

    key: str
    values: tuple[int, ...] = ()
    negated: bool = False


class Element(NamedTuple):
    """From `least` to `most` words that meet all conditions, or a noun phrase."""

    conditions: tuple[Condition, ...]
    least: int = 1
    most: int | None = 1
    negated: bool = False
    is_noun_phrase: bool = False


def _tagged(*tags: str) -> tuple[Condition, ...]:
    return (Condition("TAG", tuple(map(get_string_id, tags))),)


# The paper's NPapprox: any run of determiners and modifiers, and then a head.
_NOUN_PHRASE = (
    Element(_tagged(*NOUNS, *ADJECTIVES, "DT", "PDT", "PRP$", "POS", "CD", "$", "HYPH"), 0, None),
    Element(_tagged(*NOUNS, "PRP", "CD")),
)


class Matcher:
    """Matches patterns against one table, testing each condition once."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._met: dict[Condition, Bools] = {}

    def matches(self, pattern: "Pattern") -> Bools:
        """Mark the words that can be the pattern's collocation word."""
        elements, place = pattern.elements, pattern.word_place
        before = self._reach(elements[:place], 1)
        after = self._reach(elements[:place:-1], -1)
        return before & self._mask(elements[place]) & after

    def _reach(self, elements: Sequence[Element], direction: int) -> Bools:
        """Mark the words that the elements can lead up to, reading forwards or backwards."""
        first = self.table.first if direction == 1 else last_of(self.table.first)[::-1]
        ready = np.ones(len(first), dtype=bool)
        for element in elements:
            ready = self._advance(ready, element, first, direction)
        return ready[::direction]

    def _advance(self, ready: Bools, element: Element, first: Bools, direction: int) -> Bools:
        if element.is_noun_phrase:
            past = ready
            for part in _NOUN_PHRASE[::direction]:
                past = self._advance(past, part, first, direction)
            return past if element.least else past | ready
        mask = self._mask(element)[::direction]
        for _ in range(element.least):
            ready = previous(ready & mask, first)
        if element.most is None:
            return latest(ready) >= latest(~previous(mask, first))
        for _ in range(element.most - element.least):
            ready = ready | previous(ready & mask, first)
        return ready

    def _mask(self, element: Element) -> Bools:
        mask = np.ones(len(self.table.first), dtype=bool)
        for condition in element.conditions:
            if condition not in self._met:
                self._met[condition] = self._test(condition) != condition.negated
            mask &= self._met[condition]
        return ~mask if element.negated else mask

    def _test(self, condition: Condition) -> Bools:
        key, table = condition.key, self.table
        if key in _POSITIONS:
            return getattr(table, _POSITIONS[key])
        if key in _FLAGS:
            types, places = np.unique(table.columns["ORTH"], return_inverse=True)
            vocab = _english_vocab()
            with vocab.memory_zone():
                flags = [getattr(vocab[table.string(t)], key.lower()) for t in types.tolist()]
            return np.array(flags, dtype=bool)[places]
        return np.isin(table.columns[key], np.array(condition.values, dtype=np.uint64))


@cache
def _english_vocab() -> Vocab:
    return English().vocab


class Pattern:
    """A checked pattern: its elements, which one is the word, and which column names the word."""

    def __init__(self, source: Any, name: str) -> None:
        if isinstance(source, str | Mapping) or not isinstance(source, Sequence) or not source:
            raise PatternError(
                f"Pattern {name!r} must be a list of one or more dicts, such as "
                f'[{{"MAIN_VERB": True}}, {{"TAG": "JJ", "WORD": True}}], and is {source!r}.'
            )
        if len(source) > _MOST_ELEMENTS:
            raise PatternError(f"Pattern {name!r} has over {_MOST_ELEMENTS} elements. Shorten it.")
        self.elements: list[Element] = []
        word: tuple[int, str] | None = None
        for place, written in enumerate(source):
            try:
                element, column = _read_element(written)
                if column and word:
                    raise ValueError(f"element {word[0]} is the WORD already; keep one")
                if column or (not word and place == len(source) - 1):
                    if (element.least, element.most) != (1, 1) or element.is_noun_phrase:
                        raise ValueError(
                            "the collocation word must be exactly one token; "
                            'mark another element with "WORD": True'
                        )
                    word = place, column or "LEMMA"
            except ValueError as error:
                raise PatternError(
                    f"Pattern {name!r}, element {place} ({written!r}): {error}."
                ) from None
            self.elements.append(element)
        assert word is not None
        self.word_place, self.word_column = word

    def uses(self, key: str) -> bool:
        """Tell whether any element tests this key."""
        return any(each.key == key for element in self.elements for each in element.conditions)


def _read_element(written: Any) -> tuple[Element, str | None]:
    if not isinstance(written, Mapping):
        raise ValueError('it must be a dict, such as {"LEMMA": "be"}')
    settings = {str(key).upper(): value for key, value in written.items()}
    for key in settings:
        if key not in _KEYS:
            raise ValueError(f"{key!r} is unknown; use {', '.join(_KEYS)}")
    operator, column = settings.pop("OP", "1"), settings.pop("WORD", False)
    if column not in (True, False, *COLUMNS):
        raise ValueError(f"WORD must be True or one of {', '.join(COLUMNS)}")
    least, most = _read_operator(operator)
    is_noun_phrase = "NP" in settings
    if is_noun_phrase and (settings != {"NP": True} or operator not in ("1", "?")):
        raise ValueError('a noun phrase is {"NP": True}, with "OP": "?" if it is optional')
    conditions = [_read_condition(*item) for item in settings.items() if not is_noun_phrase]
    element = Element(sum(conditions, ()), least, most, operator == "!", is_noun_phrase)
    return element, "LEMMA" if column is True else column or None


def _read_operator(operator: Any) -> tuple[int, int | None]:
    if isinstance(operator, str) and operator in _REPEATS:
        return _REPEATS[operator]
    found = re.fullmatch(r"\{(\d{0,9})(,?)(\d{0,9})\}", str(operator))
    if not found or not (found[1] or found[3]):
        raise ValueError("OP must be !, ?, *, +, {n}, {n,m}, {n,} or {,m}")
    least = int(found[1] or 0)
    most = int(found[3]) if found[3] else None if found[2] else least
    if not least <= (least if most is None else most) <= _MOST_REPEATS:
        raise ValueError(f"OP needs n <= m <= {_MOST_REPEATS}; use * or + for any number")
    return least, most


def _read_condition(key: str, value: Any) -> tuple[Condition, ...]:
    if key in _POSITIONS or key in _FLAGS:
        if not isinstance(value, bool):
            raise ValueError(f"{key} must be True or False")
        return (Condition(key, negated=not value),)
    tests = {"IN": [value]} if isinstance(value, str) else value
    if not isinstance(tests, Mapping) or not tests or not tests.keys() <= {"IN", "NOT_IN"}:
        raise ValueError(
            f'{key} must be a string, {{"IN": [...]}} or {{"NOT_IN": [...]}} '
            "(REGEX and FUZZY are not supported, since they can take any time)"
        )
    conditions = []
    for test, strings in tests.items():
        if not isinstance(strings, list | tuple) or not all(isinstance(s, str) for s in strings):
            raise ValueError(f"{test} needs a list of strings")
        if key == "POS" and not POS_IDS.keys() >= set(strings):
            raise ValueError("POS takes universal tags such as NOUN; Penn tags go under TAG")
        hashes = tuple(map(get_string_id, strings))
        conditions.append(Condition("ORTH" if key == "TEXT" else key, hashes, test == "NOT_IN"))
    return tuple(conditions)
