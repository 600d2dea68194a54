"""Classifiers that a config names: finding their class, and saving them without pickle."""

import pkgutil
from typing import Any

import skops.io
from sklearn.base import ClassifierMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from ..weights.format import ModelFileError
from .base import CategoricalClassifier

_TRUSTED_PACKAGES = ("sklearn.", "spacy_colloc.learners.", "numpy.dtype")


def classifier_class(path: str) -> Any:
    """Find a class such as "sklearn.svm.LinearSVC". Nothing but a classifier is ever called."""
    try:
        found = pkgutil.resolve_name(path)
    except (AttributeError, ImportError, ValueError):
        found = None
    if not (isinstance(found, type) and issubclass(found, ClassifierMixin)):
        raise ValueError(
            f"{path!r} is not the import path of an installed scikit-learn classifier. Give one "
            'such as "sklearn.linear_model.LogisticRegression" or "spacy_colloc.learners.C45".'
        )
    return found


def for_categories(classifier: Any) -> Any:
    """Put a one-hot encoder before a classifier that would read categories as quantities."""
    if isinstance(classifier, CategoricalClassifier):
        return classifier
    takes_sparse = classifier.__sklearn_tags__().input_tags.sparse
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=takes_sparse)
    return make_pipeline(encoder, classifier)


def dumps(classifier: Any) -> bytes:
    """Serialize a fitted classifier with skops."""
    return skops.io.dumps(classifier)


def loads(data: bytes, kind: type) -> Any:
    """Read what `dumps` gave, trusting only scikit-learn's classes, ours and `kind`'s."""
    packages = (*_TRUSTED_PACKAGES, kind.__module__.partition(".")[0] + ".")
    types = skops.io.get_untrusted_types(data=data)
    refused = [name for name in types if not (name.startswith(packages) and _is_class(name))]
    if refused:
        raise ModelFileError(
            f"The saved classifier holds {', '.join(refused)}, which could run code, so it was not "
            "loaded. Train it again, with parameters that are plain values."
        )
    return skops.io.loads(data, trusted=types)


def _is_class(name: str) -> bool:
    return isinstance(pkgutil.resolve_name(name), type)
