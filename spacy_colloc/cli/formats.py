"""One record in each output format. These run in the worker processes."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

from spacy.tokens import Doc, DocBin

from .records import Record
from .results import Results, results_of

RESULTS_FIELD = "colloc"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_COLOURS = {"direct_speech": 34, "mixed_speech": 36, "other_speech": 32, "private_state": 35}
_COLOURS |= {"borderline": 33, "other": 0}


def name_of(attribution: Results) -> str | None:
    """Return an attribution's speaker, or else the words of its source."""
    source = attribution["source"]
    return attribution["speaker"] or (source and " ".join(source["text"].split()).rstrip(","))


def by_sentence(results: Results) -> Iterator[tuple[Results, list[Results], list[Results]]]:
    """Pair each sentence with its chunks, and with the attributions whose content it holds."""
    chunks = results.get("chunks", [])
    chunk_starts = [chunk["start"] for chunk in chunks]
    ends = [sentence["end"] for sentence in results["sentences"]]
    attributions: list[dict[int, Results]] = [{} for _ in ends]
    for number, attribution in enumerate(results.get("attributions", ())):
        for piece in attribution["content"]:
            low, high = bisect_left(ends, piece["start"] + 1), bisect_left(ends, piece["end"])
            for own in attributions[low : high + 1]:
                own[number] = attribution
    for sentence, own in zip(results["sentences"], attributions, strict=True):
        low, high = (bisect_left(chunk_starts, sentence[edge]) for edge in ("start", "end"))
        yield sentence, chunks[low:high], list(own.values())


def as_json(value: Any) -> str:
    """Write JSON on one line, leaving text readable."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), check_circular=False)


def _jsonl(record: Record, doc: Doc) -> str:
    return as_json(record.fields | {RESULTS_FIELD: results_of(doc, record.text)}) + "\n"


def _rows(record: Record, doc: Doc) -> tuple[dict[str, Any], list[list[Any]]]:
    """Give the user's fields, and `writers.SENTENCE_COLUMNS` for each sentence."""
    rows = [
        [
            *map(sentence.get, ["start", "end", "text", "event_class", "probability"]),
            (sentence.get("cue") or {}).get("text"),
            " | ".join(chunk["text"] for chunk in chunks),
            " | ".join(dict.fromkeys(filter(None, map(name_of, attributions)))),
        ]
        for sentence, chunks, attributions in by_sentence(results_of(doc, record.text))
    ]
    return record.other_fields, rows


def _conll(record: Record, doc: Doc) -> str:
    tokens = [(token.idx, token.text, token.tag_) for token in doc if not token.is_space]
    offsets = [offset for offset, _, _ in tokens]
    lines = [f"# fields = {json.dumps(record.other_fields)}"]
    for sentence, chunks, _ in by_sentence(results_of(doc, record.text)):
        low, high = (bisect_left(offsets, sentence[edge]) for edge in ("start", "end"))
        labels = ["O"] * (high - low)
        for chunk in chunks:
            start, end = (bisect_left(offsets, chunk[edge]) - low for edge in ("start", "end"))
            labels[start:end] = ["B-NP"] + ["I-NP"] * (end - start - 1)
        lines += [f"# event_class = {sentence['event_class']}"] if "event_class" in sentence else []
        lines += [
            f"{w}\t{tag or '_'}\t{label}" for (_, w, tag), label in zip(tokens[low:high], labels)
        ]
        lines.append("")
    return "\n".join(lines) + "\n"


def _docbin(record: Record, doc: Doc) -> SimpleNamespace:
    """Give what `DocBin.merge` reads. A DocBin itself would be packed and unpacked for each Doc."""
    doc.user_data["fields"] = json.dumps(record.other_fields)  # msgpack has no large integers.
    return SimpleNamespace(**vars(DocBin(store_user_data=True, docs=[doc])))


def printable(text: str) -> str:
    """Put text on one line, with no character that a terminal would obey."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def _text(record: Record, doc: Doc, *, colour: bool) -> str:
    def styled(text: str, code: int) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if colour else text

    lines = [styled(printable(str(record.fields.get("id", record.origin))), 1)]
    for sentence, chunks, attributions in by_sentence(results_of(doc, record.text)):
        label = sentence.get("event_class", "")
        heading = f"{label:<14} {printable(sentence['text'])}"
        lines.append(styled(heading, _COLOURS.get(label, 36)))
        details = [f"[{chunk['text']}]" for chunk in chunks]
        names = dict.fromkeys(filter(None, map(name_of, attributions)))
        details += [f"<- {', '.join(names)}"] * bool(names)
        lines += [styled(" " * 15 + printable(" ".join(details)), 2)] * bool(details)
    return "\n".join(lines) + "\n\n"


RENDERERS: dict[str, Callable[[Record, Doc], Any]] = {
    "jsonl": _jsonl,
    "csv": _rows,
    "conll": _conll,
    "docbin": _docbin,
    "text": partial(_text, colour=False),
    "colour": partial(_text, colour=True),
    "results": lambda record, doc: (record, results_of(doc, record.text)),
}
