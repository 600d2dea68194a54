"""What the benchmark times. Each scenario sets itself up for some texts, and returns the work."""

import contextlib
import io
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import spacy
import srsly
from spacy.training import Example
from timing import called, piped, pipeline, read_results

import spacy_colloc
from spacy_colloc.cli.main import main as run_command

CHUNKER = ("basenp_chunker",)
BOTH = (*CHUNKER, "event_categorizer")
ALL = (*BOTH, "source_attributor")
CHUNK_LEARNERS = ("ALLiS", "C50", "IGTree", "MaxEnt", "MBL", "MBSL", "SNoW")
CLASSIFIERS = ("NaiveBayes", "C45", "Ripper", "PEBLS", "DecomposableModel", "IB1IG", "IGTree")
SPAN_EXTENSIONS = (
    "event_class",
    "event_scores",
    "event_cue",
    "collocations",
    "collocation_features",
)
DOC_EXTENSIONS = ("event_class", "event_profile", "segments", "attributions", "sources")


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
                        read_results(doc)

    return work


def over_docs(texts, read):
    docs = list(pipeline(*ALL, "collocation_features").pipe([texts[0][:200], *texts]))
    read(docs[:1])
    return lambda: read(docs[1:])


def read_chunks(docs):
    return [list(doc.noun_chunks) for doc in docs]


def export(name, docs):
    function = getattr(spacy_colloc, name)
    return list(map(function, docs)) if name == "keyphrases" else function(docs)


def read_spans(name, docs):
    return [getattr(sentence._, name) for doc in docs for sentence in doc.sents]


def read_docs(name, docs):
    return [getattr(doc._, name) for doc in docs]


def labelled_sentences(texts):
    nlp = pipeline("event_categorizer")
    sentences = [sentence for doc in nlp.pipe(texts) for sentence in doc.sents]
    return nlp, sentences, [sentence._.event_class for sentence in sentences]


def vectorize(texts, given):
    from sklearn.feature_extraction.text import CountVectorizer

    nlp, items, labels = labelled_sentences(texts)
    vectorizer = CountVectorizer() if given == "baseline" else spacy_colloc.CollocationVectorizer()
    if given != "Spans":
        items = [sentence.text for sentence in items]
    if given == "Docs":
        items = list(nlp.pipe(items))
    return lambda: vectorizer.fit_transform(items, labels)


def vectorize_many(texts, count):
    """Number the sentences, so that none is remembered from an earlier round."""
    labelled = zip(*labelled_sentences(texts)[1:])
    pairs = enumerate(islice(cycle([(s.text, label) for s, label in labelled]), count))
    strings, labels = zip(*((f"{n}. {text}", label) for n, (text, label) in pairs))
    return lambda: spacy_colloc.CollocationVectorizer().fit_transform(strings, labels)


def classify(texts, name):
    from spacy_colloc import learners

    _, sentences, labels = labelled_sentences(texts)
    vectorizer = spacy_colloc.CollocationVectorizer(["sp", "co"], one_hot=False)
    X, learner = vectorizer.fit_transform(sentences, labels), getattr(learners, name)()
    learner.fit(X[:50], labels[:50]).predict(X[:5])  # Compiles the loops.
    return lambda: learner.fit(X, labels).predict(X)


def train_chunkers(texts, folder):
    """Save each learner and an ensemble, trained on the bundled chunker's labels."""
    models = {
        name: {"@architectures": f"spacy_colloc.{name}Chunker.v1", "tags": "bundled"}
        for name in CHUNK_LEARNERS
    }
    members = {name: models[name] for name in ("ALLiS", "C50", "SNoW")}
    models["Ensemble"] = {"@architectures": "spacy_colloc.EnsembleChunker.v1", "members": members}
    examples = [Example(doc, doc) for doc in pipeline(*CHUNKER).pipe(texts)]

    def work():
        for name, model in models.items():
            nlp = spacy.blank("en")
            nlp.add_pipe("basenp_chunker", config={"model": model})
            nlp.initialize(lambda: examples)
            nlp.to_disk(Path(folder, name))

    return work


def command(texts, arguments, parts=1, with_start_up=False):
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "in").mkdir()
    for part in range(parts):
        records = ({"id": n, "text": text} for n, text in enumerate(texts) if n % parts == part)
        srsly.write_jsonl(Path(folder.name, "in", f"{part}.jsonl"), records)

    def work():
        with contextlib.chdir(folder.name), contextlib.redirect_stderr(io.StringIO()) as errors:
            if with_start_up:
                line = [sys.executable, "-m", "spacy_colloc", *arguments.split()]
                subprocess.run(line, check=True, capture_output=True)
            elif run_command(arguments.split()):
                raise RuntimeError(errors.getvalue())

    return work


def every_interface(chunkers):
    """Name the scenarios. `chunkers` is the folder that `train_chunkers` wrote."""
    scenarios = {"tokenizer alone": piped}
    for name, factories in [("chunker", CHUNKER), ("with categorizer", BOTH), ("all three", ALL)]:
        scenarios[f"{name}, `nlp.pipe`"] = partial(piped, factories=factories)
        scenarios[f"{name}, `nlp(text)`"] = partial(called, factories=factories)
    scenarios["tokenizer alone, `n_process=2`"] = partial(piped, processes=2)
    scenarios["all three, `n_process=2`"] = partial(piped, factories=ALL, processes=2)
    scenarios["chunker and `merge_basenps`"] = partial(piped, factories=(*CHUNKER, "merge_basenps"))
    for name in ("main_verb_finder", "collocation_features"):
        scenarios[f"`{name}`"] = partial(piped, factories=(name,))

    readers = {"`doc.noun_chunks`": read_chunks}
    readers |= {f"`sent._.{name}`": partial(read_spans, name) for name in SPAN_EXTENSIONS}
    readers |= {f"`doc._.{name}`": partial(read_docs, name) for name in DOC_EXTENSIONS}
    readers |= {
        f"`{name}`": partial(export, name) for name in ("keyphrases", "to_frames", "render")
    }
    scenarios |= {name: partial(over_docs, read=read) for name, read in readers.items()}

    scenarios["CountVectorizer, to compare"] = partial(vectorize, given="baseline")
    for given in ("Spans", "Docs", "strings"):
        scenarios[f"vectorizer on {given}"] = partial(vectorize, given=given)
    scenarios |= {f"{name}, fit and predict": partial(classify, name=name) for name in CLASSIFIERS}
    for name in (*CHUNK_LEARNERS, "Ensemble"):
        scenarios[f"{name} chunker"] = partial(piped, path=Path(chunkers, name))

    for suffix in ("jsonl", "csv", "conll", "spacy", "txt"):
        arguments = f"annotate in -o out.{suffix}"
        scenarios[f"command, to {suffix}"] = partial(command, arguments=arguments)
    scenarios["command, report"] = partial(command, arguments="report in -o out.html")
    scenarios["command, on Dask"] = partial(command, arguments="distribute in -o out", parts=4)
    return scenarios
