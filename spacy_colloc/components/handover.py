"""Passing what one of our pipes worked out for a batch to the next, outside the Docs."""

from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from ..encoder.words import Words

# By each batch's first Doc. All our pipes cut a stream into the same batches.
_waiting: "WeakKeyDictionary[Doc, tuple[bytes, dict[Any, Any]]]" = WeakKeyDictionary()


def hand_over(words: Words) -> None:
    """Keep a batch's `shared` results, until a pipe takes them or its first Doc is gone."""
    _waiting[words.docs[0]] = words.fingerprint, words.shared


def take_over(words: Words) -> None:
    """Use what was handed over if the words are still the same, and release it in any case."""
    for doc in words.docs if _waiting else ():
        if doc in _waiting:
            fingerprint, shared = _waiting.pop(doc)
            if fingerprint == words.fingerprint:
                words.shared = shared
