"""Chunks in a normal form, for counting and for keyphrase work."""

from functools import cache

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..encoder.stored import CHUNKS, stored

_DROPPED_TAGS = {"DT", "PDT", "WDT", "PRP", "PRP$", "WP", "WP$", "EX", "``", "''", "_SP"}


@cache
def _pipeline() -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("basenp_chunker")
    return nlp


def normal_chunk(chunk: Span) -> str:
    """Drop determiners, pronouns and quotation marks, lower the case, and make the head singular.

    "The Old Dams" gives "old dam". A chunk that is only a pronoun gives "".
    """
    root = chunk.root
    parts: list[str] = []
    for token in chunk:
        is_dropped = token.tag_ in _DROPPED_TAGS or token.is_space or token.pos_ == "PRON"
        if is_dropped or (not parts and token.tag_ == "POS"):
            parts += [" "] * bool(parts and (token.is_space or token.whitespace_))
        else:
            form = token.lemma_ if token == root and token.tag_ == "NNS" else token.text
            parts += [form, token.whitespace_]
    return " ".join("".join(parts).lower().replace("’", "'").split())


def keyphrases(text: str | Doc) -> list[str]:
    """List the normal form of each chunk. This serves as a CountVectorizer's `analyzer`."""
    is_chunked = isinstance(text, Doc) and CHUNKS in text.spans
    doc = text if isinstance(text, Doc) and is_chunked else _pipeline()(str(text))
    return list(filter(None, map(normal_chunk, stored(doc, CHUNKS) or ())))
