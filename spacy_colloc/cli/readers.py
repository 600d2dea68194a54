"""Records from text files, JSONL, CSV, folders and standard input, one at a time."""

import io
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from .csv_reader import read_csv
from .records import (
    MOST_CHARACTERS,
    UNDECODED,
    Problem,
    Record,
    UsageError,
    checked_record,
    undecoded,
)

STANDARD_INPUT = Path("-")
FORMATS = {".txt": "text", ".text": "text", ".md": "text", ".jsonl": "jsonl", ".ndjson": "jsonl"}
FORMATS |= {".json": "jsonl", ".csv": "csv", ".tsv": "csv"}

_MOST_LINE_CHARACTERS = 7 * MOST_CHARACTERS  # JSON may spell a character in six.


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
        elif UNDECODED.search(line):
            yield undecoded(origin, [line])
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


def _read_csv(file: TextIO, name: str, text_field: str) -> Iterator[Record | Problem]:
    return read_csv(_lines(file), name, text_field)
