"""Readers of the corpora with gold syntax: CoNLL-2000, GUM and EWT."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import mark
from ..chunking.brackets import Phrases, decode, memberships, shortest_pairs
from .archives import gum_splits, read_archive
from .passages import Passage, as_sentence, new_passage
from .phrase_trees import base_noun_phrases, parse_trees

TUNING_SHARE = 0.1


def conll2000(archives: Path, part: str) -> list[Passage]:
    """Read the sentences of `train`, `tune` (the last tenth of sections 15-18) or `test`.

    The `tag` field holds the corpus's own Brill tags, with no universal tag.
    """
    text = read_archive(archives, "conll2000")["test.txt" if part == "test" else "train.txt"]
    sentences = []
    for block in text.decode().strip().split("\n\n"):
        words, tags, labels = zip(*map(str.split, block.splitlines()), strict=True)
        sentence = as_sentence(new_passage(words))
        first = mark(np.array([0]), len(words))
        iob = np.array([{"I-NP": 1, "B-NP": 2}.get(label, 0) for label in labels])
        phrases = shortest_pairs(decode("IOB2", {"IOB2": iob}, first), first)
        sentence["tag"], sentence["chunk"] = tags, memberships(phrases, len(words))
        sentences.append(sentence)
    cut = round(len(sentences) * (1 - TUNING_SHARE))
    return {"train": sentences[:cut], "tune": sentences[cut:], "test": sentences}[part]


class ConlluSentence(NamedTuple):
    """A sentence of a CoNLL-U file."""

    text: str
    starts_paragraph: bool
    rows: list[list[str]]
    passage: Passage


def read_conllu(data: bytes) -> Iterator[ConlluSentence]:
    """Read sentences with their tags, lemmas, main verb and subject."""
    for block in data.decode().strip().split("\n\n"):
        lines = [line.split("\t") for line in block.split("\n") if not line.startswith("#")]
        rows = [row for row in lines if row[0].isdigit()]
        gaps = ["" if "SpaceAfter=No" in row[9] else " " for row in rows]
        for row in lines:
            if "-" in row[0]:  # A written word that holds several, such as "don't".
                first, last = map(int, row[0].split("-"))
                gaps[first - 1 : last] = [""] * (last - first) + [" " * ("After=No" not in row[9])]
        passage = as_sentence(new_passage([row[1] for row in rows], [*gaps[:-1], " "]))
        passage["tag"] = [f"{row[4]}|{row[3]}" if row[4] != "_" else "" for row in rows]
        passage["lemma"] = [row[2] if row[2] != "_" else "" for row in rows]
        passage["role"] = _roles(rows)
        text = re.findall(r"(?m)^# text = (.*)", block)[0]
        yield ConlluSentence(text, bool(re.search(r"(?m)^# new(par|doc)\b", block)), rows, passage)


def _roles(rows: list[list[str]]) -> list[int]:
    """Mark the main verb (the root's copula, else a verbal root) and its subject's head."""

    def children(head: list[str], relation: str) -> list[list[str]]:
        return [row for row in rows if row[6] == head[0] and row[7].partition(":")[0] == relation]

    root = next(row for row in rows if row[6] == "0")
    verbs = children(root, "cop") or ([root] if root[3] in ("VERB", "AUX") else [])
    subjects = children(root, "nsubj") if verbs else []
    return [1 if row in verbs[:1] else 2 if row in subjects[:1] else 0 for row in rows]


def _paragraphs(sentences: list[ConlluSentence]) -> list[list[Passage]]:
    numbers = iter(np.cumsum([sentence.starts_paragraph for sentence in sentences]))
    return [[s.passage for s in run] for _, run in groupby(sentences, lambda _: next(numbers))]


def ewt(archives: Path, part: str) -> list[list[Passage]]:
    """Read the sentences of each paragraph of `train` or `dev`."""
    return _paragraphs(list(read_conllu(read_archive(archives, "ewt")[f"en_ewt-ud-{part}.conllu"])))


def gum(archives: Path, part: str) -> list[list[Passage]]:
    """Read the sentences of each paragraph of `train` or `dev`, with chunks from the trees."""
    members = read_archive(archives, "gum")
    paragraphs = []
    for name in gum_splits(members)[part]:
        sentences = list(read_conllu(members[f"dep/{name}.conllu"]))
        trees = parse_trees(members[f"const/{name}.ptb"].decode())
        for sentence, tree in zip(sentences, trees, strict=True):
            if tree.end == len(sentence.passage):
                edges = np.array(base_noun_phrases(tree), dtype=np.int64).reshape(-1, 2)
                sentence.passage["chunk"] = memberships(Phrases(*edges.T), tree.end)
        paragraphs += _paragraphs(sentences)
    return paragraphs
