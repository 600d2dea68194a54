"""A text with the user's fields, or the reason why it cannot be annotated."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

MOST_CHARACTERS = 10_000_000
UNDECODED = re.compile("[\x00\ud800-\udfff]")

# spaCy's tokenizer takes quadratic time on a long run with no space.
_LONGEST_WORD = 10_000
_ENDLESS_WORD = re.compile(rf"(?<!\S)\S{{{_LONGEST_WORD + 1}}}")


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
    if UNDECODED.search(text):
        return undecoded(origin, [text])
    if len(text) > _LONGEST_WORD and _ENDLESS_WORD.search(text):
        return Problem(origin, f"has over {_LONGEST_WORD:,} characters with no space; cut them out")
    return Record(origin, fields, name)


def undecoded(origin: str, texts: Iterable[str]) -> Problem:
    """Say what is wrong with texts in which `UNDECODED` was found."""
    if any("\0" in text for text in texts):
        return Problem(
            origin, "holds a NUL; remove it, or if this is UTF-16, set --encoding utf-16"
        )
    return Problem(
        origin,
        "is not valid text in this encoding; save it as UTF-8, or set one: --encoding cp1252",
    )
