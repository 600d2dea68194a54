"""Classifiers of categorical data, as scikit-learn estimators. Each is imported on first use."""

from importlib import import_module
from typing import Any

_MODULES = {
    "C45": "trees",
    "DecomposableModel": "decomposable",
    "IB1IG": "memory",
    "IGTree": "igtree",
    "NaiveBayes": "bayes",
    "PEBLS": "pebls",
    "Ripper": "ripper",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
