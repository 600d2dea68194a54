"""Reading and checking patterns in the notation of spaCy's Matcher."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id

from .table import COLUMNS

POSITIONS = {"MAIN_VERB": "main_verbs", "TARGET": "targets", "IS_SENT_START": "first"}
FLAGS = (
    *("IS_ALPHA", "IS_ASCII", "IS_BRACKET", "IS_CURRENCY", "IS_DIGIT", "IS_LOWER", "IS_PUNCT"),
    *("IS_QUOTE", "IS_STOP", "IS_TITLE", "IS_UPPER", "LIKE_EMAIL", "LIKE_NUM", "LIKE_URL"),
)
_KEYS = (*COLUMNS, "TEXT", *POSITIONS, *FLAGS, "NP", "WORD", "OP")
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


class Pattern:
    """A checked pattern.

    Attributes:
        elements: What it matches, in order.
        word_place: Which element is the collocation word.
        word_column: Which column names the word.
        keys: All that it reads of a table.
    """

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
        tested = {each.key for element in self.elements for each in element.conditions}
        self.keys = {self.word_column, *tested}
        if any(element.is_noun_phrase for element in self.elements):
            self.keys.add("TAG")
        if tested.intersection(FLAGS):
            self.keys.add("ORTH")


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
    if key in POSITIONS or key in FLAGS:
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
