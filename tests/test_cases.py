"""Short inputs of the kinds that users report. No model is trained on them."""

import pytest
import srsly
from conftest import ROOT, chunk_texts

CASES = list(srsly.read_jsonl(ROOT / "tests/cases.jsonl"))
# What the bundled weights get wrong.
WRONG_CHUNKS = {"The charity sent the villagers blankets."}
WRONG_CLASSES = {"The launch went according to plan."}
WRONG_SOURCES = {"The launch went according to plan."}


def cases(kind, wrong):
    return [
        pytest.param(case, id=case["topic"], marks=[pytest.mark.xfail] * (case["text"] in wrong))
        for case in CASES
        if case["kind"] == kind
    ]


@pytest.mark.parametrize("case", cases("np", WRONG_CHUNKS))
def test_chunks(chunker, case):
    found = set(chunk_texts(chunker(case["text"])))
    assert set(case["must"]) <= found
    assert not set(case["must_not"]) & found


@pytest.mark.parametrize("case", cases("event", WRONG_CLASSES))
def test_classes(nlp, case):
    assert [sentence._.event_class for sentence in nlp(case["text"]).sents] == case["classes"]


@pytest.mark.parametrize("case", cases("event", WRONG_SOURCES))
def test_first_source(nlp, case):
    sources = [each.source and each.source.text for each in nlp(case["text"])._.attributions]
    if case["source"] is None:
        assert not any(sources)
    else:
        assert sources and (sources[0] or "").startswith(case["source"])
