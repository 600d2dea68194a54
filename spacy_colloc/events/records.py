"""Attribution records: gathering them from marked words, and marking words from gold records."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from spacy.symbols import AUX

from ..arrays import (
    Array,
    Bools,
    Ints,
    appended,
    bounds_of,
    following,
    latest,
    prepended,
    previous,
    running_count,
    sum_within,
    upcoming,
)
from ..encoder.words import GLUED
from ..syntax.tags import DASHES, PUNCTUATION
from .clues import Clues
from .sources import (
    CONTENT_OF_EARLIER,
    CONTENT_OF_LATER,
    LONE_CONTENT,
    SOURCE_OF_EARLIER,
    SOURCE_OF_LATER,
    Marking,
)

Range = tuple[int, int]

_NOBODY = -1
_LONGEST_DATELINE = 12
_LONGEST_PREDICATE = 200
_LONGEST_GAP = 2  # Unmarked words between two pieces of one content or source, which are closed.


@dataclass
class Record:
    """An attribution, as ranges of words."""

    cue: Range | None
    kind: int = 0
    source: Range | None = None
    content: list[Range] = field(default_factory=list)
    speaker: Range | None = None

    @property
    def extent(self) -> Range:
        """The range from its first word to its last."""
        parts = [part for part in (self.cue, self.source, *self.content) if part]
        return min(parts)[0], max(end for _, end in parts)


def _runs(owners: Ints, first: Bools, blocked: Bools) -> Iterable[tuple[int, int, int]]:
    """Yield (owner, start, end) for each run of one owner, closing short gaps."""
    bounds = bounds_of(first | (owners != previous(owners, first)))
    kept = owners[bounds[:-1]] != _NOBODY
    starts, ends = bounds[:-1][kept], bounds[1:][kept]
    joins = (owners[starts[1:]] == owners[starts[:-1]]) & (starts[1:] - ends[:-1] <= _LONGEST_GAP)
    if np.count_nonzero(joins):
        joins &= (sum_within(blocked, ends[:-1], starts[1:]) == 0) & ~first[starts[1:]]
        starts, ends = starts[prepended(True, ~joins)], ends[appended(~joins, True)]
    return zip(owners[starts].tolist(), starts.tolist(), ends.tolist(), strict=True)


def gather(clues: Clues, marking: Marking, strengths: Array) -> list[Record]:
    """Give each cue its source and content, in the order of the text."""
    analysis, (cues, parts, kinds) = clues.analysis, marking
    if not np.count_nonzero(parts) and not len(clues.quotations.starts):
        return []
    first = analysis.words.paragraph_starts
    opens = cues & ~previous(cues, analysis.sentence_starts)
    numbers = running_count(opens) * cues - 1  # Each cue word's record, or _NOBODY.
    records = [
        Record((start, end), kinds.item(start + strengths[start:end].argmax()))
        for _, start, end in _runs(numbers, first, cues)
    ]
    paragraphs = appended(running_count(first), -1)
    earlier, later = (
        np.where(paragraphs[near] == paragraphs[:-1], appended(numbers, _NOBODY)[near], _NOBODY)
        for near in (latest(cues), upcoming(cues))
    )
    owners = np.where((parts == SOURCE_OF_EARLIER) | (parts == CONTENT_OF_EARLIER), earlier, later)
    sources = np.where((parts == SOURCE_OF_EARLIER) | (parts == SOURCE_OF_LATER), owners, _NOBODY)
    content = np.where((parts == CONTENT_OF_EARLIER) | (parts == CONTENT_OF_LATER), owners, _NOBODY)
    _clear_datelines(clues, sources)
    _end_relative_clauses(clues, opens, content)
    _own_quotations(clues, records, content, parts >= CONTENT_OF_EARLIER, cues | (sources >= 0))

    worded = prepended(0, running_count(~analysis.tagged(*PUNCTUATION))).tolist()
    for owner, start, end in _runs(content, first, cues | (sources >= 0)):
        if worded[end] > worded[start]:
            records[owner].content.append((start, end))
    for owner, start, end in _runs(sources, analysis.sentence_starts, cues | (content >= 0)):
        old = records[owner].source or (start, start)
        if worded[end] - worded[start] > worded[old[1]] - worded[old[0]]:
            records[owner].source = start, end
    _share_sources(clues, records)
    return sorted((record for record in records if record.content), key=lambda each: each.extent)


def _clear_datelines(clues: Clues, sources: Ints) -> None:
    """Keep an opening such as "LONDON, May 3 (Wire) -" out of the source that follows it."""
    analysis, words = clues.analysis, clues.analysis.words
    dashes = analysis.spelled(*DASHES) & (words.spacing != GLUED)
    for dash in (dashes & following(sources >= 0, analysis.sentence_starts)).nonzero()[0].tolist():
        start = clues.links["first"].item(dash)
        is_short = 0 < dash - start <= _LONGEST_DATELINE
        if is_short and (words.text(dash - 1) == ")" or words.text(start)[1:].isupper()):
            sources[start : dash + 1] = _NOBODY


def _end_relative_clauses(clues: Clues, opens: Bools, content: Ints) -> None:
    """In "The man who said it was safe has left", keep the main clause out of the content."""
    analysis, links = clues.analysis, clues.links
    follows_relative = previous(analysis.tagged("WP", "WDT"), analysis.sentence_starts)
    places = np.arange(len(opens))
    within_subject = (links["subject"] >= 0) & (links["subject"] < places - 1)
    cues = (opens & follows_relative & within_subject & (places < links["main_verb"])).nonzero()[0]
    if len(cues):
        leads_verb = (analysis.universal_tags == AUX) | analysis.tagged(",", "RB")
        predicates = latest(~leads_verb)[links["main_verb"][cues] - 1] + 1
        for owner, start, last in zip(opens.cumsum()[cues] - 1, predicates, links["last"][cues]):
            rest = content[start : min(last + 1, start + _LONGEST_PREDICATE)]
            rest[rest == owner] = _NOBODY


def _own_quotations(
    clues: Clues, records: list[Record], content: Ints, is_content: Bools, frames: Bools
) -> None:
    """Give each quotation of speech whole to one record, over however many paragraphs it runs."""
    analysis, quotations = clues.analysis, clues.quotations
    starts, ends = quotations.starts, quotations.ends
    if not len(starts):
        return
    is_marked = 2 * quotations.count(is_content) > ends - starts
    stands_alone = quotations.are_speech & analysis.sentence_starts[starts]
    chosen = (is_marked | stands_alone) & (quotations.count(frames) == 0)
    chains: dict[int, list[Range]] = {}
    for chain, start, end in np.array([quotations.chains, starts, ends]).T[chosen].tolist():
        chains.setdefault(chain, []).append((start, end))
    last_quoted = (_NOBODY, _NOBODY)  # The owner and the end of the last such quotation.
    for pieces in chains.values():
        start, end = pieces[0][0], pieces[-1][1]
        votes = Counter(content[start:end].tolist())
        del votes[_NOBODY]
        owner = (
            max(votes, key=votes.__getitem__)
            if votes
            else _lead_in(clues, content, start, last_quoted)
        )
        if owner == _NOBODY:
            owner = len(records)
            records.append(Record(None))
        for piece in pieces:
            content[slice(*piece)] = owner
        last_quoted = owner, end


def _lead_in(clues: Clues, content: Ints, start: int, last_quoted: tuple[int, int]) -> int:
    """Find the owner of a quotation with no cue: whoever was speaking in the sentence before."""
    analysis = clues.analysis
    if analysis.words.doc_starts[start]:
        return _NOBODY
    before = analysis.sentence_bounds[analysis.sentence_numbers[start - 1]]
    owner, end = last_quoted
    # A new paragraph after a closed quotation is a new turn in a dialogue, unless the last
    # paragraph ended with its reporting clause, as news does.
    if end == start and analysis.words.paragraph_starts[start]:
        return _NOBODY
    return owner if end > before else int(content[before:start].max())


def _share_sources(clues: Clues, records: Sequence[Record]) -> None:
    """Give "adding" or "and said" the source of the cue before it in the sentence."""
    analysis = clues.analysis
    shares = analysis.tagged("VBG") | previous(analysis.tagged("CC"), analysis.sentence_starts)
    for earlier, record in zip(records, records[1:]):
        if record.cue and earlier.cue and not record.source and shares[record.cue[0]]:
            start = clues.links["first"][record.cue[0]]
            record.source = earlier.source if earlier.cue[0] >= start else None


def mark_words(records: Iterable[Record], first: Bools) -> tuple[Array, Array]:
    """Return the cues and parts of a `Marking` that stands for the records."""
    cues, parts = np.zeros((2, len(first)), dtype=np.int64)
    paragraphs = first.cumsum()
    for record in sorted(records, key=lambda each: each.extent, reverse=True):
        cue = record.cue[0] if record.cue else None
        for start, end in record.content:
            apart = True if cue is None else paragraphs[start:end] != paragraphs[cue]
            side = CONTENT_OF_LATER if cue is not None and cue >= start else CONTENT_OF_EARLIER
            parts[start:end] = np.where(apart, LONE_CONTENT, side)
        if record.source and cue is not None:
            is_later = cue >= record.source[0]
            parts[slice(*record.source)] = SOURCE_OF_LATER if is_later else SOURCE_OF_EARLIER
        if record.cue:
            cues[slice(*record.cue)] = 1
    return cues, parts * (1 - cues)
