"""Attributions as users read them, and their form as a span group.

In `doc.spans["attributions"]`, each record is a span labelled with its kind, followed by its
parts, labelled `source`, `cue`, `content` and `speaker`.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..encoder.stored import ATTRIBUTIONS, store_ranges, stored
from ..encoder.words import Words
from .records import Range, Record
from .sources import KINDS

_LABELS = (*KINDS, "source", "cue", "speaker", "content")


class Attribution(NamedTuple):
    """Someone's speech or private state.

    Attributes:
        source: Whose it is, with any appositive.
        cue: The words that report it.
        content: What was said or thought, in one piece or several.
        kind: "speech" or "private_state".
        speaker: The bare full name behind the source, which may stand earlier in the Doc.
    """

    source: Span | None
    cue: Span | None
    content: list[Span]
    kind: str
    speaker: Span | None


def store_records(words: Words, records: Sequence[Record]) -> None:
    """Write a batch's records, which are sorted by their first word."""
    rows: list[int] = []
    for record in records:
        parts = [record.source, record.cue, record.speaker, *record.content]
        rows += (*record.extent, record.kind)
        for number, part in enumerate(parts, len(KINDS)):  # In the order of `_LABELS`.
            if part:
                rows += (*part, min(number, len(_LABELS) - 1))
    starts, ends, numbers = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    store_ranges(words, ATTRIBUTIONS, starts, ends, _LABELS, numbers)


def read_attributions(doc: Doc) -> list[Attribution] | None:
    """Return a Doc's records, or None if the attributor has not run on it."""
    group = stored(doc, ATTRIBUTIONS)
    if group is None:
        return None
    found: list[tuple[str, dict[str, Span], list[Span]]] = []
    for span in group:
        label = span.label_
        if label in KINDS:
            found.append((label, {}, []))
        elif label == "content":
            found[-1][2].append(span)
        else:
            found[-1][1][label] = span
    return [
        Attribution(parts.get("source"), parts.get("cue"), content, kind, parts.get("speaker"))
        for kind, parts, content in found
    ]


def read_records(words: Words) -> list[Record]:
    """Return the stored attributions of a batch as ranges of words."""
    records = []
    for doc, offset in zip(words.docs, words.token_bounds.tolist()):

        def ranges(spans: Iterable[Span | None], offset: int = offset) -> list[Range]:
            edges = [(offset + span.start, offset + span.end) for span in spans if span]
            found = words.positions.searchsorted(np.reshape(edges, (-1, 2))).tolist()
            return [(start, end) for start, end in found if end > start]

        for each in read_attributions(doc) or ():
            cue, source = (next(iter(ranges([part])), None) for part in (each.cue, each.source))
            if content := ranges(each.content):
                records.append(Record(cue, KINDS.index(each.kind), source, content))
    return records


class SourceRow(NamedTuple):
    """One source of a document, with all that is attributed to it."""

    name: str
    attributions: list[Attribution]

    @property
    def content(self) -> list[str]:
        """The text of each attribution's content."""
        return [" ".join(piece.text for piece in each.content) for each in self.attributions]


def source_table(doc: Doc) -> list[SourceRow] | None:
    """Group a Doc's attributions by speaker, or else by the words of the source; most first."""
    attributions = read_attributions(doc)
    if attributions is None:
        return None
    rows: dict[str, SourceRow] = {}
    for each in attributions:
        if named := each.speaker or each.source:
            name = " ".join(named.text.split()).rstrip(",")
            rows.setdefault(name.casefold(), SourceRow(name, [])).attributions.append(each)
    return sorted(rows.values(), key=lambda row: -len(row.attributions))
