"""The categorizer's models: what it asks of one, and the network that is the default."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from thinc.api import Optimizer

from ..arrays import Array, Floats, Ints, argmax_within
from ..chunking.model import NotTrainedError
from ..collocations.features import FeatureSet
from ..encoder.heads import Heads
from ..encoder.network import Network, as_scores
from ..encoder.upper import Shape
from ..weights.bundle import read_model
from ..weights.format import State
from .clues import INPUTS, Clues
from .gold import NO_CUE, GoldEvents
from .profile import EVENT_LABELS, QUOTED_CLASSES

_WEIGHT_OF_OUTPUT = np.exp(as_scores(np.arange(256, dtype=np.uint8)))


class Decisions(NamedTuple):
    """For each sentence, the probability of each class, and the word that decided or NO_CUE."""

    probabilities: Array
    cues: Ints


class EventModel(ABC):
    """Classifies sentences. A model learns all at once in `fit`, or step by step in `update`."""

    @abstractmethod
    def predict(self, clues: Clues, collocations: FeatureSet) -> Decisions:
        """Classify each sentence. The classes are the collocations' labels."""

    @abstractmethod
    def fit(self, batches: Sequence[tuple[Clues, GoldEvents]], collocations: FeatureSet) -> None:
        """Learn from labelled batches, or get ready to learn from batches like them."""

    @abstractmethod
    def to_state(self) -> State:
        """Describe what was learned, for `load_state`."""

    @abstractmethod
    def load_state(self, state: State) -> None:
        """Take over what a model with the same settings learned."""

    def update(
        self, clues: Clues, collocations: FeatureSet, gold: GoldEvents, drop: float
    ) -> float:
        """Add up the gradient of a batch, and return its loss."""
        return 0.0

    def finish_update(self, optimizer: Optimizer) -> None:  # noqa: B027 (optional to override)
        """Apply the gradients."""


class NetworkCategorizer(EventModel):
    """One softmax for each sentence, over all its (word, class, is the word a cue) triples.

    Summing over words gives the classes' probabilities, and the best word is the cue. Where the
    labels name no cue, training leaves the choice of word to the network.
    """

    def __init__(self, shape: Shape | None, inputs: Sequence[str] = INPUTS) -> None:
        if not set(inputs) <= set(INPUTS):
            raise ValueError(f"inputs must be among {INPUTS}, and are {list(inputs)}.")
        self._shape, self._inputs = shape, list(inputs)
        self._network: Network | None = None
        self._knows_cues = True

    @property
    def network(self) -> Network:
        """The layers over the encoder."""
        if self._network is None:
            raise NotTrainedError("categorizer")
        return self._network

    def predict(self, clues: Clues, collocations: FeatureSet) -> Decisions:
        bounds = clues.analysis.sentence_bounds
        outputs = clues.evidence(collocations, self._inputs).outputs(self.network)
        sums = np.add.reduceat(_WEIGHT_OF_OUTPUT.take(outputs), bounds[:-1], dtype=np.float64)
        if "quotations" in self._inputs and set(collocations.labels) == set(EVENT_LABELS):
            # By the classes' definition, only quotation marks make a quotation.
            is_quoted = clues.any_in_sentence(clues.quotations.inside | clues.quotations.marks)
            needs_quote = [label in QUOTED_CLASSES for label in collocations.labels] * 2
            sums *= is_quoted[:, None] | np.logical_not(needs_quote)
        chances = sums / np.add.reduce(sums, axis=1, keepdims=True)
        cued, uncued = chances.reshape(len(chances), 2, -1).swapaxes(0, 1)
        probabilities = cued + uncued
        best = probabilities.argmax(axis=1)
        as_cues = outputs[np.arange(len(outputs)), best[clues.analysis.sentence_numbers]]
        has_cue = (cued > uncued)[np.arange(len(best)), best]
        return Decisions(probabilities, np.where(has_cue, argmax_within(as_cues, bounds), NO_CUE))

    def fit(self, batches: Sequence[tuple[Clues, GoldEvents]], collocations: FeatureSet) -> None:
        assert self._shape is not None
        clues = batches[0][0]
        heads = Heads({"cued": collocations.labels, "uncued": collocations.labels})
        evidence = clues.evidence(collocations, self._inputs)
        self._network = evidence.create_network(clues.analysis.analyzer.encoder, heads, self._shape)
        self._knows_cues = any((gold.cues != NO_CUE).any() for _, gold in batches)

    def update(
        self, clues: Clues, collocations: FeatureSet, gold: GoldEvents, drop: float
    ) -> float:
        get_loss = partial(self._loss, bounds=clues.analysis.sentence_bounds, gold=gold)
        return clues.evidence(collocations, self._inputs).update(self.network, get_loss, drop)

    def _loss(self, scores: Floats, bounds: Ints, gold: GoldEvents) -> tuple[float, Floats]:
        sentences = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
        places = np.arange(len(scores))
        weights = np.exp(scores.clip(-60, 60), dtype=np.float64).reshape(len(scores), 2, -1)
        chances = (
            weights / np.add.reduceat(weights.sum(axis=(1, 2)), bounds[:-1])[sentences, None, None]
        )
        allowed = chances.copy()
        if self._knows_cues:
            cues, classes = gold.cues[sentences], gold.classes[sentences]
            allowed[places, 0, classes] *= cues == places
            allowed[places, 1, classes] *= cues == NO_CUE
        else:
            allowed[:, 1] = 0
        likelihoods = np.add.reduceat(allowed.sum(axis=1), bounds[:-1]) + 1e-100
        wanted = allowed * (gold.probabilities / likelihoods)[sentences, None]
        gradient = chances * gold.probabilities.sum(axis=1)[sentences, None, None] - wanted
        loss = -float((gold.probabilities * np.log(likelihoods)).sum())
        return loss, gradient.reshape(scores.shape).astype(np.float32)

    def finish_update(self, optimizer: Optimizer) -> None:
        self.network.finish_update(optimizer)

    def to_state(self) -> State:
        network = self.network.to_state()
        return {"network": network, "inputs": self._inputs, "knows_cues": self._knows_cues}

    def load_state(self, state: State) -> None:
        self._network = Network(state["network"])
        self._inputs, self._knows_cues = state["inputs"], state["knows_cues"]


class BundledCategorizer(NetworkCategorizer):
    """The bundled network of the six event classes. Training goes on from its weights."""

    def __init__(self) -> None:
        super().__init__(None)

    @property
    def network(self) -> Network:
        if self._network is None:
            self.load_state(bundled_events()["model"])
        return super().network

    def fit(self, batches: Sequence[tuple[Clues, GoldEvents]], collocations: FeatureSet) -> None:
        """Keep the weights. For another label set, renew those that belong to the classes."""
        old_labels, labels = self.network.heads.labels["cued"], collocations.labels
        self._knows_cues = any((gold.cues != NO_CUE).any() for _, gold in batches)
        if old_labels != labels:
            # The last inputs are the collocation flags, one for each class.
            heads = Heads({"cued": labels, "uncued": labels})
            self._network = self.network.with_new_ends(len(old_labels), len(labels), heads)


@cache
def bundled_events() -> State:
    """Return the bundled categorizer's state."""
    return read_model("events")
