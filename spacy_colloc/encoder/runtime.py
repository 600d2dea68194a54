"""The fast forward pass: the network of `layers` in 8-bit integers, on ONNX Runtime.

Integer sums are exact, so a word's scores do not depend on what else is in the batch.
"""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array, Bytes, Floats
from . import onnx_file
from .layers import STEP, ZERO

SCORE_STEP = 1 / 6
# Processors without VNNI add pairs of products in 16 bits, which 8-bit weights could overflow.
_GREATEST_WEIGHT = 63


class Session:
    """A compiled network. It runs on the calling thread, and several threads may share it."""

    def __init__(self, weights: Sequence[Sequence[Floats]], links: list[list[int]]) -> None:
        # ONNX Runtime's official builds send usage reports unless this is set before they load.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every batch length.
        graph = _Graph(weights, links)
        self._outputs = graph.outputs
        self._session = onnxruntime.InferenceSession(
            graph.serialize(), options, providers=["CPUExecutionProvider"]
        )

    def run(self, inputs: Bytes, links: Array) -> tuple[Bytes, Bytes]:
        """Return the last layer's vectors and the scores."""
        vectors, scores = self._session.run(self._outputs, {"inputs": inputs[None], "links": links})
        return vectors[0], scores[0]


class _Graph:
    def __init__(self, weights: Sequence[Sequence[Floats]], links: list[list[int]]) -> None:
        self.nodes: list[bytes] = []
        self.constants: list[bytes] = []
        self.step, self.zero = self.constant(STEP, np.float32), self.constant(ZERO, np.uint8)
        vectors = "inputs"
        for depth, (layer, rows) in enumerate(zip(weights, links)):
            active = self.node("Clip", vectors, self.zero) if depth else vectors
            if len(rows) > 1:
                padding = self.constant(np.full((1, 1, len(layer[0]) // len(rows)), ZERO), np.uint8)
                linked = self.node("Gather", "links", self.constant(rows, np.int32))
                padded = self.node("Concat", padding, active, axis=1)
                active = self.node("Gather", padded, self.node("Transpose", linked), axis=1)
                active = self.node(
                    "Reshape", active, self.constant([1, -1, len(layer[0])], np.int64)
                )
            change = self.affine(active, *layer, step=STEP)
            if depth:
                scale = (self.step, self.zero)
                change = self.node(
                    "QLinearAdd", vectors, *scale, change, *scale, *scale, domain=onnx_file.CONTRIB
                )
            vectors = change
        active = self.node("Clip", vectors, self.zero)
        self.outputs = [vectors, self.affine(active, *weights[-1], step=SCORE_STEP)]

    def constant(self, value: Any, dtype: type) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(onnx_file.tensor(name, np.asarray(value).astype(dtype)))
        return name

    def node(self, operator: str, *inputs: str, domain: str = "", **attributes: int) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(onnx_file.node(operator, inputs, name, domain, **attributes))
        return name

    def affine(self, inputs: str, W: Floats, b: Floats, *, step: float) -> str:
        """Multiply as a convolution of one word, whose kernel is a fifth faster than MatMul's."""
        scales = np.maximum(np.abs(W).max(axis=0), 1e-3) / _GREATEST_WEIGHT
        return self.node(
            "QLinearConv",
            inputs,
            self.step,
            self.zero,
            self.constant(np.rint(W / scales).T[:, :, None], np.int8),
            self.constant(scales, np.float32),
            self.constant(np.zeros(len(b)), np.int8),
            self.constant(step, np.float32),
            self.zero,
            self.constant(np.rint(b / (scales * STEP)), np.int32),
            domain=onnx_file.CONTRIB,
            channels_last=1,
        )

    def serialize(self) -> bytes:
        inputs = {"inputs": np.uint8, "links": np.int64}
        return onnx_file.model(
            self.nodes, self.constants, inputs, dict.fromkeys(self.outputs, np.uint8)
        )
