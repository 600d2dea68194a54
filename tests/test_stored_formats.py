import io
import json
import zipfile

import numpy as np
import pytest
import spacy
from conftest import ALL, ROOT, chunk_texts, pipeline
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_colloc.weights import format
from spacy_colloc.weights.bundle import BUNDLED, read_model
from spacy_colloc.weights.format import ModelFileError

STATE = {"name": "é", "rows": [np.arange(6, dtype=np.int8).reshape(2, 3)], "blob": b"\0\1"}
DATA = format.dumps("toy", STATE)
VERSION_1 = ROOT / "tests/format-1"


def is_whole(state):
    return state["rows"][0].tolist() == [[0, 1, 2], [3, 4, 5]] and state | {"rows": 0} == STATE | {
        "rows": 0
    }


def test_a_round_trip():
    assert is_whole(format.loads("toy", DATA))
    assert format.dumps("toy", STATE) == DATA


@given(st.integers(0, len(DATA) - 1))
def test_a_truncated_file(length):
    with pytest.raises(ModelFileError, match="not a whole"):
        format.loads("toy", DATA[:length])


@given(st.integers(0, len(DATA) - 1), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_is_refused_or_unharmed(place, noise):
    try:
        state = format.loads("toy", DATA[:place] + noise + DATA[place + len(noise) :])
    except ModelFileError as error:
        assert "Copy it again" in str(error)
    else:
        assert is_whole(state)


def test_a_newer_or_foreign_file(monkeypatch):
    with pytest.raises(ModelFileError, match="holds a 'toy' model"):
        pipeline("basenp_chunker").get_pipe("basenp_chunker").from_bytes(DATA)
    with pytest.raises(ModelFileError, match="does not fit"):
        pipeline("basenp_chunker").get_pipe("basenp_chunker").from_bytes(
            format.dumps("basenp_chunker", {})
        )
    with monkeypatch.context() as patch:
        patch.setattr(format, "FORMAT_VERSION", format.FORMAT_VERSION + 1)
        newer = format.dumps("toy", STATE)
    with pytest.raises(ModelFileError, match="Upgrade spacy_colloc"):
        format.loads("toy", newer)


def test_a_pickled_array_is_refused():
    array, file = io.BytesIO(), io.BytesIO()
    np.save(array, np.array([{}]), allow_pickle=True)
    index = {
        "format": "spacy_colloc",
        "version": 1,
        "kind": "toy",
        "state": {"x": {"@member": "x.npy"}},
    }
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("model.json", json.dumps(index))
        archive.writestr("x.npy", array.getvalue())
    with pytest.raises(ModelFileError, match="allow_pickle"):
        format.loads("toy", file.getvalue())


def test_the_bundled_models_belong_together():
    digests = {read_model(name)["trained_on"] for name in ("clauses", "events", "sources")}
    assert digests == {read_model("encoder")["digest"]}
    assert sum(path.stat().st_size for path in BUNDLED.glob("*.model")) <= 15_000_000


@pytest.mark.filterwarnings(r"ignore:\[W095\]")  # It was saved by one version of spaCy.
def test_format_1_still_opens():
    """The files under format-1 were saved by release 0.1.0. Never write them again."""
    nlp = spacy.load(VERSION_1 / "pipeline")
    assert nlp.pipe_names == list(ALL)
    [stored] = DocBin().from_disk(VERSION_1 / "docs.spacy").get_docs(nlp.vocab)
    for doc in (stored, nlp(stored.text)):
        assert chunk_texts(doc) == ["We", "boats", "Edda Rusk"]
        assert (doc._.event_class, doc[:]._.event_cue.text) == ("direct_speech", "said")
        assert doc[:]._.collocations[0].word == "say"
        assert doc[:]._.collocation_features["sp_verb"] == "direct_speech"
        [record] = doc._.attributions
        assert (record.speaker.text, record.content[0].text) == ("Edda Rusk", '"We need boats,"')
