"""Rerun Wiebe et al. 1998: 2 properties x 4 organizations x 5 learners, over ten folds."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
import spacy
import typer
from collocations_report import EXPERIMENTS, LEARNERS, Results, figure, report
from joblib import Parallel, delayed
from reporting import publish
from sklearn.model_selection import KFold
from tqdm import tqdm

from spacy_colloc.cli.labelled import read_labelled
from spacy_colloc.cli.records import UsageError
from spacy_colloc.collocations import diagnostics
from spacy_colloc.collocations.features import FeatureSet, Settings
from spacy_colloc.collocations.properties import Occurrences
from spacy_colloc.collocations.selection import keys_of
from spacy_colloc.collocations.table import ALL_KEYS, sentence_table
from spacy_colloc.encoder.words import Words
from spacy_colloc.events.clues import Clues
from spacy_colloc.events.gold import gold_events, labels_of
from spacy_colloc.syntax.analysis import Analysis, Analyzer
from spacy_colloc.training.article_corpus import to_reference
from spacy_colloc.training.articles import event_articles

FOLDS = 10
TOP = {"e": 20, "b": 19}  # The paper's numbers of over-range words.


def settings_of(experiment: str) -> Settings:
    name, organization = experiment.split("-")
    return Settings(name.lower(), organization, top=TOP[organization[-1]])


# The paper runs these with model search alone.
RERUNS = {
    f"{name} {rerun}": replace(settings_of(name), **changes)
    for rerun, changes in {
        "mapped": {"selection": "over_range"},
        "s=1": {"subproperties": "single"},
        "no singletons": {"min_count": 2},
    }.items()
    for name in EXPERIMENTS
    if "-PC" in name
}


class Sentences:
    """Labelled sentences, tagged once, with their seven other features and their folds."""

    def __init__(self, articles: list[dict]) -> None:
        nlp = spacy.blank("en")
        docs = [to_reference(article, nlp) for article in articles]
        analysis = Analysis(Words(docs), Analyzer.from_folder(None))
        self.labels, self.table = labels_of(docs), sentence_table(analysis, ALL_KEYS)
        self.classes = gold_events(analysis, self.labels).classes
        self.others = np.column_stack(list(Clues(analysis).other_features().values()))
        labelled = (self.classes >= 0).nonzero()[0]
        if len(labelled) < 2 * FOLDS:
            raise UsageError(f"Ten folds need at least {2 * FOLDS} sentences. Add more.")
        splits = KFold(FOLDS, shuffle=True, random_state=0).split(labelled)
        self.folds = [(labelled[train], labelled[test]) for train, test in splits]

    def select(self, settings: Settings, occurrences: Occurrences, train: np.ndarray) -> FeatureSet:
        classes = np.full(len(self.classes), -1)
        classes[train] = self.classes[train]
        return FeatureSet.fit(settings, occurrences, classes, self.labels, self.table.string)

    def tasks(self, name: str, settings: Settings, learners: list[str]):
        occurrences = settings.compiled.find(self.table)
        for fold, (train, test) in enumerate(self.folds):
            codes = self.select(settings, occurrences, train).codes(occurrences, len(self.classes))
            X = np.hstack([codes, self.others])
            data = (X[train], self.classes[train], X[test], self.classes[test])
            yield from (delayed(accuracy)(name, learner, fold, *data) for learner in learners)

    def diagnose(self) -> dict:
        """Measure the per-class words of the first training fold, as Tables 2 to 4 do."""
        train, found, fitted = self.folds[0][0], {}, {}
        for name in ("CO", "SP"):
            settings = settings_of(f"{name}-PCe")
            occurrences = settings.compiled.find(self.table)
            own = occurrences.where(np.isin(occurrences.units, train))
            fitted[name] = self.select(settings, own, train)
            repeated = self.select(replace(settings, min_count=2), own, train)
            found[name] = {
                "diagnosis": diagnostics.measure(fitted[name], own, len(train)),
                "repeated": diagnostics.conflicts(repeated, own, len(train)),
            }
        frequent = {
            n: f.counts.where(f.counts.totals >= diagnostics.FREQUENT) for n, f in fitted.items()
        }
        keys = {
            name: keys_of(counts.subproperties, counts.words) for name, counts in frequent.items()
        }
        for name, counts in frequent.items():
            found[name]["common"] = counts.where(
                np.isin(keys[name], np.intersect1d(*keys.values()))
            )
        return found


def accuracy(name: str, learner: str, fold: int, X, y, X_test, y_test) -> tuple:
    return name, learner, fold, LEARNERS[learner]().fit(X, y).score(X_test, y_test)


def study(title: str, articles: list[dict]) -> Results:
    sentences = Sentences(articles)
    plans = [(name, settings_of(name), list(LEARNERS)) for name in EXPERIMENTS]
    plans += [(name, settings, ["Model search"]) for name, settings in RERUNS.items()]
    tasks = (task for plan in plans for task in sentences.tasks(*plan))
    total = FOLDS * sum(len(plan[2]) for plan in plans)
    rows = tqdm(Parallel(n_jobs=-1, return_as="generator")(tasks), title, total, mininterval=2)
    frame = pandas.DataFrame(rows, columns=["experiment", "learner", "fold", "accuracy"])
    counts = np.bincount(sentences.classes[sentences.classes >= 0])
    return Results(frame, sentences.diagnose(), counts.sum(), counts.max() / counts.sum())


def main(
    archives: Path,
    labels: Path,
    metrics: Path,
    data: str = "",
    text_field: str = "text",
    label_field: str = "label",
) -> None:
    if data:
        rows = read_labelled(Path(data), text_field, label_field)
        own = [
            {"text": t, "sentences": [{"start": 0, "end": len(t), "label": c}]} for t, c, _ in rows
        ]
        name, corpora = "collocations-own", {"own": (Path(data).name, own)}
    else:
        files = [labels / f"events-{part}.jsonl" for part in ("train", "dev")]
        articles = [article for file in files for article in event_articles(file, archives)]
        wsj = [article for article in articles if article["corpus"] == "wsj"]
        name, corpora = "collocations", {"wsj": ("WSJ", wsj), "all": ("All corpora", articles)}
    results = {key: study(*corpus) for key, corpus in corpora.items()}
    titled = {corpora[key][0]: own for key, own in results.items()}
    figures = {key: own.means.round(4).to_dict() for key, own in results.items()}
    publish(metrics, name, report(titled, f"{name}.png", is_ours=not data), figures)
    figure(titled, metrics / f"{name}.png")


if __name__ == "__main__":
    try:
        typer.run(main)
    except UsageError as error:
        sys.exit(str(error))
