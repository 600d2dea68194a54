"""Annotated Docs as pandas tables."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from spacy.tokens import Doc

from .formats import by_sentence
from .results import results_of

if TYPE_CHECKING:
    from pandas import DataFrame

_COLUMNS = [
    ["doc", "sentence", "start", "end", "text", "event_class", "probability", "cue"],
    ["doc", "sentence", "start", "end", "text"],
    ["doc", "start", "end", "kind", "speaker", "source", "cue", "content"],
]


class Frames(NamedTuple):
    """Three tables. `doc` and `sentence` count from 0, and offsets count characters."""

    sentences: "DataFrame"
    chunks: "DataFrame"
    attributions: "DataFrame"


def to_frames(docs: Doc | Iterable[Doc]) -> Frames:
    """Tabulate the sentences, chunks and attributions of annotated Docs."""
    from pandas import DataFrame

    tables: list[list[dict[str, Any]]] = [[], [], []]
    for number, doc in enumerate([docs] if isinstance(docs, Doc) else docs):
        if not isinstance(doc, Doc):
            raise ValueError(
                f"Expected Docs, and got {type(doc).__name__}. Pass `nlp.pipe(texts)`."
            )
        results = results_of(doc)
        for place, (sentence, chunks, _) in enumerate(by_sentence(results)):
            keys = {"doc": number, "sentence": place}
            tables[0].append(keys | sentence | {"cue": _text(sentence.get("cue"))})
            tables[1] += [keys | chunk for chunk in chunks]
        for each in results.get("attributions", ()):
            texts = {part: _text(each[part]) for part in ("source", "cue")}
            texts["content"] = " ".join(piece["text"] for piece in each["content"])
            edges = {"start": each["content"][0]["start"], "end": each["content"][-1]["end"]}
            tables[2].append({"doc": number} | each | texts | edges)
    return Frames(*(DataFrame(rows, columns=names) for rows, names in zip(tables, _COLUMNS)))


def _text(span: dict[str, Any] | None) -> str | None:
    return span["text"] if span else None
