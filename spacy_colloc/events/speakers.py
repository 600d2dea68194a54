"""Linking a source such as "she", "Venn" or "the mayor" to a full name, or to nothing."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from ..arrays import cover, following, previous
from ..syntax.analysis import Analysis
from ..syntax.tags import NOUNS, PROPER_NOUNS
from .records import Range, Record

_PRONOUNS = dict.fromkeys(["he", "him", "his"], "male") | dict.fromkeys(["she", "her"], "female")
_HONORIFICS = dict.fromkeys(["mr", "sir", "lord", "king", "prince", "pope", "spokesman"], "male")
_HONORIFICS |= dict.fromkeys("mrs ms miss dame lady queen princess spokeswoman".split(), "female")
_TITLES = {
    *_HONORIFICS,
    *"""
        adm admiral ambassador archbishop attorney bishop candidate capt captain ceo chair
        chairman chairwoman chancellor chief coach col colonel commissioner congressman
        congresswoman councillor councilman democrat detective director doctor dr executive gen
        general gov governor inspector judge justice leader lt manager mayor minister mp officer
        premier president prof professor rep representative republican rev secretary sen senator
        sergeant sgt sheriff speaker spokesperson treasurer
    """.split(),
}
_BODIES = set(
    """
        agency airlines association bank board center centre church city club co college
        commission committee company congress corp corporation council court daily department
        foundation fund group holdings hospital house inc industries institute international
        journal ltd ministry motors news office party plc police post press school senate
        service society state states street times union university
    """.split()
)
_LEGAL_FORMS = {"inc", "corp", "co", "ltd", "plc"}
_NAME_SUFFIXES = {"jr", "sr", "ii", "iii"}
_PARTICLES = ("de", "van", "von", "bin", "al", "da", "der", "la", "&")
_NOT_DESCRIPTIONS = {"another", "a", "an", "one", "other", "some", "his", "her", "their", "its"}
_LONGEST_NAME = 12
_PRONOUN_REACH = 4  # Sentences.
_LEAST_SURNAMES = 2  # A first name must be seen with so many, or else often.


@dataclass
class Entity:
    """Someone or something with a name. `name` is the fullest form met so far."""

    name: Range
    words: list[str]
    is_person: bool
    gender: str = ""


@dataclass
class Mention:
    """A run of proper nouns, less its titles."""

    start: int
    end: int
    words: list[str]
    titles: list[str]
    roles: list[str] = field(default_factory=list)
    entity: Entity | None = None


class _Text:
    """The few facts about each word that linking reads, as lists."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.words = analysis, analysis.words
        first = analysis.sentence_starts
        proper = analysis.tagged(*PROPER_NOUNS)
        joiners = analysis.tagged("HYPH") | analysis.spelled(*_PARTICLES)
        named = proper | (joiners & previous(proper, first) & following(proper, first))
        starts = (named & ~previous(named, first)).nonzero()[0]
        ends = (named & ~following(named, first)).nonzero()[0] + 1
        short = ends - starts <= _LONGEST_NAME
        self.name_starts, self.name_ends = starts[short].tolist(), ends[short].tolist()
        self.is_proper = proper.tolist()
        self.is_noun = analysis.tagged(*NOUNS).tolist()
        self.is_modifier = analysis.tagged("DT", "JJ", "JJS", "PRP$", "POS", "HYPH", "CD").tolist()
        self.sentences = analysis.sentence_numbers.tolist()
        self._lowers = analysis.lowers.tolist()
        self._strings: dict[int, str] = {}

    def word(self, index: int) -> str:
        """Return a word in lower case, less the full stop of an abbreviation."""
        key = self._lowers[index]
        if key not in self._strings:
            self._strings[key] = self.words.string(key).rstrip(".")
        return self._strings[key]

    def head(self, start: int, end: int) -> int | None:
        """Find the last noun of the noun phrase that opens a range."""
        head = None
        for index in range(start, min(end, start + _LONGEST_NAME)):
            if self.is_noun[index]:
                head = index
            elif (
                head is not None
                and not self.is_modifier[index]
                and self.word(index) not in _PARTICLES
            ):
                break
        return head

    def mentions(self, low: int, high: int) -> Iterator[Mention]:
        """List the names of one Doc, with the titles and descriptions that stand beside them."""
        own = slice(bisect_left(self.name_starts, low), bisect_left(self.name_starts, high))
        for start, end in zip(self.name_starts[own], self.name_ends[own], strict=True):
            words = list(map(self.word, range(start, end)))
            titled = [place for place, word in enumerate(words) if word in _TITLES]
            cut = titled[-1] + 1 if titled and words[-1] not in _BODIES else 0
            if cut == len(words):
                continue
            mention = Mention(start + cut, end, words[cut:], words[:cut])
            if len(words) > 1:
                mention.roles = self._roles(start, end, low, high) + words[cut - 1 : cut]
            yield mention

    def _roles(self, start: int, end: int, low: int, high: int) -> list[str]:
        roles = []
        if start > low and self.is_noun[start - 1]:
            roles.append(self.word(start - 1))
        after_comma = end + 1 < high and self.word(end) == ","
        if after_comma and (self.is_modifier[end + 1] or self.is_noun[end + 1]):
            head = self.head(end + 1, high)
            roles += [] if head is None else [self.word(head)]
        elif start - 2 >= low and self.word(start - 1) == "," and self.is_noun[start - 2]:
            roles += [self.word(start - 2)] * (not self.is_proper[start - 2])
        if after_comma and start - 2 >= low and self.word(start - 1) == ",":
            roles += [self.word(start - 2)] * (self.word(start - 2) in _TITLES)
        return roles


class _Linker:
    """Reads one Doc from left to right."""

    def __init__(self, text: _Text, genders: Mapping[str, str]) -> None:
        self.text, self.genders = text, genders
        self._by_part: dict[str, list[Entity]] = defaultdict(list)
        self._by_role: dict[str, list[Entity]] = defaultdict(list)
        self._by_name: dict[tuple[str, ...], Entity] = {}
        self._by_end: dict[int, Mention] = {}
        self._people: list[tuple[int, bool, Entity]] = []  # Sentence, is prominent, who.

    def meet(self, mention: Mention, is_prominent: bool, is_reported: bool) -> None:
        words = [word for word in mention.words if word not in _NAME_SUFFIXES] or mention.words
        gender = next((_HONORIFICS[t] for t in mention.titles if t in _HONORIFICS), "")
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
        is_candidate = entity.is_person or (is_prominent and entity.words[-1] not in _BODIES)
        if is_candidate and not is_reported:
            self._people.append((self.text.sentences[mention.start], is_prominent, entity))

    def _full(self, mention: Mention, words: list[str]) -> Entity:
        start = mention.start
        if words[-1] not in _BODIES:
            # What precedes a known first name, as in "Ohio Republican Ann Lee", describes it.
            skip = next((n for n, word in enumerate(words[:-1]) if word in self.genders), 0)
            start, words = start + skip, words[skip:]
        key = (words[0], words[-1]) if words[0] in self.genders else tuple(words)
        if key not in self._by_name:
            is_body = words[-1] in _BODIES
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
        if first in _PRONOUNS and end - start == 1:
            entity = self._behind_pronoun(_PRONOUNS[first], text.sentences[start])
        elif first == "who" and start > 0:
            mention = self._by_end.get(start - (text.word(start - 1) == ","))
            entity = mention.entity if mention else None
            entity = entity if entity and entity.is_person else None
        else:
            entity = self._behind_phrase(start, end)
        if entity and (entity.is_person or first in _PRONOUNS):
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
        if text.word(start) != "the" and text.word(head) not in _TITLES:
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
    text, words = _Text(analysis), analysis.words
    subjects = set(analysis.main_clauses.subjects.tolist())
    content = np.array([piece for record in records for piece in record.content], dtype=np.int64)
    starts, ends = content.reshape(-1, 2).T
    is_reported = cover(starts, ends, len(words))
    sourced = sorted((r for r in records if r.source), key=lambda each: each.source or (0, 0))
    docs = iter(words.doc_bounds.searchsorted([r.extent[0] for r in sourced], "right").tolist())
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


def learn_genders(analyses: Iterable[Analysis]) -> dict[str, str]:
    """Learn first names from the pronoun that follows a two-word name before any other name."""
    surnames: dict[str, set[str]] = defaultdict(set)
    counts: Counter[tuple[str, str]] = Counter()
    for analysis in analyses:
        text = _Text(analysis)
        pronouns = analysis.spelled(*_PRONOUNS).nonzero()[0].tolist()
        mentions = [each for each in text.mentions(0, len(analysis.words)) if len(each.words) > 1]
        for mention, limit in zip(mentions, [*(each.start for each in mentions[1:]), 0]):
            place = bisect_left(pronouns, mention.end)
            is_plain = len(mention.words) == 2 and _BODIES.isdisjoint(mention.words)
            is_near = place < len(pronouns) and pronouns[place] < min(limit, mention.end + 30)
            is_place = not mention.titles and text.word(mention.start - 1) in (
                "the",
                "in",
                "of",
                "at",
            )
            if is_plain and is_near and not is_place:
                surnames[mention.words[0]].add(mention.words[1])
                counts[mention.words[0], _PRONOUNS[text.word(pronouns[place])]] += 1
    genders = {}
    for name, own in surnames.items():
        male, female = counts[name, "male"], counts[name, "female"]
        is_attested = len(own) >= _LEAST_SURNAMES or male + female >= 10
        if is_attested and len(name) > 2 and max(male, female) >= 3 * min(male, female):
            genders[name] = "male" if male > female else "female"
    return genders
