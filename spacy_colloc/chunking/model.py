"""What `basenp_chunker` asks of a model, and how gold chunks are read from Docs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spacy.tokens import Doc
from thinc.api import Optimizer

from ..arrays import Floats
from ..encoder.shared import Encoder
from ..encoder.stored import CHUNKS, stored
from ..encoder.words import Words
from ..weights.format import State
from .brackets import Brackets, Phrases, memberships

# The key in a reference Doc's `user_data` of a teacher's `memberships`, a row for each word.
SOFT_CHUNKS = "basenp_probabilities"


class ChunkModel(ABC):
    """Finds brackets. A model learns all at once in `fit`, or step by step in `update`."""

    needs_english = False
    is_pretrained = False  # True if it brings our English weights, which split possessives.
    learns_by_steps = False  # True if it is of no use before `update`.

    @abstractmethod
    def brackets(self, words: Words) -> Brackets:
        """Predict the open and close brackets of a batch."""

    @abstractmethod
    def fit(self, docs: Sequence[Doc], *, vocabulary: Path | None = None) -> None:
        """Learn from Docs with gold chunks, or get ready to learn from Docs like them."""

    @abstractmethod
    def to_state(self) -> State:
        """Describe what was learned, for `load_state`."""

    @abstractmethod
    def load_state(self, state: State) -> None:
        """Take over what a model with the same settings learned."""

    @property
    def tagger(self) -> Encoder | None:
        """This model's encoder, if it also gives tags and sentence starts."""
        return None

    def update(self, words: Words, drop: float) -> float:
        """Add up the gradient of a batch with gold chunks, and return its loss."""
        return 0.0

    def finish_update(self, optimizer: Optimizer) -> None:  # noqa: B027 (optional to override)
        """Apply the gradients."""


class NotTrainedError(ValueError):
    """A model was used before it was trained or loaded."""

    def __init__(self, what: str) -> None:
        super().__init__(
            f"This {what} has not been trained. Run `spacy train`, or call `nlp.initialize` with "
            "labelled examples, or load a trained pipeline."
        )


def has_gold(doc: Doc) -> bool:
    """Tell whether a reference Doc says where its chunks are."""
    return CHUNKS in doc.spans or SOFT_CHUNKS in doc.user_data


def stored_phrases(words: Words) -> Phrases:
    """Read `doc.spans["basenp"]` of a batch."""
    starts, ends = words.ranges(stored(doc, CHUNKS) or () for doc in words.docs)
    order = [index for index in starts.argsort().tolist() if ends[index] > starts[index]]
    phrases = Phrases(starts[order], ends[order])
    overlaps = phrases.starts[1:][phrases.starts[1:] < phrases.ends[:-1]]
    if len(overlaps):
        raise ValueError(
            f"Two spans of doc.spans[{CHUNKS!r}] overlap at "
            f"{words.text(overlaps[0])!r}. Base noun phrases cannot nest: "
            "keep one of them, for instance with `spacy.util.filter_spans`."
        )
    return phrases


def gold_memberships(words: Words) -> Floats:
    """Return `memberships` of a batch: a teacher's where there are some, and -1 without gold."""
    gold = memberships(stored_phrases(words), len(words))
    for doc, start, end in zip(words.docs, words.doc_bounds, words.doc_bounds[1:]):
        if CHUNKS not in doc.spans:
            gold[start:end] = np.asarray(doc.user_data.get(SOFT_CHUNKS, -1))
    return gold
