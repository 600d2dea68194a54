"""A user's labelled sentences, from CSV or JSONL."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from .readers import FORMATS, Layout, list_files, read_records
from .records import Problem, UsageError, find_field

_MOST_SHOWN = 10


class Labelled(NamedTuple):
    """A text, its class, and its file and line."""

    text: str
    label: str
    origin: str


def read_labelled(
    path: Path, text_field: str = "text", label_field: str = "label"
) -> list[Labelled]:
    """Read every row, or raise an error that lists the lines to mend."""
    if not path.is_dir() and FORMATS.get(path.suffix.lower()) not in ("csv", "jsonl"):
        raise UsageError(f"{path} must be a .csv, .tsv or .jsonl file with a text and a label.")
    rows, problems = [], []
    for record in read_records(list_files([path]), Layout(text_field=text_field)):
        if isinstance(record, Problem):
            problems.append(
                record._replace(reason=record.reason.replace("--text-field", "text_field"))
            )
            continue
        name = find_field(record.fields, label_field)
        label = record.fields[name] if name else None
        if name is None:
            reason = f"has no field {label_field!r}, only {list(record.fields)}; set label_field"
            problems.append(Problem(record.origin, reason))
        elif not isinstance(label, str | int) or not str(label).strip() or not record.text.strip():
            problems.append(
                Problem(record.origin, "needs a text and one label; fill in or drop it")
            )
        else:
            rows.append(Labelled(record.text, str(label).strip(), record.origin))
    problems = problems or _class_problems(rows)
    if problems or len({row.label for row in rows}) < 2:
        lines = [*map(str, problems[:_MOST_SHOWN])] or [f"{path}: needs at least two classes"]
        more = [f"... and {len(problems) - _MOST_SHOWN} more"] * (len(problems) > _MOST_SHOWN)
        raise UsageError("\n".join(lines + more))
    return rows


def _class_problems(rows: list[Labelled]) -> list[Problem]:
    counts = Counter(row.label for row in rows)
    spellings: dict[str, list[str]] = defaultdict(list)
    for label, _ in counts.most_common():
        spellings[label.casefold()].append(label)
    problems = []
    for _, label, origin in rows:
        usual = spellings[label.casefold()][0]
        if label != usual:
            problems.append(
                Problem(
                    origin, f"the class {label!r} is spelled {usual!r} elsewhere; use one spelling"
                )
            )
        elif counts[label] == 1:
            problems.append(
                Problem(
                    origin, f"the class {label!r} has this single example; add more, or drop it"
                )
            )
    return problems
