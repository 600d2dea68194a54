"""The factories. spaCy imports this for every pipeline, so all else is imported on first use."""

from typing import Any, Literal

from spacy.language import Language
from spacy.tokens import Doc

_ANALYSIS = ["token.tag", "token.pos", "token.lemma", "token.is_sent_start", "doc.spans"]
_ENGLISH_ONLY = (
    "It reads English tags and main verbs, so it cannot be trained for another language. "
    "Train your own `basenp_chunker` (docs/own-chunks.md), or spaCy's `textcat`."
)


def _prepare(nlp: Language, name: str) -> None:
    from .base import require_english
    from .extensions import register_extensions

    require_english(nlp, name, _ENGLISH_ONLY)
    register_extensions()


@Language.factory(
    "basenp_chunker",
    default_config={
        "model": {"@architectures": "spacy_colloc.BundledChunker.v1"},
        "possessives": None,
        "scorer": {"@scorers": "spacy_colloc.ChunkScorer.v1"},
    },
    assigns=_ANALYSIS,
    default_score_weights={"basenp_p": 0.0, "basenp_r": 0.0, "basenp_f": 1.0},
)
def make_chunker(
    nlp: Language, name: str, model: Any, possessives: Literal["whole", "split"] | None, scorer: Any
) -> Any:
    """Make the pipe behind `doc.noun_chunks`."""
    from .chunker import BaseNPChunker

    return BaseNPChunker(nlp, name, model, possessives=possessives, scorer=scorer)


@Language.factory(
    "main_verb_finder",
    default_config={"scorer": {"@scorers": "spacy_colloc.MainVerbScorer.v1"}},
    assigns=_ANALYSIS,
    default_score_weights={"main_verb_f": 1.0, "subject_f": 0.0},
)
def make_main_verb_finder(nlp: Language, name: str, scorer: Any) -> Any:
    """Make the pipe behind `doc.spans["main_verbs"]`."""
    from .main_verbs import MainVerbFinder

    _prepare(nlp, name)
    return MainVerbFinder(nlp, name, scorer)


@Language.factory(
    "collocation_features",
    default_config={
        "property": "sp",
        "organization": "PCe",
        "subproperties": None,
        "selection": None,
        "threshold": 0.5,
        "min_count": 1,
        "top": 20,
    },
    assigns=[*_ANALYSIS, "span._.collocations", "span._.collocation_features"],
)
def make_collocation_features(
    nlp: Language,
    name: str,
    property: Any,
    organization: str,
    subproperties: Any,
    selection: str | None,
    threshold: float,
    min_count: int,
    top: int,
) -> Any:
    """Make the pipe behind `sent._.collocation_features`."""
    from ..collocations.features import Settings
    from .collocations import CollocationFeatures

    _prepare(nlp, name)
    settings = Settings(property, organization, subproperties, selection, threshold, min_count, top)
    return CollocationFeatures(nlp, name, settings)


@Language.factory(
    "event_categorizer",
    default_config={
        "model": {"@architectures": "spacy_colloc.BundledCategorizer.v1"},
        "collocations": {},
        "scorer": {"@scorers": "spacy_colloc.EventScorer.v1"},
    },
    assigns=[*_ANALYSIS, "span._.event_class", "doc._.event_class"],
    default_score_weights={"event_acc": 0.7, "event_macro_f": 0.3, "event_per_type": None},
)
def make_categorizer(
    nlp: Language, name: str, model: Any, collocations: dict[str, Any], scorer: Any
) -> Any:
    """Make the pipe behind `sent._.event_class`."""
    from ..collocations.features import Settings
    from .categorizer import EventCategorizer

    _prepare(nlp, name)
    return EventCategorizer(nlp, name, model, Settings(**collocations), scorer)


@Language.factory(
    "source_attributor",
    default_config={"cues": {}, "scorer": {"@scorers": "spacy_colloc.AttributionScorer.v1"}},
    assigns=[*_ANALYSIS, "doc._.attributions"],
    default_score_weights={"source_f": 0.2, "cue_f": 0.2, "content_f": 0.2, "attribution_f": 0.4},
)
def make_attributor(nlp: Language, name: str, cues: dict[str, list[str]], scorer: Any) -> Any:
    """Make the pipe behind `doc._.attributions`."""
    from .attributor import SourceAttributor

    _prepare(nlp, name)
    return SourceAttributor(nlp, name, cues, scorer)


@Language.component("merge_basenps", requires=["doc.spans"], retokenizes=True)
def merge_basenps(doc: Doc) -> Doc:
    """Merge each chunk into one token, and keep our other annotations valid."""
    from .merge import merge_chunks

    return merge_chunks(doc)
