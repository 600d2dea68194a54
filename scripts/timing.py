"""Texts to time on, and timing in a fresh process, where no cache has seen them."""

import gc
import multiprocessing
import platform
import re
import resource
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from threadpoolctl import threadpool_limits

from spacy_colloc.training.articles import polnear_articles
from spacy_colloc.training.plain_text import PLAIN_TEXT

PEER = "en_core_web_sm"
WARM_UP = '"It is warm," the old man said.'

# A scenario sets itself up for some texts, and returns the work to time.
Scenario = Callable[[list[str]], Callable[[], object]]


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # Peak memory, set-up included, on top of spaCy and the texts.


def _megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _measure(scenario: Scenario, texts: list[str]) -> Timing:
    spacy.blank("en")
    before = _megabytes()
    with threadpool_limits(1):
        work = scenario(texts)
        gc.collect()  # Or the work might pay for what the set-up left.
        started = time.perf_counter()
        work()
        return Timing(time.perf_counter() - started, _megabytes() - before)


def measure(scenario: Scenario, texts: list[str], repeats: int = 1) -> Timing:
    """Return the best of some runs, each in a process of its own."""
    timings = []
    gc.freeze()  # Or each child would pay for scanning, and so copying, this process's objects.
    for _ in range(repeats):
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            timings.append(pool.submit(_measure, scenario, texts).result())
    return min(timings)


def token_count(texts: list[str]) -> int:
    return sum(map(_length, texts))


@cache
def _length(text: str) -> int:
    return len(_tokenizer()(text))


@cache
def _tokenizer():
    return spacy.blank("en").tokenizer


def up_to(texts: Iterable[str], characters: int) -> list[str]:
    """Take texts until there are enough characters."""
    taken = []
    for text in texts:
        taken.append(text)
        characters -= len(text)
        if characters <= 0:
            break
    return taken


def articles(archives: Path) -> list[str]:
    return [a["text"] for part in ("dev", "train") for a in polnear_articles(archives, part)]


def informal_paragraphs(archives: Path) -> list[str]:
    """Tweets, mail, blogs, fiction and the like, from MASC."""
    return [text for document in PLAIN_TEXT["masc"](archives) for text in document][::-1]


def pipeline(*factories: str, path: str | None = None) -> Language:
    nlp = spacy.load(path, exclude=["ner", "lemmatizer"]) if path else spacy.blank("en")
    for factory in factories:
        nlp.add_pipe(factory)
    nlp(WARM_UP)
    return nlp


def read_results(doc: Doc) -> None:
    """Read everything that the pipeline wrote."""
    if "basenp" in doc.spans or doc.has_annotation("DEP"):
        list(doc.noun_chunks)
    if "event_class" in doc.spans:
        _ = doc._.event_class, doc._.event_profile, doc._.segments, doc._.attributions
        _ = [(s._.event_class, s._.event_scores, s._.event_cue) for s in doc.sents]
    if "collocations" in doc.spans:
        _ = [(s._.collocations, s._.collocation_features) for s in doc.sents]


def piped(texts: list[str], factories: tuple = (), path: str | None = None, processes: int = 1):
    nlp = pipeline(*factories, path=path)
    return lambda: [read_results(doc) for doc in nlp.pipe(texts, n_process=processes)]


def called(texts: list[str], factories: tuple = (), path: str | None = None):
    nlp = pipeline(*factories, path=path)
    return lambda: [read_results(nlp(text)) for text in texts]


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else []
    processor = names[0] if names else platform.processor()
    return f"{processor}, Python {platform.python_version()}, spaCy {spacy.__version__}"
