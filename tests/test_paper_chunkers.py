import numpy as np
import pytest
import spacy
from conftest import ROOT, chunk_examples, chunk_texts, pipeline, train
from spacy.tokens import Doc

from spacy_colloc.chunking.brackets import ENCODINGS, Brackets, Phrases, brackets_of
from spacy_colloc.chunking.combination import METHODS, Combiner
from spacy_colloc.chunking.tagged import Tagged

LEARNERS = ["mbl", "igtree", "maxent", "c50", "mbsl", "allis", "snow", "classifier", "ensemble"]
WORDS, TAGS = "A tall porter moved the bed .".split(), ["DT", "JJ", "NN", "VBD", "DT", "NN", "."]


def model(name, **settings):
    return {"@architectures": f"spacy_colloc.{name}Chunker.v1", **settings}


def chunks(nlp):
    return chunk_texts(nlp(Doc(nlp.vocab, WORDS, tags=TAGS)))


@pytest.mark.parametrize("name", LEARNERS)
def test_each_config_trains_saves_and_loads_in_any_language(name, tmp_path):
    config = spacy.util.load_config(ROOT / f"configs/chunks/{name}.cfg", {"nlp.lang": "nl"})
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    train(nlp, chunk_examples(nlp) * 3, 0).to_disk(tmp_path)
    again = spacy.load(tmp_path)
    assert chunks(nlp) == chunks(again) == ["A tall porter", "the bed"]
    assert chunk_texts(again("")) == []
    with pytest.raises(ValueError, match="POS tags, those of the training corpus.*'De' has none"):
        again("De kat slaapt.")


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("name", ["MBL", "IGTree", "MaxEnt", "C50"])
def test_each_encoding(name, encoding):
    nlp = pipeline("basenp_chunker", model=model(name, encoding=encoding))
    examples = chunk_examples(nlp)
    assert train(nlp, examples * 3, 0).evaluate(examples)["basenp_f"] > 0.85


def test_our_own_tags_serve_raw_text(tmp_path):
    nlp = pipeline("basenp_chunker", model=model("ALLiS", tags="bundled"))
    train(nlp, chunk_examples(nlp), 0).to_disk(tmp_path)
    assert chunk_texts(spacy.load(tmp_path)("A tall porter moved the bed.")) == [
        "A tall porter",
        "the bed",
    ]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_combines_any_chunkers(method, tmp_path):
    members = {
        "z": model("IGTree"),
        "bundled": model("Bundled"),
        "allis": model("ALLiS"),
        "c50": model("C50"),
    }
    nlp = pipeline(
        "basenp_chunker",
        model=model("Ensemble", members=members, method=method, best_n=3, tuning_share=0.3),
    )
    train(nlp, chunk_examples(nlp), 0).to_disk(tmp_path)
    assert chunks(spacy.load(tmp_path)) == chunks(nlp) == ["A tall porter", "the bed"]


def test_a_trained_network_joins_an_ensemble(chunker, tmp_path):
    with pytest.raises(ValueError, match="SavedNetworkChunker"):
        pipeline("basenp_chunker", model=model("Ensemble", members={"new": model("Network")}))
    chunker.to_disk(tmp_path / "network")
    members = {"saved": model("SavedNetwork", path=str(tmp_path / "network"))}
    nlp = pipeline("basenp_chunker", model=model("Ensemble", members=members))
    train(nlp, chunk_examples(nlp), 0).to_disk(tmp_path / "ensemble")
    (tmp_path / "network/basenp_chunker/model").unlink()
    assert chunks(spacy.load(tmp_path / "ensemble")) == ["A tall porter", "the bed"]


@pytest.mark.parametrize("method", METHODS)
def test_the_methods_use_what_tuning_shows(method):
    """One member is always right, and two others make the same errors on half of the words."""
    gold = Phrases(np.arange(0, 400, 2), np.arange(0, 400, 2) + 1)
    text = Tagged(*np.ones((2, 400), np.uint64), np.arange(400) == 0)
    right = brackets_of(gold, 400)
    wrong = Brackets(*(np.array(right) ^ (np.arange(400) < 220)))
    outputs = [wrong, right, wrong]
    trusts_the_right_one = np.array_equal(
        Combiner(method, None, outputs, text, gold)(outputs, text), right
    )
    assert trusts_the_right_one == (method != "majority")
    assert np.array_equal(Combiner(method, 1, outputs, text, gold)(outputs, text), right)
