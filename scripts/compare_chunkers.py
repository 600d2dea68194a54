"""Plot accuracy against speed, for trained chunkers of ours and for the peers."""

import random
from collections.abc import Container
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import pycrfsuite
import spacy
import timing
import typer
from evaluate_syntax import conll_scores
from matplotlib.figure import Figure
from nltk.tag import BigramTagger, PerceptronTagger, UnigramTagger
from reporting import publish, table
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_colloc.chunking.brackets import ENCODINGS, decode, shortest_pairs
from spacy_colloc.training.treebanks import conll2000

TAGS = ("O", "I", "B")
LABEL_OFFSETS = [(0, 18), (12, -22), (-25, 14), (-22, -38)]  # Our sizes lie close together.
TRAINING = (
    "The bundled network has width 96 and trains for 30,000 steps. The other widths train for "
    "10,000, and the five networks for 3,000."
)


def word_features(words: list[str]) -> list[list[str]]:
    lower = ["", "", *map(str.lower, words), "", ""]
    shapes = [
        "",
        *(f"{w.istitle():d}{w.isupper():d}{w[0].isdigit():d}{'-' in w:d}" for w in words),
        "",
    ]
    return [
        [
            *(f"w{k}={lower[n + k]}" for k in range(5)),
            *(f"b{k}={lower[n + k]} {lower[n + k + 1]}" for k in (1, 2)),
            *(f"s{k}{size}={lower[n + k][-size:]}" for k in (1, 2, 3) for size in (2, 3)),
            *(f"c{k}={shapes[n + k]}" for k in range(3)),
        ]
        for n in range(len(words))
    ]


def train_peers(archives: Path, work: Path) -> dict:
    """Give each peer as a function from a sentence's words to its IOB2 tags."""
    sentences = conll2000(archives, "train") + conll2000(archives, "tune")
    iob = [[TAGS[int(n)] for n in s["chunk"][:, :2].sum(axis=1)] for s in sentences]
    trainer = pycrfsuite.Trainer(params={"c2": 0.3, "max_iterations": 100}, verbose=False)
    for sentence, labels in zip(sentences, iob):
        trainer.append(word_features(list(sentence["word"])), labels)
    work.mkdir(parents=True, exist_ok=True)
    trainer.train(str(work / "peer.crfsuite"))
    crf = pycrfsuite.Tagger()
    crf.open(str(work / "peer.crfsuite"))

    random.seed(0)
    tagger = PerceptronTagger(load=False)
    tagger.train([list(zip(s["word"], s["tag"])) for s in sentences], nr_iter=3)
    pairs = [list(zip(sentence["tag"], labels)) for sentence, labels in zip(sentences, iob)]
    chunker = BigramTagger(pairs, backoff=UnigramTagger(pairs))
    return {
        "CRFsuite": lambda words: crf.tag(word_features(words)),
        "NLTK": lambda words: [c or "O" for _, c in chunker.tag([t for _, t in tagger.tag(words)])],
    }


PEERS: dict = {}


@Language.factory("peer_chunker")
def make_peer(nlp: Language, name: str, peer: str):
    def chunk(doc: Doc) -> Doc:
        if peer == timing.PEER:
            doc.spans["basenp"] = list(doc.noun_chunks)
            return doc
        tokens = [[token for token in sentence if not token.is_space] for sentence in doc.sents]
        tags = np.array(
            [TAGS.index(tag) for own in tokens if own for tag in PEERS[peer]([t.text for t in own])]
        )
        first = np.array([place == 0 for own in tokens for place in range(len(own))], dtype=bool)
        places = [token.i for own in tokens for token in own]
        phrases = shortest_pairs(decode("IOB2", {"IOB2": tags}, first), first)
        doc.spans["basenp"] = [
            Span(doc, places[start], places[end - 1] + 1, "NP") for start, end in zip(*phrases)
        ]
        return doc

    return chunk


def peer_pipeline(peer: str) -> Language:
    nlp = timing.pipeline(path=peer) if peer == timing.PEER else timing.pipeline("sentencizer")
    nlp.add_pipe("peer_chunker", config={"peer": peer})
    return nlp


def time_peer(texts: list[str], peer: str):
    nlp = peer_pipeline(peer)
    return lambda: [list(doc.spans["basenp"]) for doc in nlp.pipe(texts)]


def plot(points: dict[str, tuple[float, float]], ours: Container[str], metrics: Path) -> None:
    picture = Figure(figsize=(7.5, 4), layout="constrained")
    axes = picture.subplots()
    for (name, point), offset in zip(points.items(), cycle(LABEL_OFFSETS)):
        colour = "tab:blue" if name in ours else "tab:gray"
        axes.scatter(*point, color=colour)
        axes.annotate(
            name,
            point,
            offset,
            textcoords="offset points",
            ha="center",
            color=colour,
            arrowprops={"arrowstyle": "-", "color": colour, "linewidth": 0.5},
        )
    axes.set(
        xscale="log",
        xlabel="Tokens a second from raw text, one thread",
        ylabel="NP F, CoNLL-2000 section 20",
    )
    axes.margins(0.12)
    axes.grid(alpha=0.25)
    picture.savefig(metrics / "chunkers.png", dpi=100)


def main(archives: Path, work: Path, metrics: Path, pipelines: list[str]) -> None:
    """Each of the pipelines is NAME=FOLDER."""
    ours = dict(each.split("=") for each in pipelines)
    PEERS.update(train_peers(archives, work))
    texts, rates = timing.up_to(timing.articles(archives), 1_500_000), {}
    scenarios = {name: partial(timing.piped, path=path) for name, path in ours.items()}
    scenarios |= {name: partial(time_peer, peer=name) for name in [*PEERS, timing.PEER]}
    for name, scenario in scenarios.items():
        own = texts[:10] if name == "teacher" else texts if name in ours else texts[:60]
        rates[name] = timing.token_count(own) / timing.measure(scenario, own, 2).seconds
    split = {"components.basenp_chunker.possessives": "split"}
    scores = {
        name: conll_scores(spacy.load(path, config=split), archives) for name, path in ours.items()
    }
    scores |= {name: conll_scores(peer_pipeline(name), archives) for name in [*PEERS, timing.PEER]}

    plot({name: (rates[name], own["F"]) for name, own in scores.items()}, ours, metrics)

    columns = [*ENCODINGS, "Vote", "F"]
    rows = [
        [n, *map(own.get, columns), f"{rates[n]:,.0f}", f"{rates[n] / rates[timing.PEER]:.1f}"]
        for n, own in scores.items()
    ]
    method = (
        f"Written by `spacy project run compare-chunkers`, on one thread of {timing.machine()}. F "
        "is on section 20 from the words alone: for each encoding, for their vote, and for the "
        "whole component. Speed is from raw news, with spaCy's tokenizer. CRFsuite reads word "
        "features. NLTK is its perceptron tagger and a bigram chunker. Both train on sections "
        f"15-18 alone. {timing.PEER} follows another convention, which costs it some of its F."
    )
    sections = ["# Chunkers compared", method, TRAINING, "![Accuracy against speed](chunkers.png)"]
    publish(
        metrics, "chunkers", [*sections, table(["", *columns, "Tokens/s", "Times the peer"], rows)]
    )


if __name__ == "__main__":
    typer.run(main)
