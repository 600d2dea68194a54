"""The encoder that the models share."""

import hashlib
import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain, repeat
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from thinc.api import Optimizer

from ..arrays import Array, Bytes, Floats
from ..weights.bundle import read_model
from ..weights.format import State
from .heads import Heads
from .network import Inputs, Network, flag_columns
from .spelling import FEATURE_COUNT, spelling_features
from .words import GLUED, LINE, PARAGRAPH, Words

SPACING_FLAGS = 6
# The flags of each pair of spacings: before a word, and after it.
_SPACING_COLUMNS = flag_columns(
    np.array(
        [side == kind for side in divmod(np.arange(16), 4) for kind in (GLUED, LINE, PARAGRAPH)]
    )
).copy()
_MOST_CACHED_TYPES = 150_000  # 19 MB of vectors at width 128.
_WORD_DROPOUT = 0.04  # Teaches the network to read a word that it does not know by its affixes.


class EncoderPass(NamedTuple):
    """For each word: its context vector, its 8-bit scores, and its row (0 for an unknown word)."""

    vectors: Bytes
    scores: Bytes
    word_rows: Array


def choose_features(words: Counter[str], *, least_count: int = 2) -> list[str]:
    """List the spelling features worth a row: the words by falling frequency, then the rest."""
    counts: Counter[str] = Counter()
    types: Counter[str] = Counter()
    for word, count in words.items():
        features = spelling_features(word)
        for feature in features:
            counts[feature] += count
        types.update(features)
    ranked = [feature for feature, count in counts.most_common() if count >= least_count]
    # An affix of one or two words says nothing that their own rows do not.
    least_types = 2 if len(words) < 20_000 else 5
    affixes = [name for name in ranked if name[0] == "#" or types[name] >= least_types]
    return [name for name in ranked if name[0] == "="] + [a for a in affixes if a[0] != "="]


class _Numbering(dict[int, int]):
    """Numbers keys as they are first looked up."""

    def __init__(self) -> None:
        self._new: list[int] = []

    def __missing__(self, key: int) -> int:
        self._new.append(key)
        number = self[key] = len(self)
        return number

    def take_new(self) -> list[int]:
        new, self._new = self._new, []
        return new


class Encoder:
    """Reads spelling and spacing, one paragraph at a time.

    A loaded encoder is frozen and shared by every model that names its digest; `thaw` gives a
    copy to train.
    """

    _loaded: "WeakValueDictionary[str, Encoder]" = WeakValueDictionary()

    def __init__(self, features: Sequence[str], network: Network, digest: str = "") -> None:
        self.features, self.network, self._digest = list(features), network, digest
        self._rows = {feature: row for row, feature in enumerate(features, 1)}
        self._lock = threading.Lock()
        self._forget_types()

    @classmethod
    def create(
        cls,
        features: Sequence[str],
        heads: Heads,
        width: int,
        layers: Sequence[str],
        vectors: Floats | None = None,
    ) -> "Encoder":
        """Start an encoder. `vectors` are starting points for the first features' rows."""
        table = np.random.normal(0, 0.1, (len(features) + 1, width - SPACING_FLAGS)).astype("f")
        if vectors is not None:
            start = vectors[:, : table.shape[1]]
            table[1 : len(start) + 1, : start.shape[1]] = start
        return cls(features, Network.create(table, SPACING_FLAGS, width, layers, heads))

    @classmethod
    def from_state(cls, state: State) -> "Encoder":
        """Return the encoder with this digest if it is in use already, or else build it."""
        return cls._loaded.get(state["digest"]) or cls._loaded.setdefault(
            state["digest"], cls(state["features"], Network(state["network"]), state["digest"])
        )

    def to_state(self) -> State:
        """Return what `from_state` takes."""
        network = self.network.to_state()
        digest = self._digest
        if not digest:
            hasher = hashlib.sha256(repr((self.features, network["heads"])).encode())
            for array in [network["table"], *chain(*network["weights"])]:
                hasher.update(array.tobytes())
            digest = hasher.hexdigest()
        return {"digest": digest, "features": self.features, "network": network}

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder.from_state, (self.to_state(),)

    def thaw(self) -> "Encoder":
        """Return an encoder that may be trained without changing anyone else's."""
        return Encoder(self.features, Network(self.network.to_state())) if self._digest else self

    def encode(self, words: Words) -> EncoderPass:
        """Run on a batch, unless that was done for this batch or by an earlier pipe."""
        if self not in words.shared:
            embedded, word_rows = self._embed(words)
            vectors, scores = self.network.predict(embedded, _inputs(words))
            words.shared[self] = EncoderPass(vectors, scores, word_rows)
        return words.shared[self]

    def update(self, words: Words, targets: Mapping[str, Floats], drop: float) -> float:
        """Add up the gradient of a batch, and return its loss."""
        with self._lock:
            slots = self._slots_of(words)
            rows = self._type_rows[slots]
        rows[np.random.random(len(rows)) < _WORD_DROPOUT, 0] = 0
        get_loss = partial(self.network.heads.loss, targets=targets)
        return self.network.update(rows, _inputs(words), get_loss, drop)

    def finish_update(self, optimizer: Optimizer) -> None:
        """Apply the gradients."""
        self.network.finish_update(optimizer)
        self._embedded_types = 0

    def _forget_types(self) -> None:
        self._slots = _Numbering()
        self._type_rows: Array = np.empty((0, FEATURE_COUNT), dtype=np.int32)
        self._type_vectors = self.network.embed(self._type_rows)
        self._embedded_types = 0

    def _slots_of(self, words: Words) -> Array:
        """Number each word's type, spelling out the types that are new."""
        if len(self._slots) > _MOST_CACHED_TYPES:
            self._forget_types()
        slots = np.fromiter(
            map(self._slots.__getitem__, words.orths.tolist()), np.int64, len(words)
        )
        if new := self._slots.take_new():
            known = len(self._slots)
            self._type_rows = _with_room(self._type_rows, known)
            try:
                self._type_rows[known - len(new) : known] = self._spell(map(words.string, new))
            except BaseException:  # An interrupt must not leave types numbered but not spelled.
                self._forget_types()
                raise
        return slots

    def _spell(self, texts: Iterable[str]) -> Array:
        features = chain.from_iterable(map(spelling_features, texts))
        rows = np.fromiter(map(self._rows.get, features, repeat(0)), np.int32)
        return rows.reshape(-1, FEATURE_COUNT)

    def _embed(self, words: Words) -> tuple[Bytes, Array]:
        with self._lock:
            slots = self._slots_of(words)
            done, known = self._embedded_types, len(self._slots)
            if done < known:
                self._type_vectors = _with_room(self._type_vectors, known)
                self._type_vectors[done:known] = self.network.embed(self._type_rows[done:known])
                self._embedded_types = known
            return self._type_vectors.take(slots, axis=0), self._type_rows[slots, 0]


@cache
def bundled_encoder() -> Encoder:
    """Return the bundled English encoder."""
    return Encoder.from_state(read_model("encoder"))


def _with_room(array: Array, rows: int) -> Array:
    """Grow an array by doubling, so that filling it takes linear time."""
    if rows <= len(array):
        return array
    grown = np.empty((2 * rows, *array.shape[1:]), dtype=array.dtype)
    grown[: len(array)] = array
    return grown


def _inputs(words: Words) -> Inputs:
    kinds = 4 * words.spacing + words.spacing_after
    return Inputs([_SPACING_COLUMNS.take(kinds, axis=0)], words.paragraph_starts, {})
