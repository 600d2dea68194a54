"""Take the model out of a trained pipeline, and put it in the folder that later steps build on."""

from pathlib import Path

import spacy
import typer
from spacy.util import resolve_dot_names

from spacy_colloc.weights.bundle import write_model


def main(pipeline: Path, weights: Path) -> None:
    nlp = spacy.load(pipeline)
    [(name, pipe)] = nlp.pipeline
    if name == "event_categorizer":
        [dev_corpus] = resolve_dot_names(nlp.config.interpolate(), ["corpora.dev"])
        pipe.calibrate(dev_corpus(nlp))
    state = pipe.to_state()
    analyzer = state.pop("analyzer")
    exports = {
        "basenp_chunker": ("encoder", analyzer["encoder"]),
        "main_verb_finder": ("clauses", analyzer["clauses"]),
        "event_categorizer": ("events", state),
        "source_attributor": ("sources", state),
    }
    model_name, model = exports[name]
    write_model(model_name, model | {"trained_on": analyzer["encoder"]["digest"]}, weights)


if __name__ == "__main__":
    typer.run(main)
