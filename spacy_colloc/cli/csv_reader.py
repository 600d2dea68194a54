"""Records from CSV as people save it: with any common separator, and a title above the header."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from .records import (
    MOST_CHARACTERS,
    UNDECODED,
    Problem,
    Record,
    checked_record,
    find_field,
    undecoded,
)

_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE_HEADER = 30


def _find_header(lines: Sequence[str], text_field: str) -> tuple[int, str] | None:
    """Find the line and the separator that give the text's column. Titles may stand above it."""
    found = [
        (len(cells) == 1, number, -len(cells), _SEPARATORS.index(separator))
        for number, line in enumerate(lines)
        for separator in _SEPARATORS
        for cells in csv.reader(
            [line[:100_000].strip("\r\n")], delimiter=separator, skipinitialspace=True
        )
        if text_field.casefold() in (cell.strip().casefold() for cell in cells)
    ]
    return (min(found)[1], _SEPARATORS[min(found)[3]]) if found else None


def read_csv(lines: Iterator[str], name: str, text_field: str) -> Iterator[Record | Problem]:
    """Read the rows below the header that names `text_field`."""
    csv.field_size_limit(2 * MOST_CHARACTERS)
    top = list(islice(lines, _MOST_LINES_ABOVE_HEADER))
    found = _find_header(top, text_field)
    if found is None:
        if any(map(UNDECODED.search, top)):
            yield undecoded(name, top)
        elif first := next((line.strip() for line in top if line.strip()), None):
            reason = f"no column is named {text_field!r}; the first line is {first[:200]!r}"
            yield Problem(f"{name}:1", f"{reason}; add a header, or set --text-field")
        return
    skipped, separator = found
    padded = f"{separator} " in top[skipped]
    rows = csv.reader(
        chain(top[skipped:], lines), delimiter=separator, strict=True, skipinitialspace=padded
    )
    header: list[str] = []
    while True:
        origin = f"{name}:{skipped + rows.line_num + 1}"
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            last = skipped + rows.line_num
            yield Problem(
                origin, f"is not CSV up to line {last} ({error}); check its quotation marks"
            )
            continue
        if not header:
            header = [cell.strip() for cell in cells]
            if len(set(filter(None, header))) < len(list(filter(None, header))):
                yield Problem(origin, f"two columns have the same name in {header}; rename one")
                return
        elif any(map(str.strip, cells)) and [cell.strip() for cell in cells] != header:
            yield _record(origin, header, cells, text_field)


def _record(origin: str, header: list[str], cells: list[str], text_field: str) -> Record | Problem:
    if any(cells[len(header) :]) or find_field(header[: len(cells)], text_field) is None:
        reason = f"has {len(cells)} cells, and the header has {len(header)}"
        return Problem(
            origin, f"{reason}; put quotation marks around a cell that holds a separator"
        )
    if any(map(UNDECODED.search, cells)):
        return undecoded(origin, cells)
    pairs = enumerate(zip(header, chain(cells, [""] * len(header))), 1)
    fields = {name or f"column {n}": cell for n, (name, cell) in pairs if name or cell}
    return checked_record(origin, fields, text_field)
