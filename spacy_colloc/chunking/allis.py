"""ALLiS: a regular grammar over roles, refined by exceptions (Déjean 2000).

The first grammar gives each POS tag a role, says whether it keeps that role by default, and
whether it breaks a phrase. Refinement then adds the exceptions that mend more than they spoil:
first in a context, then for a word, then for a word in a context.
"""

import re
from typing import Any

import numpy as np

from ..arrays import Array, Bools, Hashes, Ints, Lookup, cover, previous, sum_within
from ..weights.format import State
from .brackets import Brackets, Phrases, brackets_of
from .tagged import TagChunker, Tagged, conjoin, numbered

OUTSIDE, NUCLEUS, ADJUNCT, LINKER = range(4)
_LETTERS = np.frombuffer(b"onak", dtype=np.uint8)
# Nuclei with their adjuncts, perhaps joined by linkers. A break stands between words as "|".
_PHRASE = re.compile(rb"[an][ank]*(?<!k)")
_MARKER_SHARE, _NUCLEUS_SHARE, _BREAK_SHARE = 0.05, 0.5, 0.66


class ALLiSChunker(TagChunker):
    """`least_gain` is how many more training errors an exception must mend than it makes."""

    def __init__(self, *, least_gain: int = 2, **settings: Any) -> None:
        super().__init__(**settings)
        self._least_gain = least_gain

    def learn(self, text: Tagged, phrases: Phrases) -> State:
        inside = cover(*phrases, len(text))
        tags, numbers = np.unique(text.tags, return_inverse=True)
        roles = _roles(numbers, phrases, inside)
        grammar: State = {"tags": tags, "roles": roles}
        conditions = _conditions(text, roles[numbers])
        everywhere, after_phrase = np.ones(len(text), dtype=bool), previous(inside, text.first)
        opens = brackets_of(phrases, len(text)).opens
        grammar["belongs"] = self._refine(conditions, inside, everywhere, 0.5)
        grammar["breaks"] = self._refine(conditions, opens, inside & after_phrase, _BREAK_SHARE)
        return grammar

    def _refine(
        self, conditions: list[Hashes], truth: Bools, relevant: Bools, default_share: float
    ) -> list[Hashes]:
        """List, for each kind of condition, those under which the answer so far is reversed."""
        answers, truth, exceptions = np.zeros(relevant.sum(), dtype=bool), truth[relevant], []
        for level, condition in enumerate(conditions):
            keys, places = np.unique(conjoin(0, condition[relevant], answers), return_inverse=True)
            wrong, total = np.bincount(places, answers != truth), np.bincount(places)
            if level:
                reverses = 2 * wrong - total >= self._least_gain
            else:
                reverses = wrong > default_share * total
            answers ^= reverses[places]
            exceptions.append(keys[reverses])
        return exceptions

    def predict(self, text: Tagged) -> Brackets:
        grammar = self.learned
        roles = Lookup(grammar["tags"], grammar["roles"])(text.tags)
        conditions = _conditions(text, roles)
        belongs, breaks = (_apply(conditions, grammar[name]) for name in ("belongs", "breaks"))
        # A word that an exception takes in, against its tag, stands where a nucleus could.
        letters = _LETTERS[np.where(belongs, np.where(roles == OUTSIDE, ADJUNCT, roles), OUTSIDE)]
        spaced = np.insert(letters, (breaks | text.first).nonzero()[0], ord("|"))
        words_before = np.append(0, (spaced != ord("|")).cumsum())
        edges = [match.span() for match in _PHRASE.finditer(spaced.tobytes())]
        starts, ends = words_before[np.array(edges, dtype=np.int64).reshape(-1, 2)].T
        return brackets_of(Phrases(starts, ends), len(text))


def _roles(tags: Ints, phrases: Phrases, inside: Bools) -> Array:
    """Give each tag its role, from how it occurs in the phrases."""
    count, (starts, ends) = tags.max() + 1, phrases
    uses = np.maximum(np.bincount(tags[inside], minlength=count), 1)
    alone = np.bincount(tags[starts[ends - starts == 1]], minlength=count)
    is_marker = alone / uses < _MARKER_SHARE
    only_others = sum_within(~is_marker[tags], starts, ends) == 1
    heads = cover(starts[only_others], ends[only_others], len(tags)) & ~is_marker[tags]
    is_nucleus = np.bincount(tags[heads], minlength=count) / uses > _NUCLEUS_SHARE / 2
    at_edges = np.bincount(np.append(tags[starts], tags[ends - 1]), minlength=count)
    occurs = np.bincount(tags[inside], minlength=count) > 0
    is_linker = occurs & (at_edges / uses < _MARKER_SHARE)
    return np.select([is_nucleus, is_linker, occurs], [NUCLEUS, LINKER, ADJUNCT], OUTSIDE)


def _conditions(text: Tagged, roles: Ints) -> list[Hashes]:
    """Hash what a rule can test, from the default by tag to the most specific."""
    tag, word = text.tags, text.words
    left, right = text.shifted(tag, -1), text.shifted(tag, 1)
    left_role, right_role = text.shifted(roles, -1), text.shifted(roles, 1)
    left_word, right_word = text.shifted(word, -1), text.shifted(word, 1)
    tests = [
        [tag],
        *([tag, right_role], [tag, left_role], [tag, right], [tag, left], [tag, left, right]),
        *([tag, left, right, text.shifted(tag, 2)], [tag, left, right, text.shifted(tag, -2)]),
        *([tag, word], [tag, left_word], [tag, right_word]),
        *([tag, word, left], [tag, word, right], [word, left_word], [word, right_word]),
    ]
    return [conjoin(0, *test) for test in tests]


def _apply(conditions: list[Hashes], exceptions: list[Hashes]) -> Bools:
    answers = np.zeros(len(conditions[0]), dtype=bool)
    for condition, keys in zip(conditions, exceptions, strict=True):
        answers ^= numbered(conjoin(0, condition, answers), keys) > 0
    return answers
