"""Time every feature through every interface, beside en_core_web_sm and the bare tokenizer."""

import re
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import scenarios
import spacy
import timing
import typer
from reporting import publish, table
from scenarios import ALL, BOTH, CHUNKER, command, first_result, in_memory_zones
from timing import PEER, called, measure, piped, token_count, up_to
from tqdm import tqdm

LEARNED_CHARACTERS = 150_000
SMALL = 90_000  # Characters.
SIZES = (SMALL, 10 * SMALL)
REPEATS, HEADLINE_ROUNDS = 2, 3


def rate(scenario, texts, repeats=REPEATS) -> float:
    return token_count(texts) / measure(scenario, texts, repeats).seconds


def headline(articles: list[str], figures: dict) -> Iterator[str]:
    long = up_to(articles, 1_500_000)
    short = [text for article in long for text in article.split("\n\n") if text.strip()]
    columns = {
        "`nlp.pipe`": (piped, long),
        "`nlp(text)`": (called, short),
        "`nlp(text)`, first third": (called, short[: len(short) // 3]),
    }
    pipelines = {"tokenizer alone": (), "chunker": CHUNKER, "chunker and categorizer": BOTH}
    pipelines["with the attributor"] = ALL
    for column, (how, texts) in columns.items():
        runs = {PEER: partial(how, path=PEER)}
        runs |= {name: partial(how, factories=each) for name, each in pipelines.items()}
        rounds = [[rate(run, texts, 1) for run in runs.values()] for _ in range(HEADLINE_ROUNDS)]
        figures[column] = dict(zip(runs, map(median, zip(*rounds))))
    rows = [
        [name, *(f"{own[name]:,.0f} ({own[name] / own[PEER]:.1f})" for own in figures.values())]
        for name in runs
    ]
    yield "## Beside en_core_web_sm"
    yield (
        "Tokens a second, and in brackets times the peer, from raw text and reading every result: "
        f"the median of {HEADLINE_ROUNDS} runs in turn. `nlp.pipe` gets {len(long)} news articles "
        f"({token_count(long):,} tokens), and `nlp(text)` each of their {len(short):,} paragraphs. "
        "The first third is slower, since a word costs most when a process first meets it. The "
        "peer runs without `ner` and `lemmatizer`."
    )
    yield table(["", *columns], rows)


def limits(articles: list[str], figures: dict) -> Iterator[str]:
    start = measure(first_result, articles[:1], REPEATS)
    rounds = max(10_000_000 // token_count(articles), 2)
    zones = [
        measure(partial(in_memory_zones, rounds=n), articles).megabytes
        for n in (rounds // 4 + 1, rounds)
    ]
    many = measure(partial(scenarios.vectorize_many, count=100_000), articles[:300])
    corpus, started = articles * 4, partial(command, with_start_up=True)
    library = rate(partial(piped, factories=ALL), corpus, 1)
    one, two = (
        rate(partial(started, arguments=f"annotate in -o out.jsonl -j {n}"), corpus, 1)
        for n in (1, 2)
    )
    help_seconds = measure(partial(started, arguments="--help"), [], REPEATS).seconds
    figures["limits"] = {
        "Seconds from `add_pipe` to the chunker's first result": start.seconds,
        "MB on top of spaCy by then": start.megabytes,
        "MB after a quarter of 10M tokens in memory zones": zones[0],
        "MB after all of them": zones[1],
        "MB for the vectorizer to tag and fit 100,000 sentences": many.megabytes,
        "The command's rate on JSONL, over that of `nlp.pipe` (3M tokens, start-up included)": one
        / library,
        "Its rate with `-j 2`, over that with one process": two / one,
        "Seconds for `--help`": help_seconds,
    }
    yield "## Start-up, memory and the command"
    yield table(["", ""], figures["limits"].items())


def long_texts(articles: list[str], figures: dict) -> Iterator[str]:
    prose = "\n\n".join(up_to(articles, 10 * SMALL))
    texts = {
        "prose": prose,
        "no full stop or line break": " ".join(prose.replace(".", "").split()),
        "only quotation marks": '" ' * (5 * SMALL),
    }
    rows = []
    for name, text in texts.items():
        for title, factories in [("chunker", CHUNKER), ("all three", ALL)]:
            rates = [rate(partial(called, factories=factories), [text[:size]]) for size in SIZES]
            figures.setdefault("long texts", {})[f"{name}, {title}"] = rates
            rows.append([name, title, *(f"{each:,.0f}" for each in rates)])
    yield "## One long text"
    yield table(["Text", "Pipeline", *(f"{size:,} characters, tokens/s" for size in SIZES)], rows)


def matrix(articles: list[str], informal: list[str], figures: dict, only: str) -> Iterator[str]:
    tweets, long = ([t for t in informal if (len(t) <= 280) == short] for short in (True, False))
    kinds = {
        "Tweets": partial(up_to, tweets),
        "Articles": partial(up_to, articles[::-1]),
        "Book": lambda size: ["\n\n".join(up_to(long, size))[:size]],
    }
    inputs = {
        f"{kind}{mark}": take(size)
        for kind, take in kinds.items()
        for mark, size in zip(("", " x10"), SIZES)
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        chosen = {k: v for k, v in scenarios.every_interface(folder).items() if re.search(only, k)}
        if any(name.endswith(" chunker") for name in chosen):
            learned = up_to(articles, LEARNED_CHARACTERS)
            measure(partial(scenarios.train_chunkers, folder=folder), learned)
        for name, scenario in tqdm(chosen.items(), "Scenarios"):
            timings = {key: measure(scenario, texts) for key, texts in inputs.items()}
            own = {k: 1e6 * each.seconds / token_count(inputs[k]) for k, each in timings.items()}
            own["Peak MB"] = round(max(each.megabytes for each in timings.values()))
            figures.setdefault("interfaces", {})[name] = {k: round(v, 2) for k, v in own.items()}
            rows.append([name, *own.values()])
    yield "## Every interface"
    yield (
        f"Microseconds for each token, in one run, on {SMALL:,} characters and on ten times as "
        "many. Tweets are MASC's paragraphs of up to 280 characters, the book is its longer ones "
        "as one text, and the articles are other ones than above. Pipelines are timed from raw "
        "text, reading every result. The rows from `doc.noun_chunks` to the classifiers start "
        "from annotated Docs, or from the sentences' text. The paper's chunkers learned from "
        f"{LEARNED_CHARACTERS:,} characters, and the ensemble has three of them. The command's "
        "times include loading the models, and on Dask starting the workers. Peak memory is that "
        "of the worst input, in the main process, and includes the Docs that a row starts from."
    )
    yield table(["", *inputs, "Peak MB"], rows)


def main(archives: Path, metrics: Path, only: str = "") -> None:
    """Write speed.md. With `only`, a regular expression, time just those interfaces."""
    if not spacy.util.is_package(PEER):
        sys.exit(f"The benchmark needs its peer. Run: python -m spacy download {PEER}")
    articles, figures = timing.articles(archives), {}
    sections = [
        "# Speed",
        f"Written by `spacy project run benchmark`, on one thread of {timing.machine()}. Each run "
        "has a process of its own, so neither the tokenizer nor our caches have seen its text.",
    ]
    parts = [] if only else [each(articles, figures) for each in (headline, limits, long_texts)]
    parts.append(matrix(articles, timing.informal_paragraphs(archives), figures, only))
    for part in parts:  # A stopped run keeps what it finished.
        sections += part
        publish(metrics, "speed", sections, figures)


if __name__ == "__main__":
    typer.run(main)
