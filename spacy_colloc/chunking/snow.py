"""The SNoW open/close chunker and its combinator (Muñoz et al. 1999)."""

from itertools import product
from typing import Any

import numpy as np

from ..arrays import Array, Hashes, Ints, spread
from ..learners import winnow
from ..learners.compiled import compiled
from ..weights.format import State
from .brackets import Brackets, Phrases, brackets_of, f_score
from .tagged import TagChunker, Tagged, conjoin, frequent, numbered

_LONGEST = 14
_PAST_THE_END = 3  # The close predictor also learns from this many words after a true end.
_THRESHOLDS = (0.05, 0.2, 0.35, 0.5, 0.65)
_TUNING_FOLDS = 10


class SNoWChunker(TagChunker):
    """One predictor proposes open brackets; another proposes the close brackets of each.

    A phrase is worth the product of its two confidences, and the combinator picks the phrases
    with the greatest sum. The two thresholds are tuned on the last tenth of the training data.
    """

    def __init__(self, *, passes: int, **settings: Any) -> None:
        super().__init__(**settings)
        self._passes = passes

    def learn(self, text: Tagged, phrases: Phrases) -> State:
        held_out = text.folds(_TUNING_FOLDS) == _TUNING_FOLDS - 1
        thresholds = (0.3, 0.3)
        rest, rest_phrases = text.part(phrases, ~held_out)
        if held_out.any() and len(rest_phrases.starts):
            tuning, gold = text.part(phrases, held_out)
            found = _candidates(tuning, self._train(rest, rest_phrases), min(_THRESHOLDS))
            thresholds = max(
                product(_THRESHOLDS, _THRESHOLDS),
                key=lambda pair: f_score(_combine(found, pair, len(tuning)), gold),
            )
        return self._train(text, phrases) | {"thresholds": thresholds}

    def _train(self, text: Tagged, phrases: Phrases) -> State:
        context = _context_features(text)
        starts, lasts = _spans(text, phrases.starts, phrases.ends + _PAST_THE_END)
        true_lasts = (phrases.ends - 1)[phrases.starts.searchsorted(starts)]
        lessons = {
            "open": (context, brackets_of(phrases, len(text)).opens),
            "close": (
                np.hstack([context[lasts], _span_features(text, starts, lasts)]),
                lasts == true_lasts,
            ),
        }
        learned = {}
        for name, (features, labels) in lessons.items():
            known = frequent(features, 2 if len(text) > 10_000 else 1)
            weights = winnow.train_nodes(
                numbered(features, known), labels, len(known) + 1, self._passes
            )
            learned[name] = {"features": known, "weights": weights}
        return learned

    def predict(self, text: Tagged) -> Brackets:
        thresholds = self.learned["thresholds"]
        found = _candidates(text, self.learned, thresholds[0])
        return brackets_of(_combine(found, thresholds, len(text)), len(text))


def _context_features(text: Tagged) -> Hashes:
    """Runs of up to four tags within three words to each side, and of two words within one."""
    runs = [
        window[start : start + size]
        for window, longest in [(text.window(text.tags, 3), 4), (text.window(text.words, 1), 2)]
        for size in range(1, longest + 1)
        for start in range(len(window) - size + 1)
    ]
    return np.array([conjoin(number, *run) for number, run in enumerate(runs)]).T


def _spans(text: Tagged, starts: Ints, limits: Ints) -> tuple[Ints, Ints]:
    """List the first and last word of every span from a start that ends before its limit."""
    ends = np.minimum(np.minimum(limits, text.limits[1][starts]), starts + _LONGEST)
    return starts.repeat(ends - starts), spread(starts, ends)


def _span_features(text: Tagged, starts: Ints, lasts: Ints) -> Hashes:
    """Describe the open bracket as seen from a close candidate. The paper does not list these."""
    tags, lengths = text.tags, lasts - starts
    sequence, kinds = np.zeros((2, len(starts)), dtype=np.uint64)
    bits = np.uint64(1) << (conjoin(0, tags, tags) >> np.uint64(58))
    for offset in range(_LONGEST):
        within = (lengths >= offset).nonzero()[0]
        sequence[within] = conjoin(0, sequence[within], tags[starts[within] + offset])
        kinds[within] |= bits[starts[within] + offset]
    before, after = text.shifted(tags, -1)[starts], text.shifted(tags, 1)[lasts]
    last, next_word = tags[lasts], text.shifted(text.words, 1)[lasts]
    templates: list[Any] = [
        *([lengths], [lengths, last], [lengths, last, after], [tags[starts], last, after]),
        *([text.words[starts], last], [text.words[starts], lengths], [text.words[starts], after]),
        *([sequence], [sequence, after], [before, sequence], [before, sequence, after]),
        *([sequence, next_word], [sequence, text.words[lasts]]),
        *([sequence, after, text.shifted(tags, 2)[lasts]], [kinds], [kinds, last, after]),
    ]
    return np.array([conjoin(100 + n, *parts) for n, parts in enumerate(templates)]).T


def _candidates(text: Tagged, learned: State, open_threshold: float) -> list[Array]:
    """Return the first word, the end and the two confidences of each candidate phrase."""
    context = _context_features(text)
    opens = winnow.confidences(
        numbered(context, learned["open"]["features"]), learned["open"]["weights"]
    )
    likely = (opens > open_threshold).nonzero()[0]
    starts, lasts = _spans(text, likely, likely + _LONGEST)
    known, own = learned["close"]["features"], _span_features(text, starts, lasts)
    active = np.hstack([numbered(context, known)[lasts], numbered(own, known)])
    return [
        starts,
        lasts + 1,
        opens[starts],
        winnow.confidences(active, learned["close"]["weights"]),
    ]


def _combine(candidates: list[Array], thresholds: Any, length: int) -> Phrases:
    starts, ends, opens, closes = candidates
    kept = (opens > thresholds[0]) & (closes > thresholds[1])
    chosen = best_set(starts[kept], ends[kept], (opens * closes)[kept], length)
    return Phrases(starts[kept][chosen], ends[kept][chosen])


@compiled
def best_set(starts: Ints, ends: Ints, values: Array, length: int) -> Ints:
    """Choose spans that do not overlap, of the greatest total value. They are sorted by start."""
    best, choice = np.zeros(length + 1), np.full(length + 1, -1)
    span = len(starts) - 1
    for word in range(length - 1, -1, -1):
        best[word] = best[word + 1]
        while span >= 0 and starts[span] == word:
            if values[span] + best[ends[span]] > best[word]:
                best[word], choice[word] = values[span] + best[ends[span]], span
            span -= 1
    chosen, word = [], 0
    while word < length:
        if choice[word] >= 0:
            chosen.append(choice[word])
        word = ends[choice[word]] if choice[word] >= 0 else word + 1
    return np.array(chosen, np.int64)
