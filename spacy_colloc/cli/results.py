"""A Doc's annotations as plain values with character offsets. Every output is made from these."""

from typing import Any

from spacy.tokens import Doc, Span

from ..encoder.stored import CHUNKS, EVENT_CLASSES, EVENT_CUES, stored
from ..events import profile
from ..events.attributions import read_attributions

Results = dict[str, Any]


def results_of(doc: Doc, text: str | None = None) -> Results:
    """Describe what our pipes found. Passing the Doc's text saves rebuilding it."""
    whole = doc.text if text is None else text

    def described(span: Span | None) -> Results | None:
        if span is None:
            return None
        start, end = span.start_char, span.end_char
        return {"start": start, "end": end, "text": whole[start:end]}

    results: Results = {}
    classes = stored(doc, EVENT_CLASSES)
    if classes is None:
        sentences = doc.sents if doc.has_annotation("SENT_START") else [doc[:]]
        trimmed = (_trimmed(sentence) for sentence in sentences)
        results["sentences"] = [described(sentence) for sentence in trimmed if sentence]
    else:
        results["event_class"] = profile.doc_class(doc)
        results["event_profile"] = profile.event_profile(doc)
        cues = list(stored(doc, EVENT_CUES) or ())[::-1]
        scores = classes.attrs.get("scores") or [None] * len(classes)
        results["sentences"] = [
            {
                **(described(sentence) or {}),
                "event_class": sentence.label_,
                "probability": own and round(max(own), 4),
                "cue": described(cues.pop() if cues and cues[-1].start < sentence.end else None),
            }
            for sentence, own in zip(classes, scores)
        ]
    if (chunks := stored(doc, CHUNKS)) is not None:
        results["chunks"] = list(map(described, chunks))
    if (attributions := read_attributions(doc)) is not None:
        results["attributions"] = [
            {
                "kind": each.kind,
                "speaker": " ".join(each.speaker.text.split()) if each.speaker else None,
                "source": described(each.source),
                "cue": described(each.cue),
                "content": list(map(described, each.content)),
            }
            for each in attributions
        ]
    if (segments := profile.segments(doc)) is not None:
        results["segments"] = [
            {"start": each.start_char, "end": each.end_char, "label": each.label_}
            for each in segments
        ]
    return results


def _trimmed(span: Span) -> Span:
    start, end = span.start, span.end
    while start < end and span.doc[start].is_space:
        start += 1
    while start < end and span.doc[end - 1].is_space:
        end -= 1
    return span.doc[start:end]
