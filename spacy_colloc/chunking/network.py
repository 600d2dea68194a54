"""Chunkers that are networks: five predictors over one encoder, or over an encoder each."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from spacy import attrs
from spacy.strings import get_string_id
from spacy.tokens import Doc
from thinc.api import Optimizer

from ..arrays import Array, Floats, Lookup
from ..encoder.heads import Heads, one_hot
from ..encoder.shared import Encoder, bundled_encoder, choose_features
from ..encoder.words import Words
from ..weights.format import State, loads
from .brackets import ENCODINGS, PREDICTORS, Brackets, predictors_of, tag_probabilities, vote
from .model import ChunkModel, NotTrainedError, gold_memberships

_WEIGHTS = {"tag": 0.6, "start": 1.0}
_PREDICTOR_WEIGHT = 0.4


def predicted_tags(encoders: Sequence[Encoder], words: Words) -> Array:
    """Return a row of tag numbers for each of `PREDICTORS`."""
    rows = []
    for encoder in encoders:
        # With so few labels, comparing whole columns is several times faster than argmax.
        outside, inside, edge = encoder.encode(words).scores.T[_columns(encoder.network.heads)]
        is_edge = edge > np.maximum(outside, inside)
        rows.append(np.maximum((inside > outside).view(np.int8), 2 * is_edge.view(np.int8)))
    return np.concatenate(rows)


@lru_cache(maxsize=32)
def _columns(heads: Heads) -> Array:
    """List each predictor's three columns. One with two labels has its first again."""
    runs = [run for name, run in heads.columns.items() if name in PREDICTORS]
    return np.array([[*range(run.start, run.stop), run.start][:3] for run in runs]).T


def voted_brackets(encoders: Sequence[Encoder], words: Words) -> Brackets:
    """Put the five encodings to the vote."""
    return vote(predicted_tags(encoders, words), words.paragraph_starts)


class NetworkChunker(ChunkModel):
    """The system-internal vote of Tjong Kim Sang et al. 2000, with networks as the learner.

    Tags and sentence starts are learned as side tasks where the training Docs have them.
    """

    learns_by_steps = True

    def __init__(self, *, width: int, layers: Sequence[str], separate: bool = False) -> None:
        self._width, self._layers, self._separate = width, layers, separate
        self._encoders: list[Encoder] = []
        self._gives_tags = False

    @property
    def encoders(self) -> list[Encoder]:
        """The shared encoder, or one for each encoding."""
        if not self._encoders:
            raise NotTrainedError("chunker")
        return self._encoders

    def brackets(self, words: Words) -> Brackets:
        return voted_brackets(self.encoders, words)

    def fit(self, docs: Sequence[Doc], *, vocabulary: Path | None = None) -> None:
        """Start new networks on a prepared vocabulary, or on the words of the Docs."""
        if vocabulary:
            known = loads("vocabulary", vocabulary.read_bytes())
        else:
            known = {"features": choose_features(Counter(Words(docs).texts())), "vectors": None}
            pairs = {(word.tag_, word.pos_) for doc in docs for word in doc if not word.is_space}
            known["tags"] = sorted(f"{tag}|{pos}" for tag, pos in pairs if tag)
        side_tasks = {"start": ["no", "yes"]} | ({"tag": known["tags"]} if known["tags"] else {})
        groups = [[encoding] for encoding in ENCODINGS] if self._separate else [list(ENCODINGS)]
        self._encoders = []
        for group in groups:
            labels = {name: PREDICTORS[name] for each in group for name in predictors_of(each)}
            heads = Heads({**labels, **side_tasks})
            self._encoders.append(
                Encoder.create(
                    known["features"], heads, self._width, self._layers, known["vectors"]
                )
            )
        # Tags that a user's corpus happens to have are a side task, not fit to replace ours.
        self._gives_tags = vocabulary is not None

    @property
    def tagger(self) -> Encoder | None:
        return self.encoders[0] if self._gives_tags and not self._separate else None

    def update(self, words: Words, drop: float) -> float:
        self._encoders = [encoder.thaw() for encoder in self.encoders]
        targets = _targets(words, self._encoders[0].network.heads)
        loss = 0.0
        for encoder in self._encoders:
            own = [name for name in encoder.network.heads.labels if name in PREDICTORS]
            share = _PREDICTOR_WEIGHT * len(PREDICTORS) / len(own)
            weights = _WEIGHTS | dict.fromkeys(own, share)
            weighted = {
                name: targets[name] * np.float32(weights[name])
                for name in encoder.network.heads.labels
            }
            loss += encoder.update(words, weighted, drop)
        return loss

    def finish_update(self, optimizer: Optimizer) -> None:
        for encoder in self._encoders:
            encoder.finish_update(optimizer)

    def to_state(self) -> State:
        states = [encoder.to_state() for encoder in self.encoders]
        return {"encoders": states, "gives_tags": self._gives_tags}

    def load_state(self, state: State) -> None:
        self._encoders = [Encoder.from_state(encoder) for encoder in state["encoders"]]
        self._gives_tags = state["gives_tags"]


class BundledChunker(NetworkChunker):
    """The bundled English network, read on first use. Training goes on from its weights."""

    needs_english = is_pretrained = True
    learns_by_steps = False

    def __init__(self) -> None:
        super().__init__(width=0, layers=[])
        self._gives_tags = True

    @property
    def encoders(self) -> list[Encoder]:
        return self._encoders or [bundled_encoder()]

    def fit(self, docs: Sequence[Doc], *, vocabulary: Path | None = None) -> None:
        """Keep the weights. Further training may wear down their tags, so use the bundled ones."""
        self._gives_tags = False


class SavedNetworkChunker(NetworkChunker):
    """The network of a trained pipeline, as a member of an ensemble. It is read once, to train."""

    learns_by_steps = False

    def __init__(self, component: Path) -> None:
        super().__init__(width=0, layers=[])
        self._component = component

    def fit(self, docs: Sequence[Doc], *, vocabulary: Path | None = None) -> None:
        self.load_state(
            loads("basenp_chunker", (self._component / "model").read_bytes())["chunker"]
        )


def _targets(words: Words, heads: Heads) -> dict[str, Floats]:
    gold = gold_memberships(words)
    known = gold[:, :1] >= 0
    distributions = tag_probabilities(gold.clip(0, 1), words.paragraph_starts)
    targets = {name: distribution * known for name, distribution in distributions.items()}
    targets["start"] = one_hot(np.choose(words.given_starts + 1, [0, -1, 1]), 2)
    if "tag" in heads.labels:
        pairs = (label.rpartition("|") for label in heads.labels["tag"])
        keys = [get_string_id(tag) ^ get_string_id(pos) for tag, _, pos in pairs]
        numbers = Lookup(np.array(keys, dtype=np.uint64), np.arange(len(keys)) + 1)
        given = words.column(attrs.TAG) ^ words.column(attrs.POS)
        targets["tag"] = one_hot(numbers(given) - 1, len(keys))
    return targets
