"""Layers of a model's own over the frozen encoder."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..arrays import Array, Bools, Bytes, Ints
from .heads import Heads
from .network import Inputs, Loss, Network, flag_columns
from .shared import Encoder, EncoderPass


class Shape(NamedTuple):
    """The size of an upper network. Its most frequent `words` get embeddings of their own."""

    width: int
    layers: Sequence[str]
    words: int
    embedding_width: int


class Evidence(NamedTuple):
    """What an upper network reads of a batch. See `Inputs` for `first` and `links`."""

    encoded: EncoderPass
    flags: Bools  # A row for each.
    first: Bools
    links: Mapping[str, Ints]

    def create_network(self, encoder: Encoder, heads: Heads, shape: Shape) -> Network:
        """Start a network for evidence like this, with the encoder's embeddings as its own."""
        table = encoder.network.vectors()[: shape.words, : shape.embedding_width]
        given_width = self.encoded.vectors.shape[1] + len(self.flags)
        return Network.create(table, given_width, shape.width, shape.layers, heads)

    def outputs(self, network: Network) -> Bytes:
        """Return each word's 8-bit scores."""
        return network.predict(network.embed(self._rows(network)), self._inputs())[1]

    def update(self, network: Network, get_loss: Loss, drop: float) -> float:
        """Add up the gradient of this batch, and return its loss."""
        return network.update(self._rows(network), self._inputs(), get_loss, drop)

    def _rows(self, network: Network) -> Array:
        rows = self.encoded.word_rows
        return (rows * (rows < network.row_count))[:, None]

    def _inputs(self) -> Inputs:
        given = [self.encoded.vectors, flag_columns(self.flags)]
        return Inputs(given, self.first, self.links)
