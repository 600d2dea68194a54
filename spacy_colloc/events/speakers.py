"""Linking a source such as "she", "Venn" or "the mayor" to a full name, or to nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from ..arrays import cover
from ..syntax.analysis import Analysis
from .names import BODIES, HONORIFICS, PRONOUNS, TITLES, Entity, Mention, Text
from .records import Range, Record

_LEGAL_FORMS = {"inc", "corp", "co", "ltd", "plc"}
_NAME_SUFFIXES = {"jr", "sr", "ii", "iii"}
_NOT_DESCRIPTIONS = {"another", "a", "an", "one", "other", "some", "his", "her", "their", "its"}
_PRONOUN_REACH = 4  # Sentences.


class _Linker:
    """Reads one Doc from left to right."""

    def __init__(self, text: Text, genders: Mapping[str, str]) -> None:
        self.text, self.genders = text, genders
        self._by_part: dict[str, list[Entity]] = defaultdict(list)
        self._by_role: dict[str, list[Entity]] = defaultdict(list)
        self._by_name: dict[tuple[str, ...], Entity] = {}
        self._by_end: dict[int, Mention] = {}
        self._people: list[tuple[int, bool, Entity]] = []  # Sentence, is prominent, who.

    def meet(self, mention: Mention, is_prominent: bool, is_reported: bool) -> None:
        words = [word for word in mention.words if word not in _NAME_SUFFIXES] or mention.words
        gender = next((HONORIFICS[t] for t in mention.titles if t in HONORIFICS), "")
        entity = (
            self._short_for(words[0], gender) if len(words) == 1 else self._full(mention, words)
        )
        if entity is None and len(words) == 1 and not self._by_part.get(words[0]):
            is_person = bool(mention.titles) or words[0] in self.genders
            entity = Entity(
                (mention.start, mention.end), words, is_person, self.genders.get(words[0], "")
            )
        mention.entity, self._by_end[mention.end] = entity, mention
        if entity is None:
            return
        entity.gender = gender or entity.gender
        entity.is_person |= bool(mention.titles)
        for role in mention.roles:
            _add_once(self._by_role[role], entity)
        # The writer's next "he" is seldom someone whom a speaker named.
        is_candidate = entity.is_person or (is_prominent and entity.words[-1] not in BODIES)
        if is_candidate and not is_reported:
            self._people.append((self.text.sentences[mention.start], is_prominent, entity))

    def _full(self, mention: Mention, words: list[str]) -> Entity:
        start = mention.start
        if words[-1] not in BODIES:
            # What precedes a known first name, as in "Ohio Republican Ann Lee", describes it.
            skip = next((n for n, word in enumerate(words[:-1]) if word in self.genders), 0)
            start, words = start + skip, words[skip:]
        key = (words[0], words[-1]) if words[0] in self.genders else tuple(words)
        if key not in self._by_name:
            is_body = words[-1] in BODIES
            gender = "" if is_body else self.genders.get(words[0], "")
            entity = self._by_name[key] = Entity((start, mention.end), words, bool(gender), gender)
            for part in [words[0]] if is_body else [words[-1], *words[:1] * bool(gender)]:
                _add_once(self._by_part[part], entity)
            if is_body:
                role = "company" if words[-1] in _LEGAL_FORMS | {"holdings"} else words[-1]
                _add_once(self._by_role[role], entity)
        return self._by_name[key]

    def _short_for(self, word: str, gender: str) -> Entity | None:
        fitting = [each for each in self._by_part.get(word, ()) if _agree(each.gender, gender)]
        people = [each for each in fitting if each.is_person]
        return _only(people or fitting)

    def link(self, source: Range) -> Range | None:
        """Return the full name behind a source, all of whose names have been met."""
        text, (start, end) = self.text, source
        first = text.word(start)
        if first in PRONOUNS and end - start == 1:
            entity = self._behind_pronoun(PRONOUNS[first], text.sentences[start])
        elif first == "who" and start > 0:
            mention = self._by_end.get(start - (text.word(start - 1) == ","))
            entity = mention.entity if mention else None
            entity = entity if entity and entity.is_person else None
        else:
            entity = self._behind_phrase(start, end)
        if entity and (entity.is_person or first in PRONOUNS):
            self._people.append((text.sentences[start], True, entity))
        return entity.name if entity else None

    def _behind_phrase(self, start: int, end: int) -> Entity | None:
        text = self.text
        head = text.head(start, end)
        if head is None:
            return None
        after = text.word(head + 1) if head + 1 < end else ""
        if after == "and" or text.word(start) == "both":
            return None
        if head + 1 in self._by_end:
            return self._by_end[head + 1].entity
        if after == "," and (name := text.head(head + 2, end)) and name + 1 in self._by_end:
            return self._by_end[name + 1].entity if text.is_proper[head + 2] else None
        if text.word(start) != "the" and text.word(head) not in TITLES:
            return None
        if any(text.word(index) in _NOT_DESCRIPTIONS for index in range(start, head)):
            return None
        return _only(self._by_role.get(text.word(head), []))

    def _behind_pronoun(self, gender: str, sentence: int) -> Entity | None:
        """Take the last speaker or subject who fits, unless someone else who fits came since."""
        recent = [
            (is_prominent, entity)
            for number, is_prominent, entity in self._people[-20:]
            if sentence - number <= _PRONOUN_REACH and _agree(entity.gender, gender)
        ]
        last = max((n for n, (is_prominent, _) in enumerate(recent) if is_prominent), default=0)
        entity = _only(list({id(each): each for _, each in recent[last:]}.values()))
        if entity and not entity.is_person and not 2 <= len(entity.words) <= 3:
            return None
        if entity:
            entity.gender, entity.is_person = gender, True
        return entity


def _agree(gender: str, other: str) -> bool:
    return not gender or not other or gender == other


def _only(entities: Sequence[Entity]) -> Entity | None:
    return entities[0] if len(entities) == 1 else None


def _add_once(entities: list[Entity], entity: Entity) -> None:
    # A few are enough to know that the word is ambiguous.
    if len(entities) < 8 and not any(each is entity for each in entities):
        entities.append(entity)


def link_speakers(
    analysis: Analysis, records: Sequence[Record], genders: Mapping[str, str]
) -> None:
    """Set the `speaker` of each record whose source leads to a name."""
    sourced = sorted((r for r in records if r.source), key=lambda each: each.source or (0, 0))
    if not sourced:
        return
    text, words = Text(analysis), analysis.words
    subjects = set(analysis.main_clauses.subjects.tolist())
    content = np.array([piece for record in records for piece in record.content], dtype=np.int64)
    starts, ends = content.reshape(-1, 2).T
    is_reported = cover(starts, ends, len(words))
    docs = iter(words.doc_bounds.searchsorted([r.content[0][0] for r in sourced], "right").tolist())
    for number, own in groupby(sourced, lambda _: next(docs)):
        linker = _Linker(text, genders)
        mentions = text.mentions(*words.doc_bounds[number - 1 : number + 1].tolist())
        mention = next(mentions, None)
        for record in own:
            assert record.source is not None
            while mention and mention.start < record.source[1]:
                is_subject = not subjects.isdisjoint(range(mention.start, mention.end))
                linker.meet(mention, is_subject, is_reported[mention.start])
                mention = next(mentions, None)
            record.speaker = linker.link(record.source)
