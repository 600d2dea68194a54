"""The thinc definition of our networks: embeddings, then residual convolutions over links.

A link gives each word one other word to look at, such as its left neighbour or its sentence's
main verb. Words count from 1, and 0 is none. Activations are clipped to a fixed range while
training, so a trained network runs in 8-bit integers with no calibration and no scaling for each
batch.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model, chain

from ..arrays import Array, Floats

STEP = 1 / 16  # One unit of an 8-bit activation.
LIMIT = 127 * STEP
ZERO = 128  # The byte that stands for an activation of zero.

Backprop = Callable[[Floats], Any]


class Flow(NamedTuple):
    """What passes from layer to layer: a vector for each word, and a row for each link."""

    vectors: Floats
    links: Array


def build_model(
    table: Floats, weights: Sequence[Sequence[Floats]], links: list[list[int]]
) -> Model:
    """Chain the layers. `weights` has one (W, b) for each entry of `links`, then the output's."""
    params = [{"W": W.copy(), "b": b.copy()} for W, b in weights]
    convolutions: list[Model] = [
        Model("convolve", _convolve, params=layer, attrs={"links": rows, "first": depth == 0})
        for depth, (layer, rows) in enumerate(zip(params, links))
    ]
    embed: Model = Model("embed", _embed, attrs={"table": SparseTable(table)})
    return chain(embed, *convolutions, Model("output", _output, params=params[-1]))


def _sum_rows(values: Floats, targets: Array, count: int) -> Floats:
    """Add each row of values into the rows that the same row of targets names."""
    from scipy.sparse import csc_array  # Only training pays for this import.

    ones, starts = (
        np.ones(targets.size, np.float32),
        np.arange(0, targets.size + 1, targets.shape[1]),
    )
    return csc_array((ones, targets.ravel(), starts), (count, len(targets))) @ values


class SparseTable:
    """Embeddings with RMSProp on the rows in use. thinc's optimizers would visit every row."""

    SPEED_UP = 6.0  # A row is seldom seen, so it takes longer steps than the dense weights.

    def __init__(self, vectors: Floats) -> None:
        self.vectors = vectors
        self.pending: list[tuple[Array, Floats]] = []
        self._mean_square = np.zeros(len(vectors), dtype=np.float32)
        self._visits = np.zeros(len(vectors), dtype=np.float32)

    def step(self, learn_rate: float) -> None:
        """Apply the pending gradients."""
        for rows, gradient in self.pending:
            self._visits[rows] += 1
            weight = np.maximum(1 / self._visits[rows], 0.02)
            self._mean_square[rows] += weight * ((gradient**2).mean(1) - self._mean_square[rows])
            # The floor keeps a word that is already right from being moved a full step.
            rate = self.SPEED_UP * learn_rate / (np.sqrt(self._mean_square[rows]) + 0.01)
            self.vectors[rows] -= rate[:, None] * gradient
        self.pending.clear()


def _embed(
    model: Model, inputs: tuple[Array, Floats, Array, float], is_train: bool
) -> tuple[Flow, Backprop]:
    rows, given, links, drop = inputs
    table: SparseTable = model.attrs["table"]
    summed = table.vectors[rows.T].sum(axis=0).clip(-LIMIT, LIMIT)
    vectors = np.concatenate([summed, given], axis=1)
    kept = np.random.randint(256, size=vectors.shape, dtype=np.uint8) >= round(256 * drop)
    scale = kept * np.float32(1 / (1 - drop))

    def backprop(d_vectors: Floats) -> None:
        d_summed = (d_vectors * scale)[:, : summed.shape[1]]
        used, places = np.unique(rows, return_inverse=True)
        table.pending.append((used, _sum_rows(d_summed, places.reshape(rows.shape), len(used))))

    return Flow(vectors * scale, links), backprop


def _affine(model: Model, inputs: Floats) -> tuple[Floats, Backprop]:
    # numpy's product is three times as fast as thinc's own BLIS.
    weights = model.get_param("W")
    outputs = inputs @ weights
    outputs += model.get_param("b")

    def backprop(d_outputs: Floats) -> Floats:
        model.inc_grad("W", inputs.T @ d_outputs)
        model.inc_grad("b", d_outputs.sum(axis=0))
        return d_outputs @ weights.T

    return outputs, backprop


def _convolve(model: Model, flow: Flow, is_train: bool) -> tuple[Flow, Backprop]:
    """Compute x + W relu(linked x); the first layer is W (linked x), and sets the width."""
    inputs, first = flow.vectors, model.attrs["first"]
    count, width = inputs.shape
    linked = flow.links[model.attrs["links"]].T.ravel()
    padded = np.zeros((count + 1, width), dtype=np.float32)
    np.maximum(inputs, -np.inf if first else 0, out=padded[1:])
    change, affine_backprop = _affine(model, padded.take(linked, axis=0).reshape(count, -1))
    outputs = change.clip(-LIMIT, LIMIT)
    if not first:
        outputs += inputs
        outputs.clip(-LIMIT, LIMIT, out=outputs)

    def backprop(d_outputs: Floats) -> Floats:
        d_outputs = d_outputs * (np.abs(outputs) < LIMIT)
        d_linked = affine_backprop(d_outputs).reshape(-1, width)
        d_inputs = _sum_rows(d_linked, linked[:, None], count + 1)[1:]
        if not first:
            d_inputs *= inputs > 0
            d_inputs += d_outputs
        return d_inputs

    return Flow(outputs, flow.links), backprop


def _output(model: Model, flow: Flow, is_train: bool) -> tuple[Floats, Backprop]:
    scores, affine_backprop = _affine(model, np.maximum(flow.vectors, 0))
    return scores, lambda d_scores: affine_backprop(d_scores) * (flow.vectors > 0)
