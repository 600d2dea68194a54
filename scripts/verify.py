"""Check the archives. `spacy project assets` exits with 0 even when a download fails."""

import sys
from pathlib import Path

import srsly
import typer

from spacy_colloc.training.archives import archive_digest


def main(archives: Path, digests: Path) -> None:
    for name, expected in srsly.read_json(digests).items():
        try:
            found = archive_digest(archives, name)
        except ValueError as error:
            sys.exit(str(error))
        if found != expected:
            sys.exit(
                f"{archives / name}.zip does not hold the expected files ({found}, not {expected})."
                " Delete it, and run `spacy project assets` again."
            )
        print(f"{name}: verified")


if __name__ == "__main__":
    typer.run(main)
