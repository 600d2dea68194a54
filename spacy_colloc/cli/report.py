"""One self-contained HTML page of a corpus, and the same view in a notebook.

displaCy's renderers have no tooltips and cannot nest sentences, attributions and chunks as
running text, so the markup is ours. All text from the corpus goes through `escape`.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from itertools import accumulate, compress, pairwise
from pathlib import Path

from spacy.tokens import Doc

from ..events.profile import EVENT_LABELS
from .formats import name_of
from .results import Results, results_of

Document = tuple[str, str, Results]  # Its name, its text and what was found.

_STYLE = Path(__file__).with_name("report.css")
_HUES = dict(zip(EVENT_LABELS[:-1], (212, 175, 110, 285, 42), strict=True))
_MOST_NAMES = 15
_NAMELESS = {"he", "she", "it", "they", "i", "we", "you", "who", "that", "which", "his", "her"}


class Html(str):
    """Markup that a notebook shows as a page."""

    def _repr_html_(self) -> str:
        return str(self)


def render(docs: Doc | Iterable[Doc], *, max_documents: int = 200) -> Html:
    """Return the report's view of annotated Docs, as a fragment of HTML."""
    numbered = enumerate([docs] if isinstance(docs, Doc) else docs, 1)
    return Html(
        _body(((f"Document {n}", d.text, results_of(d)) for n, d in numbered), max_documents)
    )


def page(documents: Iterable[Document], max_documents: int) -> str:
    """Return a whole page, which loads nothing and runs no script."""
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; style-src '
        "'unsafe-inline'\">\n"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        "<title>spacy_colloc report</title></head>\n<body>"
        f"{_body(documents, max_documents)}</body></html>\n"
    )


def _body(documents: Iterable[Document], max_documents: int) -> str:
    classes: Counter[str] = Counter()
    names: dict[str, Counter[str]] = {"speech": Counter(), "private_state": Counter()}
    shown, total = [], 0
    for total, (name, text, results) in enumerate(documents, 1):
        own = Counter(s["event_class"] for s in results["sentences"] if "event_class" in s)
        classes += own
        for attribution in results.get("attributions", ()):
            if (who := name_of(attribution)) and who.lower() not in _NAMELESS:
                names[attribution["kind"]][who] += 1
        if total <= max_documents:
            marked = "".join(_marked_text(text, results))
            shown.append(
                f'<article><h3>{escape(name)}</h3>{_bar(own)}<p class="text">{marked}</p></article>'
            )
    note = f" The first {len(shown):,} are shown in full." * (len(shown) < total)
    return (
        f'<div class="colloc"><style>{_STYLE.read_text(encoding="utf-8")}</style>\n'
        f"<h1>Who says what</h1><p>{total:,} document{'s' * (total != 1)}.{note} "
        "Hover over a sentence for the reason behind its class.</p>\n"
        f'<div class="summary"><section><h2>Profile</h2>{_bar(classes)}{_legend(classes)}</section>'
        "<section><h2>Quoted most</h2>"
        f"{_ranking(names['speech'], names['private_state'])}</section></div>\n"
        '<p class="key"><span class="source">source</span> <span class="cue">cue</span> '
        '<span class="content">content</span> <span class="chunk">noun phrase</span></p>\n'
        + "\n".join(shown)
        + "</div>"
    )


def _colour(label: str) -> str:
    if label == "other":
        return "--hue:0;--saturation:0%"
    return f"--hue:{_HUES.get(label, zlib.crc32(label.encode()) % 360)};--saturation:70%"


def _in_order(counts: Counter[str]) -> list[str]:
    return [label for label in dict.fromkeys([*EVENT_LABELS, *sorted(counts)]) if counts[label]]


def _bar(counts: Counter[str]) -> str:
    parts = (
        f'<span style="{_colour(label)};flex:{counts[label]}" '
        f'title="{escape(label)}: {counts[label] / counts.total():.0%}"></span>'
        for label in _in_order(counts)
    )
    return f'<div class="bar">{"".join(parts)}</div>'


def _legend(counts: Counter[str]) -> str:
    rows = (
        f'<tr><td><span class="sentence" style="{_colour(label)}">{escape(label)}</span></td>'
        f"<td>{counts[label]:,}</td><td>{counts[label] / counts.total():.0%}</td></tr>"
        for label in _in_order(counts)
    )
    return f"<table><tr><th>Class</th><th>Sentences</th><th>Share</th></tr>{''.join(rows)}</table>"


def _ranking(speech: Counter[str], private: Counter[str]) -> str:
    names = sorted(speech + private, key=lambda name: (-speech[name], -private[name]))
    rows = (
        f"<tr><td>{escape(name)}</td><td>{speech[name]:,}</td><td>{private[name]:,}</td></tr>"
        for name in names[:_MOST_NAMES]
    )
    return (
        "<table><tr><th>Source</th><th>Speech</th><th>Private states</th></tr>"
        f"{''.join(rows)}</table>"
    )


def _reason(sentence: Results) -> str:
    label, cue, probability = sentence["event_class"], sentence["cue"], sentence["probability"]
    reasons = {
        "other": "its main clause reports no speech and no state of mind",
        "direct_speech": "it lies within a quotation",
    }
    why = f"decided by “{cue['text']}”" if cue else reasons.get(label, "no single word decided")
    return f"{label}{f' ({probability:.0%})' if probability else ''}: {why}"


def _marked_text(text: str, results: Results) -> Iterator[str]:
    """Mark up a text. Sentences nest outside; the other spans are cut wherever any span ends."""
    attributions = results.get("attributions", ())
    spans = {
        "chunk": results.get("chunks", ()),
        "cue": [each.get("cue") for each in (*results["sentences"], *attributions)],
        "source": [each["source"] for each in attributions],
        "content": [piece for each in attributions for piece in each["content"]],
    }
    changes: dict[str, dict[int, int]] = {kind: defaultdict(int) for kind in spans}
    for kind, own in changes.items():
        for span in filter(None, spans[kind]):
            own[span["start"]] += 1
            own[span["end"]] -= 1
    sentences = {s["start"]: s for s in results["sentences"] if "event_class" in s}
    ends = {sentence["end"] for sentence in sentences.values()}
    cuts = sorted(ends.union((0, len(text)), sentences, *changes.values()))
    depths = zip(*(accumulate(map(own.__getitem__, cuts)) for own in changes.values()))
    for (start, end), depth in zip(pairwise(cuts), depths):
        if sentence := sentences.get(start):
            colour, reason = _colour(sentence["event_class"]), escape(_reason(sentence))
            yield f'<span class="sentence" style="{colour}" title="{reason}">'
        kinds, piece = " ".join(compress(spans, depth)), escape(text[start:end])
        yield f'<span class="{kinds}">{piece}</span>' if kinds else piece
        yield "</span>" * (end in ends)
