"""Rerun Tjong Kim Sang et al. 2000: seven learners, and every way to combine them."""

import hashlib
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import spacy
import typer
from reporting import publish, table
from spacy.tokens import Doc
from tqdm import tqdm

import spacy_colloc
from spacy_colloc.chunking.brackets import (
    ENCODINGS,
    Brackets,
    Phrases,
    brackets_of,
    decode,
    f_score,
    matching,
    shortest_pairs,
    vote,
)
from spacy_colloc.chunking.combination import METHODS, Combiner
from spacy_colloc.chunking.model import stored_phrases
from spacy_colloc.chunking.tagged import CORPUS_TAGS, Tagged, TagReader
from spacy_colloc.chunking.word_taggers import WordTagger
from spacy_colloc.cli.writers import finished_file
from spacy_colloc.components import architectures
from spacy_colloc.encoder.words import Words
from spacy_colloc.training.syntax_corpus import to_doc
from spacy_colloc.training.treebanks import conll2000
from spacy_colloc.weights.format import dumps, loads

LEARNERS = ("allis", "c50", "igtree", "maxent", "mbl", "mbsl", "snow")
# The paper's Tables 1 and 2, which are on section 21, and its final result on section 20.
PAPER_ENCODINGS = {
    "mbl": (91.68, 91.79, 91.54, 92.06, 92.03, 92.82),
    "maxent": (92.43, 92.14, 92.37, 92.13, 92.26, 92.60),
    "igtree": (87.88, 90.03, 82.80, 89.98, 89.37, 91.92),
}
PAPER_SYSTEMS = {
    "allis": (97.87, 98.08, 92.15),
    "c50": (97.05, 97.76, 89.97),
    "igtree": (97.70, 97.99, 91.92),
    "maxent": (97.94, 98.24, 92.60),
    "mbl": (98.04, 98.20, 92.82),
    "mbsl": (97.27, 97.66, 90.71),
    "snow": (97.78, 97.68, 91.87),
    **dict.fromkeys(METHODS[:4], (98.08, 98.21, 92.95)),
    "tagpair": (98.13, 98.23, 93.07),
    "stacked-mbl": (98.24, 98.35, 93.39),
    "stacked-mbl-pos": (98.14, 98.33, 93.24),
    "stacked-igtree": (98.24, 98.35, 93.39),
    "stacked-igtree-pos": (98.13, 98.32, 93.21),
    "stacked-phrases": (None,) * 3,  # Not in the paper.
}
PAPER_FINAL = (98.32, 98.41, 93.86)
SIZES = range(3, len(LEARNERS) + 1)
FOLDS, RESAMPLES = 5, 1000


class Part:
    """One part of the corpus, with its POS tags and gold phrases."""

    def __init__(self, archives: Path, name: str) -> None:
        vocab, sentences = spacy.blank("en").vocab, conll2000(archives, name)
        for sentence in sentences:
            sentence["tag"] += "|"
        self.docs: list[Doc] = [to_doc(sentence, vocab) for sentence in sentences]
        self.words = Words(self.docs)
        self.text: Tagged = TagReader(CORPUS_TAGS).read(self.words)
        self.gold: Phrases = stored_phrases(self.words)

    def f(self, brackets: Brackets) -> float:
        return 100 * f_score(shortest_pairs(brackets, self.text.first), self.gold)

    def resampled_f(self, brackets: Brackets) -> np.ndarray:
        """Score bootstrap samples of the sentences: the same samples for every system."""
        found = shortest_pairs(brackets, self.text.first)
        sentences, count = self.text.first.cumsum() - 1, int(self.text.first.sum())
        starts = [found.starts[matching(found, self.gold)], found.starts, self.gold.starts]
        counts = np.array([np.bincount(sentences[each], minlength=count) for each in starts])
        draws = np.random.default_rng(0).multinomial(count, [1 / count] * count, RESAMPLES)
        right, guessed, wanted = counts @ draws.T
        return 200 * right / np.maximum(guessed + wanted, 1)

    def row(self, name: str, brackets: Brackets, paper: tuple[float, ...]) -> list:
        accuracies = 100 * (np.array(brackets) == brackets_of(self.gold, len(self.text))).mean(1)
        return [name, *accuracies, self.f(brackets), interval(self.resampled_f(brackets)), *paper]


def interval(samples: np.ndarray) -> str:
    return "{:.2f} to {:.2f}".format(*np.percentile(samples, [2.5, 97.5]))


def run_learner(name: str, train: Part, tune: Part, test: Part) -> dict:
    model = getattr(architectures, f"{name}_chunker")()
    model.fit(train.docs[:200])  # Compiles the loops, so that the times leave that out.
    model.brackets(Words(train.docs[:5]))
    started = time.process_time()
    model.fit(train.docs)
    outputs = {"seconds": time.process_time() - started, "tune": model.brackets(tune.words)}
    started = time.process_time()
    if isinstance(model, WordTagger):
        tags, first = model.predict_tags(test.text), test.text.first
        outputs["encodings"] = [decode(encoding, tags, first) for encoding in ENCODINGS]
        outputs["test"] = vote(list(tags.values()), first)
    else:
        outputs["test"] = model.brackets(test.words)
    return outputs | {"speed": len(test.text) / (time.process_time() - started)}


def kept(path: Path, stamp: str, compute: Callable[[], dict]) -> dict:
    """Keep a finished learner's outputs, for as long as the data and the code are the same."""
    if not path.exists() or loads("outputs", path.read_bytes())["stamp"] != stamp:
        data = dumps("outputs", compute() | {"stamp": stamp})
        with finished_file(path) as file:
            file.write_bytes(data)
    return loads("outputs", path.read_bytes())


def cross_validated(method: str, size: int, outputs: list[Brackets], tune: Part) -> float:
    """Score a combination within the tuning data, never on the sentences that it learned from."""
    folds, combined = tune.text.folds(FOLDS), np.zeros((2, len(tune.text)), dtype=bool)
    for fold in np.unique(folds):
        own, others = folds == fold, (folds != fold) | (not folds.any())
        learned = [Brackets(*np.array(each)[:, others]) for each in outputs]
        combiner = Combiner(method, size, learned, *tune.text.part(tune.gold, others))
        held_out = [Brackets(*np.array(each)[:, own]) for each in outputs]
        combined[:, own] = combiner(held_out, tune.text.part(tune.gold, own)[0])
    return tune.f(Brackets(*combined))


def main(archives: Path, work: Path, metrics: Path) -> None:
    train, tune, test = (Part(archives, name) for name in ("train", "tune", "test"))
    work.mkdir(parents=True, exist_ok=True)
    package = Path(spacy_colloc.__file__).parent
    code = [*sorted(package.glob("chunking/*.py")), *sorted(package.glob("learners/*.py"))]
    sources = [part.words.orths.tobytes() for part in (train, test)] + [
        p.read_bytes() for p in code
    ]
    stamp = hashlib.sha256(b"".join(sources)).hexdigest()
    runs = {}
    for name in (progress := tqdm(LEARNERS, "Learners")):
        progress.set_postfix_str(name)
        runs[name] = kept(
            work / f"{name}.outputs", stamp, partial(run_learner, name, train, tune, test)
        )
    tuned, tested = ([Brackets(*run[part]) for run in runs.values()] for part in ("tune", "test"))

    choices = list(product(METHODS, SIZES))
    tuning_f = {each: cross_validated(*each, tuned, tune) for each in tqdm(choices, "Combinations")}
    combiners = {each: Combiner(*each, tuned, tune.text, tune.gold) for each in choices}
    combined = {each: combiner(tested, test.text) for each, combiner in combiners.items()}
    method, size = chosen = max(choices, key=tuning_f.__getitem__)
    systems = dict(zip(LEARNERS, tested)) | {each: combined[each, SIZES[-1]] for each in METHODS}
    members = [LEARNERS[number] for number in combiners[chosen].members]
    best = max(members, key=lambda name: test.f(systems[name]))
    gain = test.resampled_f(combined[chosen]) - test.resampled_f(systems[best])

    by_encoding = []
    for name, run in runs.items():
        if "encodings" in run:
            ours = [test.f(Brackets(*each)) for each in [*run["encodings"], run["test"]]]
            by_encoding.append([name, *ours])
            by_encoding += [["(paper)", *PAPER_ENCODINGS[name]]] if name in PAPER_ENCODINGS else []
    header = ["System", "O", "C", "F", "95% interval", "Paper O", "Paper C", "Paper F"]
    sections = [
        "# The combination study",
        "Written by `spacy project run combination-study`. We lack section 21, on which the "
        "paper's Tables 1 and 2 stand. So our learners train on the first 90% of sections 15-18, "
        "the combinations are tuned on the rest, and all our scores are on section 20, with the "
        f"corpus's POS tags. Intervals come from {RESAMPLES} bootstrap samples of the sentences.",
        "## Table 1: F for each encoding",
        table(["Learner", *ENCODINGS, "Majority"], by_encoding),
        "## Table 2: the learners, and all seven combined",
        "O and C are the accuracies of the open and the close brackets.",
        table(header, [test.row(name, own, PAPER_SYSTEMS[name]) for name, own in systems.items()]),
        "## Best-n",
        "F on section 20, and in brackets by cross-validation within the tuning data.",
        table(
            ["Method", *(f"n = {n}" for n in SIZES)],
            [
                [m, *(f"{test.f(combined[m, n]):.2f} ({tuning_f[m, n]:.2f})" for n in SIZES)]
                for m in METHODS
            ],
        ),
        "## Final result",
        f"The tuning data chose {method} over {', '.join(members)}. Its gain over its best member, "
        f"{best}, lies in {interval(gain)}. The paper's figures here are on section 20 too.",
        table(header, [test.row("combined", combined[chosen], PAPER_FINAL)]),
        "## Speed",
        "Processor time, with words and tags given. A learner that votes runs all five encodings.",
        table(
            ["Learner", "Training, seconds", "Tokens a second"],
            [[name, f"{run['seconds']:.1f}", f"{run['speed']:,.0f}"] for name, run in runs.items()],
        ),
    ]
    section20 = {name: round(test.f(systems[name]), 2) for name in LEARNERS}
    section20["combined"] = round(test.f(combined[chosen]), 2)
    figures = {"section20": section20, "combination": {"method": method, "members": members}}
    publish(metrics, "combination", sections, figures)


if __name__ == "__main__":
    typer.run(main)
