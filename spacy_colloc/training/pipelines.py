"""Pipelines made from a folder of exported models, to score them before they are bundled."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..weights.bundle import read_model
from ..weights.format import State


def pipeline_from(weights: Path, *factories: str, **chunker_config: Any) -> Language:
    """Add the named pipes to a blank pipeline, each with the folder's models."""
    analyzer = {name: read_model(name, weights) for name in ("encoder", "lemmas", "clauses")}
    chunker = {"encoders": [analyzer["encoder"]], "gives_tags": True}
    states: dict[str, Callable[[], State]] = {
        "basenp_chunker": lambda: {"chunker": chunker, "possessives": "whole"},
        "main_verb_finder": dict,
        "event_categorizer": lambda: read_model("events", weights),
        "source_attributor": lambda: read_model("sources", weights),
    }
    nlp = spacy.blank("en")
    for factory in factories:
        pipe: Any = nlp.add_pipe(
            factory, config=chunker_config if factory == "basenp_chunker" else {}
        )
        pipe.load_state(states[factory]() | {"analyzer": analyzer})
    return nlp
