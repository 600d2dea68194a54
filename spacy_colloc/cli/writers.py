"""Writing results so that a stopped run leaves no file that looks whole."""

import csv
import json
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from .readers import STANDARD_INPUT
from .records import UsageError

SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".conll": "conll"}
SUFFIXES |= {".spacy": "docbin", ".txt": "text"}
SENTENCE_COLUMNS = [
    "start",
    "end",
    "sentence",
    "event_class",
    "probability",
    "cue",
    "chunks",
    "sources",
]
UNFINISHED = ".partial"

_OTHER_FIELDS = "other_fields"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_DOCBIN_TOKENS = 2_000_000  # A DocBin is built in memory, so a larger output takes several.


def check_output(output: Path | None, inputs: Sequence[Path]) -> None:
    """Refuse, before any work, an output that cannot be written or that is one of the inputs."""
    if output is None:
        return
    if output.is_dir() or not output.parent.is_dir():
        raise UsageError(f"--output must name a file in a folder that exists, and is {output}.")
    if output.is_file():
        for path in inputs:
            status = os.fstat(0) if path == STANDARD_INPUT else path.stat()
            if os.path.samestat(status, output.stat()):
                raise UsageError(f"{output} is also an input. Choose another --output.")


@contextmanager
def finished_file(path: Path) -> Iterator[Path]:
    """Give a hidden file to write, which takes the path's place only if the block ends well."""
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        yield path
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}{UNFINISHED}")
    try:
        partial.touch()
        if path.exists():
            shutil.copymode(path, partial)
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def text_output(path: Path | None) -> Iterator[TextIO]:
    """Open a `finished_file`, or else standard output, as UTF-8."""
    settings: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    if path is None:
        sys.stdout.reconfigure(**settings)  # type: ignore[union-attr]
        yield sys.stdout
        sys.stdout.flush()
    else:
        with finished_file(path) as partial, partial.open("w", **settings) as file:
            yield file


def write(format: str, results: Iterable[Any], path: Path | None) -> None:
    """Write what `formats.RENDERERS` made."""
    if format == "docbin":
        assert path is not None
        _write_docbins(results, path)
        return
    with text_output(path) as file:
        if format == "csv":
            _write_csv(results, file)
        else:
            file.writelines(results)


def _cell(value: Any) -> Any:
    """Keep a spreadsheet from reading text as a formula."""
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
    is_formula = isinstance(text, str) and _FORMULA.match(text) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def _write_csv(results: Iterable[tuple[dict[str, Any], list[list[Any]]]], file: TextIO) -> None:
    """The first record's fields get columns. Any others go into one more, as JSON."""
    # Quoting all text also keeps it whole where a spreadsheet splits at semicolons.
    writer, names = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC), None
    for number, (fields, rows) in enumerate(results, 1):
        if names is None:
            names = list(fields)
            ours = ["record", *SENTENCE_COLUMNS, _OTHER_FIELDS]
            writer.writerow(
                map(_cell, [*names, *(f"colloc_{n}" if n in names else n for n in ours)])
            )
        own = [_cell(fields.get(name)) for name in names]
        others = _cell({name: fields[name] for name in fields if name not in names} or None)
        rows = rows or [[None] * len(SENTENCE_COLUMNS)]
        writer.writerows([*own, number, *map(_cell, row), others] for row in rows)


def _write_docbins(results: Iterable[Any], path: Path) -> None:
    from spacy.tokens import DocBin

    remaining = iter(results)
    upcoming = next(remaining, None)
    with ExitStack() as files:
        for part in count(1):
            docs, size = DocBin(store_user_data=True), 0
            while upcoming is not None and size < _DOCBIN_TOKENS:
                docs.merge(upcoming)
                size, upcoming = size + len(upcoming.tokens[0]) + 20, next(remaining, None)
            name = path if part == 1 else path.with_stem(f"{path.stem}-{part}")
            docs.to_disk(files.enter_context(finished_file(name)))
            if part > 1:
                print(f"The output goes on in {name}.", file=sys.stderr)
            if upcoming is None:
                return
