"""Sentence labels of reference Docs, lined up with the sentences of an analysis."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..arrays import Floats, Ints
from ..encoder.stored import EVENT_CLASSES, EVENT_CUES, stored
from ..syntax.analysis import Analysis

NO_CUE = -1


class GoldEvents(NamedTuple):
    """For each sentence, a distribution over the classes (zeros if unlabelled) and its cue."""

    probabilities: Floats
    cues: Ints

    @property
    def classes(self) -> Ints:
        """The likeliest class of each sentence, or -1 if it is unlabelled."""
        return np.where(self.probabilities.any(axis=1), self.probabilities.argmax(axis=1), -1)


def has_events(doc: Doc) -> bool:
    """Tell whether a reference Doc has labelled sentences."""
    return bool(doc.spans.get(EVENT_CLASSES))


def labels_of(docs: Sequence[Doc]) -> list[str]:
    """List the classes that occur."""
    return sorted({span.label_ for doc in docs for span in stored(doc, EVENT_CLASSES) or ()})


def gold_events(analysis: Analysis, labels: Sequence[str]) -> GoldEvents:
    """Give each sentence the label that covers its middle word. A teacher's scores are kept."""
    words, numbers = analysis.words, {label: number for number, label in enumerate(labels)}
    groups = [stored(doc, EVENT_CLASSES) for doc in words.docs]
    rows = [np.zeros((0, len(labels)), dtype=np.float32)]
    for group in filter(None, groups):
        unknown = {span.label_ for span in group} - numbers.keys()
        if unknown:
            raise ValueError(
                f"The class {min(unknown)!r} is not one of this model's: {list(labels)}. Call "
                "`nlp.initialize` with examples of every class before training."
            )
        if list(group.attrs.get("labels", ())) == list(labels):
            rows.append(np.asarray(group.attrs["scores"], dtype=np.float32))
        else:
            rows.append(np.eye(len(labels), dtype=np.float32)[[numbers[s.label_] for s in group]])
    starts, ends = words.ranges(group or () for group in groups)
    owners = np.full(len(words), -1)
    for number, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        owners[start:end] = number
    middles = (analysis.sentence_bounds[:-1] + analysis.sentence_bounds[1:] - 1) // 2
    probabilities = np.concatenate([*rows, np.zeros((1, len(labels)), np.float32)])[owners[middles]]
    cue_words = words.ranges(stored(doc, EVENT_CUES) or () for doc in words.docs)[0]
    cues = np.full(len(middles), NO_CUE)
    cues[analysis.sentence_numbers[cue_words]] = cue_words
    return GoldEvents(probabilities, cues)
