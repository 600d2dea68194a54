"""The scorers of our components. Each compares by character offsets, so tokens may differ."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..chunking import conventions
from ..chunking.brackets import Phrases, matching
from ..chunking.model import stored_phrases
from ..encoder.stored import ATTRIBUTIONS, CHUNKS, EVENT_CLASSES, MAIN_VERBS, stored
from ..encoder.words import Words
from ..events.attributions import read_attributions

Scores = dict[str, Any]

# The key in a reference Doc's `user_data` of its attributions before they were fitted to tokens.
EXACT_ATTRIBUTIONS = "attribution_offsets"
_PARTS = ("source", "cue", "content")


def _prf(prefix: str, score: PRFScore) -> Scores:
    return {f"{prefix}_{name}": value for name, value in score.to_dict().items()}


def phrase_score(predicted: Phrases, gold: Phrases) -> PRFScore:
    """Count the phrases that match exactly, as `conlleval` does."""
    right = int(matching(predicted, gold).sum())
    return PRFScore(tp=right, fp=len(predicted.starts) - right, fn=len(gold.starts) - right)


def _in_characters(phrases: Phrases, words: Words) -> Phrases:
    """Count only visible characters, since a reference Doc may be spaced differently."""
    edges = np.cumsum([0, *(len("".join(text.split())) for text in words.texts())])
    return Phrases(edges[phrases.starts], edges[phrases.ends])


def score_chunks(examples: Iterable[Example], **_: Any) -> Scores:
    """Give NP precision, recall and F, with possessives treated as the gold data treats them."""
    labelled = [example for example in examples if CHUNKS in example.reference.spans]
    if not labelled:
        return dict.fromkeys(["basenp_p", "basenp_r", "basenp_f"])
    guessed_words = Words([example.predicted for example in labelled])
    gold_words = Words([example.reference for example in labelled])
    guessed, gold = stored_phrases(guessed_words), stored_phrases(gold_words)
    if labelled[0].reference.lang_ == "en":
        wanted = conventions.convention_of(gold, conventions.possessive_markers(gold_words))
        markers = conventions.possessive_markers(guessed_words)
        if wanted and conventions.convention_of(guessed, markers) != wanted:
            guessed = conventions.with_possessives(guessed, markers, wanted)
    score = phrase_score(_in_characters(guessed, guessed_words), _in_characters(gold, gold_words))
    return _prf("basenp", score)


def score_main_verbs(examples: Iterable[Example], **_: Any) -> Scores:
    """Give F for main verbs and for the heads of their subjects."""
    scores = {"verb": PRFScore(), "subject": PRFScore()}
    for example in examples:
        if MAIN_VERBS in example.reference.spans:
            groups = [stored(doc, MAIN_VERBS) or () for doc in (example.x, example.y)]
            for role, score in scores.items():
                score.score_set(*({s.start_char for s in g if s.label_ == role} for g in groups))
    return {"main_verb_f": scores["verb"].fscore, "subject_f": scores["subject"].fscore}


def matched_sentences(gold: Iterable[Span], predicted: Sequence[Span]) -> list[int | None]:
    """Give each gold sentence the number of the predicted one that overlaps it most."""
    starts, ends = [s.start_char for s in predicted], [s.end_char for s in predicted]
    return [
        max(
            range(bisect_left(ends, span.start_char + 1), bisect_left(starts, span.end_char)),
            key=lambda index: min(ends[index], span.end_char) - max(starts[index], span.start_char),  # noqa: B023
            default=None,
        )
        for span in gold
    ]


def class_pairs(predicted: Doc, reference: Doc) -> list[tuple[str, str | None]]:
    """Pair each gold sentence's class with the predicted one."""
    gold, guessed = (list(stored(doc, EVENT_CLASSES) or ()) for doc in (reference, predicted))
    return [
        (span.label_, None if index is None else guessed[index].label_)
        for span, index in zip(gold, matched_sentences(gold, guessed), strict=True)
    ]


def class_scores(pairs: Iterable[tuple[str, str | None]]) -> Scores:
    """Give accuracy, macro F and each class's scores from (gold, predicted) pairs."""
    counts = Counter(pairs)
    if not counts:
        return dict.fromkeys(["event_acc", "event_macro_f", "event_per_type"])
    per_class = {gold: PRFScore() for gold in sorted({gold for gold, _ in counts})}
    for (gold, guess), count in counts.items():
        if gold == guess:
            per_class[gold].tp += count
        else:
            per_class[gold].fn += count
            per_class.get(guess or "", PRFScore()).fp += count
    return {
        "event_acc": sum(score.tp for score in per_class.values()) / counts.total(),
        "event_macro_f": sum(score.fscore for score in per_class.values()) / len(per_class),
        "event_per_type": {label: score.to_dict() for label, score in per_class.items()},
    }


def score_events(examples: Iterable[Example], **_: Any) -> Scores:
    """Score sentence classes, whatever sentence boundaries the pipeline chose."""
    return class_scores(pair for example in examples for pair in class_pairs(example.x, example.y))


def _characters(spans: Iterable[Span | None]) -> set[int]:
    return {place for span in spans if span for place in range(span.start_char, span.end_char)}


def attribution_parts(doc: Doc) -> list[dict[str, set[int]]]:
    """Give the characters of each attribution's source, cue and content."""
    exact = doc.user_data.get(EXACT_ATTRIBUTIONS)
    if exact is not None:
        return [
            {part: {place for edges in record[part] for place in range(*edges)} for part in _PARTS}
            for record in exact
        ]
    return [
        dict(zip(_PARTS, map(_characters, ([each.source], [each.cue], each.content)), strict=True))
        for each in read_attributions(doc) or ()
    ]


def _same_record(guess: Mapping[str, set[int]], gold: Mapping[str, set[int]]) -> bool:
    shared = len(guess["content"] & gold["content"])
    if not shared or 2 * shared < len(guess["content"] | gold["content"]):
        return False
    return bool(guess["source"] & gold["source"]) or not (guess["source"] or gold["source"])


def score_attributions(examples: Iterable[Example], **_: Any) -> Scores:
    """Give F by characters for sources, cues and content, and F for whole records.

    A record is right if its content has half of the union in common with a gold one's, and their
    sources overlap or both have none.
    """
    scores = {name: PRFScore() for name in (*_PARTS, "attribution")}
    for example in examples:
        if ATTRIBUTIONS not in example.reference.spans:
            continue
        guessed, gold = attribution_parts(example.predicted), attribution_parts(example.reference)
        for part in _PARTS:
            scores[part].score_set(
                *(set().union(*(r[part] for r in side)) for side in (guessed, gold))
            )
        unmatched = list(gold)
        for guess in guessed:
            match = next((record for record in unmatched if _same_record(guess, record)), None)
            if match:
                unmatched.remove(match)
        right = len(gold) - len(unmatched)
        scores["attribution"] += PRFScore(tp=right, fp=len(guessed) - right, fn=len(unmatched))
    return {
        key: value for name, score in scores.items() for key, value in _prf(name, score).items()
    }


def _registered(scorer: Callable[..., Scores]) -> Callable[[], Callable[..., Scores]]:
    return lambda: scorer


create_chunk_scorer = _registered(score_chunks)
create_main_verb_scorer = _registered(score_main_verbs)
create_event_scorer = _registered(score_events)
create_attribution_scorer = _registered(score_attributions)
