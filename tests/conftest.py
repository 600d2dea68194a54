import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from hypothesis import HealthCheck, settings
from spacy.tokens import Span
from spacy.training import Example

from spacy_colloc.cli.labelled import read_labelled
from spacy_colloc.training.own_chunks import create_reader

ROOT = Path(__file__).parent.parent
ALL = ("basenp_chunker", "collocation_features", "event_categorizer", "source_attributor")
ARTICLE = (ROOT / "examples/article.txt").read_text(encoding="utf-8")
EXAMPLE = '"The old dam is safe," Orla Venn said. Investors fear a loss.'

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pipeline(*factories, lang="en", **config):
    """A blank pipeline. The config goes to the last pipe."""
    nlp = spacy.blank(lang)
    for factory in factories:
        nlp.add_pipe(factory, config=config if factory == factories[-1] else {})
    return nlp


def results(doc):
    """Everything that must survive a round trip, by character offsets."""

    def edges(span):
        return span and (span.start_char, span.end_char)

    return {
        "chunks": [(edges(chunk), chunk.root.text, chunk.lemma_) for chunk in doc.noun_chunks],
        "tags": [(token.tag_, token.pos_) for token in doc],
        "sentences": [
            (
                edges(sentence),
                sentence._.event_class,
                sentence._.event_cue and sentence._.event_cue.idx,
                sentence._.collocation_features,
                [(each.token.idx, *each[1:]) for each in sentence._.collocations or ()],
            )
            for sentence in doc.sents
        ],
        "attributions": [
            (edges(a.source), edges(a.cue), list(map(edges, a.content)), a.kind, edges(a.speaker))
            for a in doc._.attributions or ()
        ],
        "segments": [(edges(segment), segment.label_) for segment in doc._.segments or ()],
        "profile": (doc._.event_class, doc._.event_profile),
    }


def chunk_texts(doc):
    return [chunk.text for chunk in doc.noun_chunks]


def chunk_examples(nlp):
    return list(create_reader(str(ROOT / "examples/chunks.conll"))(nlp))


def class_examples(nlp):
    examples = []
    for text, label, _ in read_labelled(ROOT / "examples/dialogue-acts.csv"):
        reference = nlp.make_doc(text)
        reference.spans["event_class"] = [Span(reference, 0, len(reference), label)]
        examples.append(Example(nlp.make_doc(text), reference))
    return examples


def train(nlp, examples, steps):
    spacy.util.fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def python(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def nlp():
    return pipeline(*ALL)


@pytest.fixture(scope="session")
def chunker():
    return pipeline("basenp_chunker")


@pytest.fixture
def project(tmp_path):
    """A copy of what `spacy project run` needs, so that a test writes nothing into the checkout."""
    for name in ("assets", "configs", "examples", "scripts"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("*.zip"))
    shutil.copy(ROOT / "project.yml", tmp_path)
    return tmp_path
