"""The models that a config can name under `@architectures`. Heavy ones import lazily."""

from pathlib import Path
from typing import Any

from ..chunking.model import ChunkModel
from ..chunking.network import BundledChunker, NetworkChunker, SavedNetworkChunker
from ..chunking.tagged import CORPUS_TAGS
from ..encoder.upper import Shape
from ..events.clues import INPUTS
from ..events.model import BundledCategorizer, EventModel, NetworkCategorizer

_EVENT_LAYERS = [
    "",
    "-1 +1",
    "-2 +2 main_verb subject",
    "verb_before verb_after mark_before mark_after",
    "-1 +1 main_verb",
]
_LAYERS = ["-1 +1", "-1 +1", "-2 +2", "-4 +4", "-1 +1", "-1 +1"]


def bundled_chunker() -> ChunkModel:
    """The bundled English network."""
    return BundledChunker()


def network_chunker(
    width: int = 96, layers: list[str] = _LAYERS, separate: bool = False
) -> ChunkModel:
    """A new network, or with `separate` one for each encoding."""
    return NetworkChunker(width=width, layers=layers, separate=separate)


def saved_network_chunker(path: str, component: str = "basenp_chunker") -> ChunkModel:
    """The network of the trained pipeline at `path`."""
    return SavedNetworkChunker(Path(path, component))


def classifier_chunker(
    estimator: str,
    params: dict[str, Any] | None = None,
    reach: int = 2,
    words: bool = True,
    second_stage: bool = False,
    encoding: str = "vote",
    tags: str = CORPUS_TAGS,
) -> ChunkModel:
    """A scikit-learn classifier, ours or any other, over a window of words and tags."""
    from ..chunking.word_taggers import ClassifierChunker
    from ..learners.outside import classifier_class

    classifier = classifier_class(estimator)(**(params or {}))
    return ClassifierChunker(
        classifier,
        reach=reach,
        words=words,
        second_stage=second_stage,
        encoding=encoding,
        tags=tags,
    )


def mbl_chunker(k: int = 3, encoding: str = "vote", tags: str = CORPUS_TAGS) -> ChunkModel:
    """IB1-IG over four words and tags to each side, with a second stage."""
    return classifier_chunker(
        "spacy_colloc.learners.IB1IG", {"k": k}, 4, True, True, encoding, tags
    )


def igtree_chunker(encoding: str = "vote", tags: str = CORPUS_TAGS) -> ChunkModel:
    """IGTree over four words and tags to each side, with a second stage."""
    return classifier_chunker("spacy_colloc.learners.IGTree", {}, 4, True, True, encoding, tags)


def c50_chunker(encoding: str = "vote", tags: str = CORPUS_TAGS) -> ChunkModel:
    """A decision tree with value grouping, over two tags to each side."""
    params = {"group_values": True}
    return classifier_chunker("spacy_colloc.learners.C45", params, 2, False, False, encoding, tags)


def maxent_chunker(
    C: float = 1.0, iterations: int = 100, encoding: str = "vote", tags: str = CORPUS_TAGS
) -> ChunkModel:
    """A maximum entropy tagger. `C` is the inverse of its L2 penalty."""
    from ..chunking.maxent import MaxEntChunker

    return MaxEntChunker(C=C, iterations=iterations, encoding=encoding, tags=tags)


def mbsl_chunker(
    contexts: list[int] | None = None,
    thresholds: list[float] | None = None,
    tags: str = CORPUS_TAGS,
) -> ChunkModel:
    """Memory-based sequence learning, tuned over the given contexts and thresholds."""
    from ..chunking.mbsl import MBSLChunker

    return MBSLChunker(
        contexts=contexts or [2, 3], thresholds=thresholds or [0.5, 0.6, 0.7], tags=tags
    )


def allis_chunker(least_gain: int = 2, tags: str = CORPUS_TAGS) -> ChunkModel:
    """A regular grammar, refined by exceptions."""
    from ..chunking.allis import ALLiSChunker

    return ALLiSChunker(least_gain=least_gain, tags=tags)


def snow_chunker(passes: int = 6, tags: str = CORPUS_TAGS) -> ChunkModel:
    """Winnow predictors of open and close brackets, and their combinator."""
    from ..chunking.snow import SNoWChunker

    return SNoWChunker(passes=passes, tags=tags)


def ensemble_chunker(
    members: dict[str, Any],
    method: str = "majority",
    best_n: int | None = None,
    tuning_share: float = 0.1,
    tags: str = CORPUS_TAGS,
) -> ChunkModel:
    """Any chunkers, combined by a vote or a stacked classifier."""
    from ..chunking.ensemble import Ensemble

    return Ensemble(members, method=method, best_n=best_n, tuning_share=tuning_share, tags=tags)


def bundled_categorizer() -> EventModel:
    """The bundled network of the six event classes."""
    return BundledCategorizer()


def network_categorizer(
    width: int = 96,
    layers: list[str] = _EVENT_LAYERS,
    words: int = 16000,
    embedding_width: int = 48,
    inputs: list[str] | None = None,
) -> EventModel:
    """A new network over the frozen encoder."""
    shape = Shape(width, layers, words, embedding_width)
    return NetworkCategorizer(shape, INPUTS if inputs is None else inputs)


def estimator_categorizer(estimator: str, params: dict[str, Any] | None = None) -> EventModel:
    """A scikit-learn classifier, ours or any other, named by its import path."""
    from ..events.estimator import EstimatorCategorizer

    return EstimatorCategorizer(estimator, params or {})
