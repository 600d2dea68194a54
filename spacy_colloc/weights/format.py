"""The file format of every model: a zip of one JSON tree and the arrays that it points to."""

import hashlib
import io
import json
import zipfile
import zlib
from typing import Any

import numpy as np

FORMAT_NAME = "spacy_colloc"
FORMAT_VERSION = 1
_INDEX = "model.json"

State = dict[str, Any]


class ModelFileError(ValueError):
    """A model file is damaged, foreign, of another kind, or newer than this release."""


def dumps(kind: str, state: State) -> bytes:
    """Serialize JSON values, numeric arrays and bytes. Equal states give equal bytes."""
    members: dict[str, bytes] = {}

    def store(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            array_file = io.BytesIO()
            np.save(array_file, value, allow_pickle=False)
            data, suffix = array_file.getvalue(), ".npy"
        elif isinstance(value, bytes):
            data, suffix = value, ".bin"
        else:
            raise TypeError(f"A model cannot store a {type(value).__name__}.")
        name = hashlib.sha256(data).hexdigest()[:24] + suffix  # Equal arrays are stored once.
        members[name] = data
        return {"@member": name}

    index = {"format": FORMAT_NAME, "version": FORMAT_VERSION, "kind": kind, "state": state}
    members[_INDEX] = json.dumps(index, default=store).encode()
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def loads(kind: str, data: bytes) -> State:
    """Read what `dumps` wrote for the same kind of model. Runs no pickle."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:

            def fetch(node: State) -> Any:
                if node.keys() != {"@member"}:
                    return node
                member = archive.read(node["@member"])
                if node["@member"].endswith(".npy"):
                    return np.load(io.BytesIO(member), allow_pickle=False)
                return member

            index = json.loads(archive.read(_INDEX), object_hook=fetch)
        if index["format"] != FORMAT_NAME:
            raise ValueError(f"its format is {index['format']!r}")
        version, found, state = int(index["version"]), index["kind"], dict(index["state"])
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise ModelFileError(
            f"This is not a whole spacy_colloc model file ({error}). "
            "Copy it again from its source, or save the pipeline again."
        ) from error
    if version > FORMAT_VERSION:
        raise ModelFileError(
            f"This model file has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade spacy_colloc."
        )
    if found != kind:
        raise ModelFileError(
            f"This file holds a {found!r} model, where a {kind!r} model is needed. "
            "Load the pipeline with the config that it was saved with."
        )
    return state
