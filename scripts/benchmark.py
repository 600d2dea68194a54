"""Time every feature through every interface, beside en_core_web_sm and the bare tokenizer."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import spacy
import srsly
import timing
import typer
from reporting import publish, table
from timing import PEER, called, measure, piped, pipeline, token_count, up_to
from tqdm import tqdm

CHUNKER = ("basenp_chunker",)
BOTH = (*CHUNKER, "event_categorizer")
ALL = (*BOTH, "source_attributor")
COMMAND = [sys.executable, "-m", "spacy_colloc"]
SMALL = 90_000  # Characters. The large inputs have ten times as many.
REPEATS = 2


def first_result(texts):
    return lambda: list(pipeline(*CHUNKER)(texts[0]).noun_chunks)


def in_memory_zones(texts, rounds):
    nlp = pipeline(*CHUNKER)

    def work():
        for number in range(rounds):
            for start in range(0, len(texts), 50):
                # New words keep coming, as they do in a real stream.
                batch = [t.replace("ing ", f"ing{number} ") for t in texts[start : start + 50]]
                with nlp.memory_zone():
                    for doc in nlp.pipe(batch):
                        timing.read_results(doc)

    return work


def over_docs(texts, read):
    docs = list(pipeline(*ALL, "collocation_features").pipe(texts))
    read(docs[:1])
    return lambda: read(docs)


def read_extension(name, docs):
    return [getattr(s._, name) for doc in docs for s in doc.sents]


def read_doc_extension(name, docs):
    return [getattr(doc._, name) for doc in docs]


def exported(name, docs):
    import spacy_colloc

    function = getattr(spacy_colloc, name)
    return list(map(function, docs)) if name == "keyphrases" else function(docs)


def vectorize(texts, given):
    from sklearn.feature_extraction.text import CountVectorizer

    from spacy_colloc import CollocationVectorizer

    nlp = pipeline("event_categorizer")
    sentences = [s for doc in nlp.pipe(texts) for s in doc.sents]
    strings, labels = [s.text for s in sentences], [s._.event_class for s in sentences]
    vectorizer = CountVectorizer() if given == "baseline" else CollocationVectorizer()
    items = {"spans": sentences, "docs": given == "docs" and list(nlp.pipe(strings))}.get(
        given, strings
    )
    return lambda: vectorizer.fit_transform(items, labels)


def learn(texts, name):
    from spacy_colloc import CollocationVectorizer, learners

    sentences = [s for doc in pipeline("event_categorizer").pipe(texts) for s in doc.sents]
    labels = [s._.event_class for s in sentences]
    X = CollocationVectorizer(["sp", "co"], one_hot=False).fit_transform(sentences, labels)
    learner = getattr(learners, name)()
    learner.fit(X[:50], labels[:50]).predict(X[:5])
    return lambda: learner.fit(X, labels).predict(X)


def command(texts, arguments, parts=1):
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "in").mkdir()
    for part in range(parts):
        records = ({"id": n, "text": text} for n, text in enumerate(texts) if n % parts == part)
        srsly.write_jsonl(Path(folder.name, "in", f"{part}.jsonl"), records)
    line = [*COMMAND, *arguments.split()]
    return lambda: subprocess.run(line, cwd=folder.name, check=True, capture_output=True)


SCENARIOS = {
    "tokenizer alone": piped,
    "chunker, `nlp.pipe`": partial(piped, factories=CHUNKER),
    "chunker, `nlp(text)`": partial(called, factories=CHUNKER),
    "chunker and `merge_basenps`": partial(piped, factories=(*CHUNKER, "merge_basenps")),
    "`collocation_features`": partial(piped, factories=("collocation_features",)),
    "chunker and categorizer": partial(piped, factories=BOTH),
    "all three, `nlp.pipe`": partial(piped, factories=ALL),
    "all three, `nlp(text)`": partial(called, factories=ALL),
    "all three, `n_process=2`": partial(piped, factories=ALL, processes=2),
    **{
        f"reading `sent._.{name}`": partial(over_docs, read=partial(read_extension, name))
        for name in (
            "event_class",
            "event_scores",
            "event_cue",
            "collocations",
            "collocation_features",
        )
    },
    **{
        f"reading `doc._.{name}`": partial(over_docs, read=partial(read_doc_extension, name))
        for name in ("event_profile", "segments", "attributions", "sources")
    },
    **{
        f"`{name}`": partial(over_docs, read=partial(exported, name))
        for name in ("keyphrases", "to_frames", "render")
    },
    "CountVectorizer, to compare": partial(vectorize, given="baseline"),
    **{
        f"vectorizer on {given}": partial(vectorize, given=given)
        for given in ("spans", "docs", "strings")
    },
    **{
        f"{name}, fit and predict": partial(learn, name=name)
        for name in ("NaiveBayes", "C45", "Ripper", "PEBLS", "DecomposableModel", "IB1IG", "IGTree")
    },
    **{
        f"command, to {suffix}": partial(command, arguments=f"annotate in -o out.{suffix}")
        for suffix in ("jsonl", "csv", "conll", "spacy", "txt")
    },
    "command, report": partial(command, arguments="report in -o out.html"),
    "command, on Dask": partial(command, arguments="distribute in -o out", parts=4),
}


def rate(scenario, texts, repeats=REPEATS) -> float:
    return token_count(texts) / measure(scenario, texts, repeats).seconds


def headline(articles: list[str], figures: dict) -> Iterator[str]:
    long = up_to(articles, 1_500_000)
    short = [text for article in articles[:120] for text in article.split("\n\n") if text.strip()]
    pipelines = {"tokenizer alone": (), "chunker": CHUNKER, "chunker and categorizer": BOTH}
    pipelines["with the attributor"] = ALL
    for key, how, texts in [("pipe", piped, long), ("call", called, short)]:
        # The peer's rate does not depend on the amount of text, so it gets a fifth.
        own = figures[key] = {PEER: rate(partial(how, path=PEER), texts[: len(texts) // 5])}
        own |= {name: rate(partial(how, factories=each), texts) for name, each in pipelines.items()}
    rows = [
        [
            name,
            *(
                cell
                for own in (figures["pipe"], figures["call"])
                for cell in (f"{own[name]:,.0f}", f"{own[name] / own[PEER]:.1f}")
            ),
        ]
        for name in figures["pipe"]
    ]
    yield "## Beside en_core_web_sm"
    yield (
        f"From raw text, reading every result, best of {REPEATS}: `nlp.pipe` on {len(long)} news "
        f"articles ({token_count(long):,} tokens), and one `nlp(text)` call for each of "
        f"{len(short):,} paragraphs. The peer runs without `ner` and `lemmatizer`."
    )
    yield table(
        ["", "`nlp.pipe`, tokens/s", "Times the peer", "`nlp(text)`, tokens/s", "Times the peer"],
        rows,
    )


def limits(articles: list[str], figures: dict) -> Iterator[str]:
    start = measure(first_result, articles[:1], REPEATS)
    rounds = max(10_000_000 // token_count(articles), 2)
    zones = [
        measure(partial(in_memory_zones, rounds=n), articles).megabytes
        for n in (rounds // 4 + 1, rounds)
    ]
    book = "\n\n".join(up_to(articles, 10 * SMALL))[: 10 * SMALL]
    hard = {"prose": book, "no full stop or line break": " ".join(book.replace(".", "").split())}
    hard["only quotation marks"] = '" ' * (5 * SMALL)
    rows = [
        [
            name,
            title,
            *(
                f"{rate(partial(called, factories=each), [text[:size]]):,.0f}"
                for size in (SMALL, 10 * SMALL)
            ),
        ]
        for name, text in hard.items()
        for title, each in [("chunker", CHUNKER), ("all three", ALL)]
    ]
    corpus = articles * 4
    library = rate(partial(piped, factories=ALL), corpus, 1)
    one, two = (
        rate(partial(command, arguments=f"annotate in -o out.jsonl -j {n}"), corpus, 1)
        for n in (1, 2)
    )
    help_seconds = measure(partial(command, arguments="--help"), [], REPEATS).seconds
    figures["limits"] = {
        "Seconds from `add_pipe` to the chunker's first result": start.seconds,
        "MB on top of spaCy by then": start.megabytes,
        "MB after a quarter of 10M tokens in memory zones": zones[0],
        "MB after all of them": zones[1],
        "The command's rate on JSONL, over that of `nlp.pipe` (3M tokens, start-up included)": one
        / library,
        "Its rate with `-j 2`, over that with one process": two / one,
        "Seconds for `--help`": help_seconds,
    }
    yield "## Start-up, memory and the command"
    yield table(["", ""], figures["limits"].items())
    yield "## One long text"
    yield table(
        ["Text", "Pipeline", f"{SMALL:,} characters, tokens/s", f"{10 * SMALL:,} characters"], rows
    )


def matrix(articles: list[str], informal: list[str], figures: dict) -> Iterator[str]:
    inputs = {}
    for size, label in [(SMALL, ""), (10 * SMALL, " x10")]:
        inputs[f"Tweets{label}"] = up_to((text for text in informal if len(text) <= 280), size)
        inputs[f"Articles{label}"] = up_to(articles, size)
        inputs[f"Book{label}"] = [
            "\n\n".join(up_to((t for t in informal if len(t) > 280), size))[:size]
        ]
    inputs = dict(sorted(inputs.items(), key=lambda item: "TAB".index(item[0][0])))
    counts = {name: token_count(texts) for name, texts in inputs.items()}
    rows = []
    for name, scenario in tqdm(SCENARIOS.items(), "Scenarios"):
        timings = {key: measure(scenario, texts) for key, texts in inputs.items()}
        own = figures.setdefault("microseconds", {})[name] = {
            k: round(1e6 * t.seconds / counts[k], 2) for k, t in timings.items()
        }
        peak = (
            None
            if name.startswith("command")
            else round(max(t.megabytes for t in timings.values()))
        )
        rows.append([name, *own.values(), peak])
    yield "## Every interface"
    yield (
        f"Microseconds for each token, in one run, on {SMALL:,} characters and on ten times as "
        "many. Tweets are MASC's short paragraphs, and the book is its long ones as one text. "
        "The command's times include starting Python and spaCy. Peak memory is that of the worst "
        "input, and includes the Docs that a row keeps."
    )
    yield table(["", *inputs, "Peak MB"], rows)


def main(archives: Path, metrics: Path, headline_only: bool = False) -> None:
    if not spacy.util.is_package(PEER):
        sys.exit(f"The benchmark needs its peer. Run: python -m spacy download {PEER}")
    articles, figures = timing.articles(archives), {}
    sections = [
        "# Speed",
        f"Written by `spacy project run benchmark`, on one thread of {timing.machine()}. Each run "
        "has a process of its own, so neither the tokenizer nor our caches have seen its text.",
    ]
    parts = [headline(articles, figures), limits(articles, figures)]
    parts.append(matrix(articles, timing.informal_paragraphs(archives), figures))
    for part in parts[: 1 if headline_only else None]:  # A stopped run keeps what it finished.
        sections += part
        publish(metrics, "speed", sections, figures)


if __name__ == "__main__":
    typer.run(main)
