"""Records from text files, JSONL, CSV, folders and standard input, one at a time."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

STANDARD_INPUT = Path("-")
FORMATS = {".txt": "text", ".text": "text", ".md": "text", ".jsonl": "jsonl", ".ndjson": "jsonl"}
FORMATS |= {".json": "jsonl", ".csv": "csv", ".tsv": "csv"}
MOST_CHARACTERS = 10_000_000

_MOST_LINE_CHARACTERS = 7 * MOST_CHARACTERS  # JSON may spell a character in six.
# spaCy's tokenizer takes quadratic time on a long run with no space.
_LONGEST_WORD = 10_000
_ENDLESS_WORD = re.compile(rf"(?<!\S)\S{{{_LONGEST_WORD + 1}}}")
_UNDECODED = re.compile("[\x00\ud800-\udfff]")
_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE_HEADER = 30


class UsageError(ValueError):
    """The run cannot go on as it was asked for."""


class Record(NamedTuple):
    """A text, where it comes from, and all the user's fields, of which `text_field` holds it."""

    origin: str
    fields: dict[str, Any]
    text_field: str

    @property
    def text(self) -> str:
        return self.fields[self.text_field]

    @property
    def other_fields(self) -> dict[str, Any]:
        return {name: value for name, value in self.fields.items() if name != self.text_field}


class Problem(NamedTuple):
    """A record that cannot be used, and why."""

    origin: str
    reason: str

    def __str__(self) -> str:
        return f"{self.origin}: {self.reason}"


class Layout(NamedTuple):
    """How the input is laid out. A format of None follows each file's suffix."""

    format: str | None = None
    text_field: str = "text"
    encoding: str = "utf-8-sig"


def list_files(inputs: Iterable[Path], suffixes: Iterable[str] = FORMATS) -> list[Path]:
    """Expand each folder to the files under it that have a known suffix and are not hidden."""
    files, known = [], sorted(suffixes)
    for path in inputs:
        if path.is_dir() and path != STANDARD_INPUT:
            found = [
                file
                for file in sorted(path.rglob("*"))
                if file.suffix.lower() in known and file.is_file()
                if not any(part.startswith(".") for part in file.relative_to(path).parts)
            ]
            if not found:
                raise UsageError(f"{path} holds no file that ends in {', '.join(known)}.")
            files += found
        elif path == STANDARD_INPUT or path.exists():
            files.append(path)
        else:
            raise UsageError(f"{path} does not exist. Give a file, a folder, or - for stdin.")
    return files


def read_records(files: Iterable[Path], layout: Layout) -> Iterator[Record | Problem]:
    """Read every file. Line ends are kept, so offsets count the text as it was given."""
    readers = {"text": _read_text, "jsonl": _read_jsonl, "csv": _read_csv}
    for path in files:
        name = "<stdin>" if path == STANDARD_INPUT else str(path)
        read = readers[layout.format or FORMATS.get(path.suffix.lower(), "text")]
        try:
            binary = sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb")
            with io.TextIOWrapper(binary, layout.encoding, "surrogateescape", "") as file:
                yield from read(file, name, layout.text_field)
        except OSError as error:
            yield Problem(name, f"cannot be read: {error.strerror}")
        except UnicodeError as error:
            yield Problem(name, f"is not {layout.encoding} ({error}); set --encoding")


def find_field(names: Iterable[Any], wanted: str) -> str | None:
    """Find a field by its exact name, or else whatever its case and padding."""
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    return wanted if wanted in alike else alike[0] if len(alike) == 1 else None


def checked_record(origin: str, fields: dict[str, Any], text_field: str) -> Record | Problem:
    """Make a record, or say why its text cannot be annotated."""
    name = find_field(fields, text_field)
    if name is None:
        return Problem(
            origin, f"has no field {text_field!r}, only {list(fields)}; set --text-field"
        )
    text = fields[name]
    if not isinstance(text, str):
        return Problem(origin, f"its field {name!r} must be a string, and is {str(text)[:40]}")
    if len(text) > MOST_CHARACTERS:
        return Problem(origin, f"has over {MOST_CHARACTERS:,} characters; split it into parts")
    if _UNDECODED.search(text):
        return _undecoded(origin, [text])
    if len(text) > _LONGEST_WORD and _ENDLESS_WORD.search(text):
        return Problem(origin, f"has over {_LONGEST_WORD:,} characters with no space; cut them out")
    return Record(origin, fields, name)


def _undecoded(origin: str, texts: Iterable[str]) -> Problem:
    if any("\0" in text for text in texts):
        return Problem(
            origin, "holds a NUL; remove it, or if this is UTF-16, set --encoding utf-16"
        )
    return Problem(
        origin,
        "is not valid text in this encoding; save it as UTF-8, or set one: --encoding cp1252",
    )


def _read_text(file: TextIO, name: str, text_field: str) -> Iterator[Record | Problem]:
    yield checked_record(name, {"id": name, "text": file.read(MOST_CHARACTERS + 1)}, "text")


def _lines(file: TextIO) -> Iterator[str]:
    """Yield lines. Of one that is too long to hold, only the start is kept."""
    while line := file.readline(_MOST_LINE_CHARACTERS):
        rest = line
        while len(rest) == _MOST_LINE_CHARACTERS and rest[-1] not in "\r\n":
            rest = file.readline(_MOST_LINE_CHARACTERS)
        yield line


def _read_jsonl(file: TextIO, name: str, text_field: str) -> Iterator[Record | Problem]:
    for number, line in enumerate(_lines(file), 1):
        origin, line = f"{name}:{number}", line.lstrip("\ufeff")  # Joined files keep their BOMs.
        if len(line) >= _MOST_LINE_CHARACTERS - 1:
            yield Problem(origin, f"has over {MOST_CHARACTERS:,} characters; split it into parts")
        elif _UNDECODED.search(line):
            yield _undecoded(origin, [line])
        elif number == 1 and line.strip() == "[":
            yield Problem(
                origin, "opens a JSON array; put one object on each line, as `jq -c .[]` does"
            )
            return
        elif line.strip():
            try:
                fields = json.loads(line)
            except (ValueError, RecursionError) as error:
                yield Problem(origin, f"is not JSON ({error}); put one object on each line")
                continue
            if isinstance(fields, dict):
                yield checked_record(origin, fields, text_field)
            else:
                yield Problem(origin, "is not a JSON object; put one object on each line")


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


def _read_csv(file: TextIO, name: str, text_field: str) -> Iterator[Record | Problem]:
    csv.field_size_limit(2 * MOST_CHARACTERS)
    lines = _lines(file)
    top = list(islice(lines, _MOST_LINES_ABOVE_HEADER))
    found = _find_header(top, text_field)
    if found is None:
        if any(map(_UNDECODED.search, top)):
            yield _undecoded(name, top)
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
            yield _csv_record(origin, header, cells, text_field)


def _csv_record(
    origin: str, header: list[str], cells: list[str], text_field: str
) -> Record | Problem:
    if any(cells[len(header) :]) or find_field(header[: len(cells)], text_field) is None:
        reason = f"has {len(cells)} cells, and the header has {len(header)}"
        return Problem(
            origin, f"{reason}; put quotation marks around a cell that holds a separator"
        )
    if any(map(_UNDECODED.search, cells)):
        return _undecoded(origin, cells)
    pairs = enumerate(zip(header, chain(cells, [""] * len(header))), 1)
    fields = {name or f"column {n}": cell for n, (name, cell) in pairs if name or cell}
    return checked_record(origin, fields, text_field)
