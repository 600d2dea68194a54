"""Writes the few ONNX messages that our graphs need, by the field numbers of onnx.proto.

The `onnx` package would do this too, but importing it takes four times as long as all the rest
of our start-up.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..arrays import Array

CONTRIB = "com.microsoft"  # ONNX Runtime's own operators.

_IR_VERSION = 8
_OPERATOR_SETS = {"": 14, CONTRIB: 1}
_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
_INTEGER_ATTRIBUTE = 2


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _message(*fields: tuple[int, int | str | bytes]) -> bytes:
    """Encode (field number, value) pairs in protobuf's wire format."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def node(
    operator: str, inputs: Iterable[str], output: str, domain: str, **attributes: int
) -> bytes:
    """Encode a NodeProto."""
    settings = [_message((1, k), (3, v), (20, _INTEGER_ATTRIBUTE)) for k, v in attributes.items()]
    named = [(1, name) for name in inputs]
    return _message(*named, (2, output), (4, operator), *((5, s) for s in settings), (7, domain))


def tensor(name: str, array: Array) -> bytes:
    """Encode a TensorProto."""
    data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    sizes = [(1, size) for size in array.shape]
    return _message(*sizes, (2, _ELEMENT_TYPES[array.dtype.name]), (8, name), (9, data))


def _value(name: str, dtype: Any) -> bytes:
    element = _message((1, _ELEMENT_TYPES[np.dtype(dtype).name]))
    return _message((1, name), (2, _message((1, element))))


def model(
    nodes: Iterable[bytes],
    tensors: Iterable[bytes],
    inputs: Mapping[str, Any],
    outputs: Mapping[str, Any],
) -> bytes:
    """Encode a ModelProto. The inputs and outputs are given with their numpy types."""
    graph = _message(
        *((1, each) for each in nodes),
        (2, "network"),
        *((5, each) for each in tensors),
        *((11, _value(*each)) for each in inputs.items()),
        *((12, _value(*each)) for each in outputs.items()),
    )
    sets = [(8, _message((1, domain), (2, version))) for domain, version in _OPERATOR_SETS.items()]
    return _message((1, _IR_VERSION), (7, graph), *sets)
