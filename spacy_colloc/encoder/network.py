"""A word-labelling network: trained through thinc, run through the 8-bit runtime."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model, Optimizer

from ..arrays import Array, Bools, Bytes, Floats, Ints, bounds_of
from ..weights.format import State
from .heads import Heads
from .layers import STEP, ZERO, build_model
from .runtime import SCORE_STEP, Session

_BLOCK = 2048  # Words in one run: few enough to stay in the processor's cache.
_SHORT = 128  # Words in a paragraph whose links are worth remembering.
_HALO = 64  # Context on each side of a piece of a longer segment.
_FLAG_STEPS = round(2 / STEP)  # The activation of a true flag.
_BYTES = np.arange(256, dtype=np.uint8)

Loss = Callable[[Floats], tuple[float, Floats]]  # From scores to a loss and its gradient.


class Inputs(NamedTuple):
    """What a network reads, apart from its own embeddings.

    Attributes:
        given: Activations for each word, from `flag_columns` or from another network.
        first: Marks the first word of each segment. No word sees another segment.
        links: For each link that is not an offset, the word that each word looks at, or -1.
    """

    given: Sequence[Bytes]
    first: Bools
    links: Mapping[str, Ints]


def flag_columns(flags: Bools) -> Bytes:
    """Make activations of boolean features, which come as a row each."""
    return (flags.view(np.uint8) * _FLAG_STEPS + ZERO).T


def as_scores(outputs: Bytes) -> Floats:
    """Turn a network's 8-bit outputs into logits."""
    return (outputs.astype(np.float32) - ZERO) * np.float32(SCORE_STEP)


class Network:
    """Embeddings and linked convolutions under softmax heads.

    Each entry of `layers` names the links that a layer reads beside the word itself: offsets,
    or names in `Inputs.links`, as in "-1 +1 verb".
    """

    def __init__(self, state: State) -> None:
        self.layers: list[str] = state["layers"]
        self.heads = Heads(dict(state["heads"]))
        self._table: Array = state["table"]
        self._weights: list[list[Floats]] = state["weights"]
        self.row_count = len(self._table)
        links = [["+0", *layer.split()] for layer in self.layers]
        names = sorted({name for layer in links for name in layer})
        self._offsets = tuple(int(name) for name in names if name[0] in "+-")
        self._named_links = names[len(self._offsets) :]
        self._link_rows = [[names.index(name) for name in layer] for layer in links]
        self._model: Model | None = None
        self._session: Session | None = None
        self._trained_since_rounding = False

    @classmethod
    def create(
        cls, table: Floats, given_width: int, width: int, layers: Sequence[str], heads: Heads
    ) -> "Network":
        """Start a network from embeddings and random weights."""
        first, *others = (1 + len(layer.split()) for layer in layers)
        weights = [
            _random_layer(first * (table.shape[1] + given_width), width, 0.8),
            *(_random_layer(links * width, width, 0.5) for links in others),
            _random_layer(width, heads.width, 0.2),
        ]
        state = {"layers": list(layers), "heads": heads.labels, "weights": weights}
        return cls(state | {"table": _round(table)})

    def with_new_ends(self, old_inputs: int, new_inputs: int, heads: Heads) -> "Network":
        """Copy a network whose first layer has no links, renewing its last inputs and its heads."""
        state = self.to_state()
        (W, b), *middle, _ = state["weights"]
        W = np.concatenate([W[: len(W) - old_inputs], np.zeros((new_inputs, len(b)), np.float32)])
        weights = [[W, b], *middle, _random_layer(len(b), heads.width, 0.2)]
        return Network(state | {"weights": weights, "heads": heads.labels})

    def to_state(self) -> State:
        """Return what the constructor takes."""
        self._catch_up()
        return {
            "layers": self.layers,
            "heads": list(self.heads.labels.items()),
            "table": self._table,
            "weights": self._weights,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.to_state(),)

    @property
    def model(self) -> Model:
        """The trainable form of the network."""
        if self._model is None:
            self._model = build_model(self.vectors(), self._weights, self._link_rows)
        return self._model

    def vectors(self) -> Floats:
        """Return the embeddings."""
        self._catch_up()
        return self._table * np.float32(STEP)

    def update(self, rows: Array, inputs: Inputs, get_loss: Loss, drop: float) -> float:
        """Add up the gradient of a batch, and return its loss."""
        given = (np.concatenate(inputs.given, axis=1, dtype=np.float32) - ZERO) * np.float32(STEP)
        links = self._links(inputs, 0, len(rows))
        scores, backprop = self.model.begin_update((rows, given, links, drop))
        loss, gradient = get_loss(scores)
        backprop(gradient)
        return loss

    def finish_update(self, optimizer: Optimizer) -> None:
        """Apply the gradients."""
        self.model.finish_update(optimizer)
        self.model.layers[0].attrs["table"].step(optimizer.learn_rate)
        self._trained_since_rounding = True

    def embed(self, rows: Array) -> Bytes:
        """Sum each word's rows of the embeddings into activations."""
        self._catch_up()
        if rows.shape[1] == 1:  # Adding 128 to a signed byte flips its top bit.
            return self._table.take(rows[:, 0], axis=0).view(np.uint8) ^ np.uint8(ZERO)
        summed: Array = np.add.reduce(
            self._table.take(rows.T, axis=0), dtype=np.int16, initial=ZERO
        )
        return _BYTES.take(summed, mode="clip")

    def predict(self, embedded: Bytes, inputs: Inputs) -> tuple[Bytes, Bytes]:
        """Return each word's last vector and its scores, both in 8 bits."""
        self._catch_up()
        session = self._session = self._session or Session(self._weights, self._link_rows)
        columns, count = (embedded, *inputs.given), len(embedded)
        if 0 < count <= _BLOCK:
            return session.run(np.concatenate(columns, axis=1), self._links(inputs, 0, count))
        vectors, scores = (np.empty((count, len(self._weights[n][1])), np.uint8) for n in (0, -1))
        for low, start, end, high in _blocks(inputs.first):
            block = np.concatenate([part[low:high] for part in columns], axis=1)
            outputs = session.run(block, self._links(inputs, low, high))
            for whole, output in zip((vectors, scores), outputs):
                whole[start:end] = output[start - low : end - low]
        return vectors, scores

    def _links(self, inputs: Inputs, low: int, high: int) -> Array:
        """Number the links within a block from 1. One that leaves its segment gets 0."""
        count = high - low
        is_plain = count <= _SHORT and not self._named_links
        if is_plain and not np.count_nonzero(inputs.first[low + 1 : high]):
            return _links_in_one_segment(self._offsets, count)
        links = np.add.outer(self._offsets, np.arange(1, count + 1))
        if self._named_links:
            named = np.array([inputs.links[name][low:high] for name in self._named_links])
            links = np.concatenate([links, named + (1 - low)])
        segments = np.zeros(count + 2, np.int64)  # No segment holds either end.
        own = segments[1:-1]
        own[:] = inputs.first[low:high]
        own[:1] = 1
        np.add.accumulate(own, out=own)
        links *= segments.take(links, mode="clip") == own
        return links

    def _catch_up(self) -> None:
        if self._trained_since_rounding:
            embed, *layers = self.model.layers
            self._table = _round(embed.attrs["table"].vectors)
            self._weights = [[np.array(layer.get_param(name)) for name in "Wb"] for layer in layers]
            self._session, self._trained_since_rounding = None, False


@lru_cache(maxsize=2 * _SHORT)
def _links_in_one_segment(offsets: tuple[int, ...], count: int) -> Ints:
    links = np.add.outer(offsets, np.arange(1, count + 1))
    return links * ((links > 0) & (links <= count))


def _random_layer(inputs: int, outputs: int, gain: float) -> list[Floats]:
    weights = np.random.normal(0, gain / inputs**0.5, (inputs, outputs))
    return [weights.astype(np.float32), np.zeros(outputs, dtype=np.float32)]


def _round(vectors: Floats) -> Array:
    return np.rint(vectors / STEP).clip(-127, 127).astype(np.int8)


def _blocks(first: Bools) -> Iterator[tuple[int, int, int, int]]:
    """Yield (low, start, end, high): run on low..high, and keep the results of start..end.

    A long segment is cut by its own length alone, so the cuts do not depend on the batch.
    """
    bounds = bounds_of(first)
    low = 0
    while low < len(first):
        stop = bounds.searchsorted(low + _BLOCK, "right")
        high = int(bounds[stop - 1])
        if high > low:
            yield low, low, high, high
        else:
            high = int(bounds[stop])
            for start, end in pairwise([*range(low, high, _BLOCK), high]):
                yield max(start - _HALO, low), start, end, min(end + _HALO, high)
        low = high
