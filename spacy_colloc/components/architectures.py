"""The models that a config can name under `@architectures`. Each is imported when it is asked for."""

from ..chunking.model import ChunkModel
from ..chunking.network import BundledChunker, NetworkChunker

_LAYERS = ["-1 +1", "-1 +1", "-2 +2", "-4 +4", "-1 +1", "-1 +1"]


def bundled_chunker() -> ChunkModel:
    """The bundled English network."""
    return BundledChunker()


def network_chunker(
    width: int = 128, layers: list[str] = _LAYERS, separate: bool = False
) -> ChunkModel:
    """A new network, or with `separate` one for each encoding."""
    return NetworkChunker(width=width, layers=layers, separate=separate)
