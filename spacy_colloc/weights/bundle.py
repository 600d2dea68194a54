"""A folder of models that were trained together: the one in this package, or a workflow's."""

from pathlib import Path

from .format import State, dumps, loads

BUNDLED = Path(__file__).parent


def read_model(name: str, folder: str | Path | None = None) -> State:
    """Read the `encoder`, `lemmas`, `clauses`, `events` or `sources` model."""
    return loads(name, Path(folder or BUNDLED, f"{name}.model").read_bytes())


def write_model(name: str, state: State, folder: Path) -> None:
    """Write a model for `read_model`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.model").write_bytes(dumps(name, state))
