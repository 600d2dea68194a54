"""Matching patterns against all words at once.

Matching works on sets of positions, one pass for each element, so its time is linear in the
text whatever the pattern. A word matches if the elements before it can end right before it, and
the elements after it can start right after it. A set is an integer with a bit for each word, so
a shift moves on by one word, and the carry of a sum moves on by any number.
"""

from collections.abc import Sequence
from functools import cache, reduce
from operator import and_
from typing import Literal

import numpy as np
from spacy.lang.en import English
from spacy.strings import get_string_id
from spacy.vocab import Vocab

from ..arrays import Bools, among, last_of
from ..syntax.tags import ADJECTIVES, NOUNS
from .patterns import FLAGS, POSITIONS, Condition, Element, Pattern
from .table import Table

Order = Literal["little", "big"]  # Of the bits: little reads forwards, and big backwards.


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
        self._steps: dict[tuple[Element, Order], int] = {}
        self._goes_on = {"little": ~last_of(table.first), "big": ~table.first}

    def matches(self, pattern: Pattern) -> Bools:
        """Mark the words that can be the pattern's collocation word."""
        elements, place = pattern.elements, pattern.word_place
        found = self._mask(elements[place])
        if before := elements[:place]:
            found = found & self._reach(before, "little")
        if after := elements[:place:-1]:
            found = found & self._reach(after, "big")
        return found

    def _reach(self, elements: Sequence[Element], order: Order) -> Bools:
        """Mark the words that the elements can lead up to."""
        count = len(self.table.first)
        size = (count + 7) // 8
        ready = (1 << 8 * size) - 1
        for element in elements:
            ready = self._advance(ready, element, order)
        packed = np.frombuffer(ready.to_bytes(size, order), dtype=np.uint8)
        return np.unpackbits(packed, count=count, bitorder=order).view(bool)

    def _advance(self, ready: int, element: Element, order: Order) -> int:
        if element.is_noun_phrase:
            past = ready
            for part in _NOUN_PHRASE if order == "little" else _NOUN_PHRASE[::-1]:
                past = self._advance(past, part, order)
            return past if element.least else past | ready
        steps = self._steps.get((element, order))
        if steps is None:
            packed = np.packbits(self._mask(element) & self._goes_on[order], bitorder=order)
            steps = self._steps[element, order] = int.from_bytes(packed.tobytes(), order)
        for _ in range(element.least):
            ready = (ready & steps) << 1
        if element.most is None:
            return ready | (((ready & steps) + steps) ^ steps)
        for _ in range(element.most - element.least):
            ready |= (ready & steps) << 1
        return ready

    def _mask(self, element: Element) -> Bools:
        for condition in element.conditions:
            if condition not in self._met:
                met = self._test(condition)
                self._met[condition] = ~met if condition.negated else met
        masks = [self._met[each] for each in element.conditions]
        mask = reduce(and_, masks) if masks else np.ones(len(self.table.first), dtype=bool)
        return ~mask if element.negated else mask

    def _test(self, condition: Condition) -> Bools:
        key, table = condition.key, self.table
        if key in POSITIONS:
            return getattr(table, POSITIONS[key])
        if key in FLAGS:
            types, places = np.unique(table.columns["ORTH"], return_inverse=True)
            vocab = _english_vocab()
            with vocab.memory_zone():
                flags = [getattr(vocab[table.string(t)], key.lower()) for t in types.tolist()]
            return np.array(flags, dtype=bool)[places]
        return among(table.columns[key], np.array(condition.values, dtype=np.uint64))


@cache
def _english_vocab() -> Vocab:
    return English().vocab
