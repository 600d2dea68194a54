"""The tables, statistics and figure of the collocations study, ours beside the paper's."""

from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas
from matplotlib.figure import Figure
from reporting import table
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multicomp import pairwise_tukeyhsd

from spacy_colloc.collocations.diagnostics import BANDS, conditional_probability, entropy
from spacy_colloc.learners import C45, PEBLS, DecomposableModel, NaiveBayes, Ripper

LEARNERS = {"PEBLS": PEBLS, "C4.5": C45, "Ripper": Ripper, "Naive Bayes": NaiveBayes}
LEARNERS |= {"Model search": DecomposableModel}
PROPERTIES, ORGANIZATIONS = ("CO", "SP"), ("ORe", "ORb", "PCb", "PCe")
EXPERIMENTS = [
    f"{name}-{organization}" for name, organization in product(PROPERTIES, ORGANIZATIONS)
]
PAPER = {
    1: {"CO": (0.690, 0.719, 0.584, 0.607), "SP": (0.698, 0.710, 0.737, 0.746)},
    2: {"CO": (3, 5, 6, 25, 57, 130, 396, 213, 1293), "SP": (3, 0, 0, 2, 15, 50, 91, 96, 409)},
    3: {"CO": (0.4227, 0.3865, 0.1852, 0.1495), "SP": (0.1111, 0.0941, 0.0139, 0.0039)},
    4: {"CO": (17, 0.6494, 0.9362), "SP": (17, 0.7967, 0.5541)},
    5: {"CO": (0.6980, 0.7267, 0.7322, 0.7004), "SP": (0.7110, 0.7223, 0.7228, 0.7079)},
}
ALPHA = 0.05


class Results(NamedTuple):
    """Each fold's accuracy, the diagnostics by property, the size, and the majority's share."""

    frame: pandas.DataFrame
    diagnostics: dict
    size: int
    baseline: float

    @property
    def main(self) -> pandas.DataFrame:
        frame = self.frame[self.frame.experiment.isin(EXPERIMENTS)]
        return frame.assign(
            property=frame.experiment.str[:2], organization=frame.experiment.str[3:]
        )

    @property
    def means(self) -> pandas.Series:
        return self.main.groupby("experiment").accuracy.mean()

    @property
    def searched(self) -> pandas.Series:
        return (
            self.frame[self.frame.learner == "Model search"].groupby("experiment").accuracy.mean()
        )

    def common_words(self, name: str) -> tuple[int, float, float]:
        counts = self.diagnostics[name]["common"]
        if not len(counts.words):
            return 0, np.nan, np.nan
        return len(counts.words), conditional_probability(counts).mean(), entropy(counts).mean()


def beats(frame: pandas.DataFrame, factor: str, control: str) -> set[tuple[str, str]]:
    """List the (better, worse) pairs by Tukey's HSD, after taking out the other factor's means."""
    adjusted = frame.accuracy - frame.groupby(control).accuracy.transform("mean")
    test = pairwise_tukeyhsd(adjusted, frame[factor], ALPHA)
    pairs = zip(combinations(test.groupsunique, 2), test.meandiffs, test.reject, strict=True)
    return {pair[:: -1 if gain > 0 else 1] for pair, gain, differs in pairs if differs}


def beside(number: int, header: list[str], ours: dict) -> str:
    rows = [
        [label, *(f"{value:.3f}" if isinstance(value, float) else value for value in values)]
        for name in PROPERTIES
        for label, values in [(name, ours[name]), (f"{name} (paper)", PAPER[number][name])]
    ]
    return table(["", *header], rows)


def findings(results: Results, anova: pandas.Series, better: set, better_learners: set) -> str:
    over_range = [name for name in EXPERIMENTS if "-OR" in name]
    co_per_class = ["CO-PCb", "CO-PCe"]
    rest = [name for name in EXPERIMENTS if name not in co_per_class]
    searched, (co, sp) = results.searched, map(results.common_words, PROPERTIES)
    conflicts = {name: own["diagnosis"].conflicts for name, own in results.diagnostics.items()}

    def moved(rerun: str, name: str, base: str = "") -> float:
        return abs(searched[f"{name} {rerun}"] - searched[base or name])

    claims = {
        "Property and organization interact": anova["property:organization"] < ALPHA,
        "SP-PCe has the best mean": results.means.idxmax() == "SP-PCe",
        "SP-PCe beats every over-range experiment": all(
            ("SP-PCe", n) in better for n in over_range
        ),
        "SP-PCe and SP-PCb do not differ": not better
        & {("SP-PCe", "SP-PCb"), ("SP-PCb", "SP-PCe")},
        "CO-PCb and CO-PCe are worse than all others": set(product(rest, co_per_class)) <= better,
        "CO-ORb beats CO-ORe": ("CO-ORb", "CO-ORe") in better,
        "PEBLS is below the other four learners": all(
            (n, "PEBLS") in better_learners for n in list(LEARNERS)[1:]
        ),
        "The other four do not differ": all(worse == "PEBLS" for _, worse in better_learners),
        "The learner does not change that interaction": anova["learner:property:organization"]
        >= ALPHA,
        "CO words conflict more than SP words": all(
            conflicts["CO"][o] > conflicts["SP"][o] for o in ("PCb", "PCe")
        ),
        "The same words are more decisive under SP": sp[1] > co[1] and sp[2] < co[2],
        "Mapping over-range words to classes moves accuracy by under 0.01": all(
            moved("mapped", f"{n}-PC{form}", f"{n}-OR{form}") < 0.01
            for n, form in product(PROPERTIES, "be")
        ),
        "s = 1 moves SP-PCe by under 0.01": moved("s=1", "SP-PCe") < 0.01,
        "Dropping words seen once moves SP by under 0.003": all(
            moved("no singletons", f"SP-PC{form}") < 0.003 for form in "be"
        ),
    }
    return table(
        ["The paper's finding", "Here"],
        [[c, "repeats" if ok else "**does not repeat**"] for c, ok in claims.items()],
    )


def sections_of(results: Results) -> Iterator[str]:
    frame, searched, found = results.main, results.searched, results.diagnostics
    anova = anova_lm(ols("accuracy ~ learner * property * organization", frame).fit()).dropna()
    better, better_learners = (
        beats(frame, "experiment", "learner"),
        beats(frame, "learner", "experiment"),
    )
    yield f"{results.size:,} sentences. The commonest class has {results.baseline:.1%}."
    yield "### Findings"
    yield findings(results, anova["PR(>F)"], better, better_learners)
    yield "### Table 1: mean accuracy of the five learners"
    yield beside(
        1,
        [*ORGANIZATIONS],
        {n: [results.means[f"{n}-{o}"] for o in ORGANIZATIONS] for n in PROPERTIES},
    )
    yield "### Table 2: per-class words by frequency, in one training fold"
    yield beside(
        2, [*BANDS], {name: own["diagnosis"].frequencies.values() for name, own in found.items()}
    )
    yield "### Table 3: share of sentences with conflicting words"
    shares = {
        name: [
            each[o]
            for o in ("PCb", "PCe")
            for each in (own["diagnosis"].conflicts, own["repeated"])
        ]
        for name, own in found.items()
    }
    yield beside(3, ["PCb", "PCb, seen twice or more", "PCe", "PCe, seen twice or more"], shares)
    yield "### Table 4: frequent words that both properties select"
    yield beside(
        4,
        ["Words", "Mean P(class | word)", "Mean entropy, nats"],
        {n: results.common_words(n) for n in PROPERTIES},
    )
    yield "### Table 5: over-range words in the per-class forms, with model search"
    mapped = {
        n: [searched[f"{n}-{o}" + " mapped" * ("PC" in o)] for o in ORGANIZATIONS]
        for n in PROPERTIES
    }
    yield beside(5, [*ORGANIZATIONS], mapped)
    yield "### Reruns, with model search"
    reruns = ["", " s=1", " no singletons"]
    rows = [
        [n, *(f"{searched[n + rerun]:.3f}" for rerun in reruns)] for n in EXPERIMENTS if "PC" in n
    ]
    yield table(["", "As above", "s = 1", "Without words seen once"], rows)
    yield "### Analysis of variance"
    rows = [[name, int(row.df), row.F, f"{row['PR(>F)']:.2g}"] for name, row in anova.iterrows()]
    yield table(["Effect", "df", "F", "p"], rows)
    yield f"### Tukey's HSD, at {ALPHA}"
    rows = [
        [name, f"{mean:.3f}", ", ".join(sorted(worse for one, worse in pairs if one == name))]
        for factor, pairs in [("experiment", better), ("learner", better_learners)]
        for name, mean in frame.groupby(factor).accuracy.mean().sort_values(ascending=False).items()
    ]
    yield table(["", "Mean", "Significantly better than"], rows)
    yield "### Diagnostics"
    yield from (f"```\n{name}\n{own['diagnosis']}\n```" for name, own in found.items())


def report(results: dict[str, Results], picture: str, *, is_ours: bool) -> Iterator[str]:
    yield "# The collocations study"
    yield (
        "Written by `spacy project run collocations-study`. Ten random folds of the sentences, "
        "with words selected anew in each, k = 0.5, and seven other features. The paper had "
        "2,544 WSJ clauses with other labels, so its accuracies cannot be compared with these; "
        "its findings can." + " Our event labels are model-labelled." * is_ours
    )
    yield f"![Figure 1: accuracy of each learner]({picture})"
    for title, own in results.items():
        yield f"## {title}"
        yield from sections_of(own)


def figure(results: dict[str, Results], path: Path) -> None:
    """Draw the paper's Figure 1. It gives no numbers for its bars, so its means are marked."""
    picture = Figure(figsize=(9, 3.2 * len(results)), layout="constrained")
    for axes, (title, own) in zip(
        picture.subplots(len(results), squeeze=False)[:, 0], results.items()
    ):
        means = own.main.pivot_table("accuracy", "experiment", "learner").loc[
            EXPERIMENTS, list(LEARNERS)
        ]
        means.plot.bar(ax=axes, rot=0, width=0.8, legend=False)
        paper = [value for name in PROPERTIES for value in PAPER[1][name]]
        axes.plot(paper, "k_", markersize=30, label="Paper's mean")
        axes.set(title=title.replace("$", r"\$"), xlabel="", ylabel="Accuracy")
        axes.set_ylim(min(0.5, means.min(axis=None) - 0.05), 1)
    picture.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=6)
    picture.savefig(path, dpi=90)
