"""Writing the figures that the steps measure."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import srsly


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Make a Markdown table. Floats get two decimals; pass strings for any other form."""

    def line(cells: Sequence[object]) -> str:
        texts = (f"{c:.2f}" if isinstance(c, float) else "" if c is None else str(c) for c in cells)
        return "| " + " | ".join(text.replace("|", "\\|") for text in texts) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def publish(folder: Path, name: str, sections: Iterable[str], figures: dict | None = None) -> None:
    """Print a report, and write it as NAME.md with its figures as NAME.json."""
    folder.mkdir(parents=True, exist_ok=True)
    report = "\n\n".join(sections) + "\n"
    (folder / f"{name}.md").write_text(report, encoding="utf-8")
    if figures is not None:
        srsly.write_json(folder / f"{name}.json", figures)
    print(report)
