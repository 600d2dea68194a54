"""The factories. spaCy imports this for every pipeline, so all else is imported on first use."""

from typing import Any, Literal

from spacy.language import Language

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
