"""spaCy components for base noun phrases, reported speech and private states.

spaCy imports this package for every pipeline, so each name is loaded on first use.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "CollocationVectorizer": "collocations.vectorizer",
    "diagnose": "collocations.diagnostics",
    "install": "components.extensions",
    "keyphrases": "components.keyphrases",
    "normal_chunk": "components.keyphrases",
    "realign": "encoder.stored",
    "render": "cli.report",
    "to_frames": "cli.tables",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
