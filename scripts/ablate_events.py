"""Measure what each input of the categorizer adds, by cross-validation."""

from pathlib import Path

import srsly
import typer
from joblib import Parallel, delayed
from reporting import publish, table
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config

from spacy_colloc.events.clues import INPUTS
from spacy_colloc.training import scorers
from spacy_colloc.training.article_corpus import scored_example

FOLDS = 5
MODEL = "components.event_categorizer.model"
VARIANTS = {"all inputs": list(INPUTS)}
VARIANTS |= {f"without {name}": [other for other in INPUTS if other != name] for name in INPUTS}


def class_pairs(config: Path, overrides: dict, held_out: list[dict]) -> list:
    nlp = init_nlp(load_config(config, overrides))
    train(nlp)
    examples = [scored_example(article, nlp) for article in held_out]
    return [
        pair
        for each in examples
        for pair in scorers.class_pairs(nlp(each.predicted), each.reference)
    ]


def main(
    config: Path, corpus: Path, weights: Path, work: Path, metrics: Path, steps: int = 700
) -> None:
    articles = list(srsly.read_jsonl(corpus / "articles/events-train.jsonl"))
    work.mkdir(parents=True, exist_ok=True)
    tasks = {}
    for fold in range(FOLDS):
        srsly.write_jsonl(work / f"{fold}.jsonl", articles[fold::FOLDS])
        overrides = {
            "paths.corpus": str(corpus),
            "paths.weights": str(weights),
            "corpora.train.folder": str(work),
            "corpora.train.copies": {str(other): 2 for other in range(FOLDS) if other != fold},
            "training.max_steps": steps,
            "training.eval_frequency": steps,
        }
        for name, inputs in VARIANTS.items():
            own = overrides | {f"{MODEL}.inputs": inputs}
            tasks[name, fold] = delayed(class_pairs)(config, own, articles[fold::FOLDS])
    results = dict(zip(tasks, Parallel(n_jobs=-1)(tasks.values()), strict=True))
    scores = {
        name: scorers.class_scores(p for fold in range(FOLDS) for p in results[name, fold])
        for name in VARIANTS
    }
    method = (
        f"Written by `spacy project run ablate-events`. {FOLDS} folds over the training documents, "
        "scored from raw text. The event teacher has seen every fold, so these networks learn "
        "without it, from four fifths of the model-labelled sentences alone."
    )
    rows = [
        [name, 100 * own["event_acc"], 100 * own["event_macro_f"]] for name, own in scores.items()
    ]
    publish(
        metrics,
        "event-inputs",
        ["# What each input adds", method, table(["", "Accuracy", "Macro F"], rows)],
    )


if __name__ == "__main__":
    typer.run(main)
