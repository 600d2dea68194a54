"""Copy the exported models into the package, if they all belong to one encoder."""

import shutil
import sys
from pathlib import Path

import typer

from spacy_colloc.weights.bundle import read_model

UPPER_MODELS = ("clauses", "events", "sources")
MOST_BYTES = 15_000_000


def main(weights: Path, package: Path) -> None:
    digest = read_model("encoder", weights)["digest"]
    for name in UPPER_MODELS:
        if read_model(name, weights)["trained_on"] != digest:
            sys.exit(f"The {name} model was trained on another encoder. Train it again.")
    files = [weights / f"{name}.model" for name in ("encoder", "lemmas", *UPPER_MODELS)]
    size = sum(file.stat().st_size for file in files)
    if size > MOST_BYTES:
        sys.exit(f"The models take {size:,} bytes, over the limit of {MOST_BYTES:,}.")
    package.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, package)
    print(f"Bundled {size:,} bytes in {package}")


if __name__ == "__main__":
    typer.run(main)
