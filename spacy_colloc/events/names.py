"""The names in a text, with their titles and descriptions, and the gender of first names."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..arrays import following, previous
from ..syntax.analysis import Analysis
from ..syntax.tags import NOUNS, PROPER_NOUNS
from .records import Range

PRONOUNS = dict.fromkeys(["he", "him", "his"], "male") | dict.fromkeys(["she", "her"], "female")
HONORIFICS = dict.fromkeys(["mr", "sir", "lord", "king", "prince", "pope", "spokesman"], "male")
HONORIFICS |= dict.fromkeys("mrs ms miss dame lady queen princess spokeswoman".split(), "female")
TITLES = {
    *HONORIFICS,
    *"""
        adm admiral ambassador archbishop attorney bishop candidate capt captain ceo chair
        chairman chairwoman chancellor chief coach col colonel commissioner congressman
        congresswoman councillor councilman democrat detective director doctor dr executive gen
        general gov governor inspector judge justice leader lt manager mayor minister mp officer
        premier president prof professor rep representative republican rev secretary sen senator
        sergeant sgt sheriff speaker spokesperson treasurer
    """.split(),
}
BODIES = set(
    """
        agency airlines association bank board center centre church city club co college
        commission committee company congress corp corporation council court daily department
        foundation fund group holdings hospital house inc industries institute international
        journal ltd ministry motors news office party plc police post press school senate
        service society state states street times union university
    """.split()
)
_PARTICLES = ("de", "van", "von", "bin", "al", "da", "der", "la", "&")
_LONGEST_NAME = 12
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


class Text:
    """The few facts about each word that linking reads, as lists."""

    def __init__(self, analysis: Analysis) -> None:
        self.words = analysis.words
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
        self._lowers = analysis.lowers
        self._strings: dict[int, str] = {}

    def word(self, index: int) -> str:
        """Return a word in lower case, less the full stop of an abbreviation."""
        key = self._lowers.item(index)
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
            titled = [place for place, word in enumerate(words) if word in TITLES]
            cut = titled[-1] + 1 if titled and words[-1] not in BODIES else 0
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
            roles += [self.word(start - 2)] * (self.word(start - 2) in TITLES)
        return roles


def learn_genders(analyses: Iterable[Analysis]) -> dict[str, str]:
    """Learn first names from the pronoun that follows a two-word name before any other name."""
    surnames: dict[str, set[str]] = defaultdict(set)
    counts: Counter[tuple[str, str]] = Counter()
    for analysis in analyses:
        text = Text(analysis)
        pronouns = analysis.spelled(*PRONOUNS).nonzero()[0].tolist()
        mentions = [each for each in text.mentions(0, len(analysis.words)) if len(each.words) > 1]
        for mention, limit in zip(mentions, [*(each.start for each in mentions[1:]), 0]):
            place = bisect_left(pronouns, mention.end)
            is_plain = len(mention.words) == 2 and BODIES.isdisjoint(mention.words)
            is_near = place < len(pronouns) and pronouns[place] < min(limit, mention.end + 30)
            is_place = not mention.titles and text.word(mention.start - 1) in (
                "the",
                "in",
                "of",
                "at",
            )
            if is_plain and is_near and not is_place:
                surnames[mention.words[0]].add(mention.words[1])
                counts[mention.words[0], PRONOUNS[text.word(pronouns[place])]] += 1
    genders = {}
    for name, own in surnames.items():
        male, female = counts[name, "male"], counts[name, "female"]
        is_attested = len(own) >= _LEAST_SURNAMES or male + female >= 10
        if is_attested and len(name) > 2 and max(male, female) >= 3 * min(male, female):
            genders[name] = "male" if male > female else "female"
    return genders
