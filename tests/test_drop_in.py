"""Living with spaCy: round trips, retokenizing, and other makers' pipes."""

import gc
import pickle
import weakref
from importlib.metadata import distribution

import pytest
import spacy
from conftest import ALL, ARTICLE, EXAMPLE, ROOT, chunk_texts, pipeline, python, results
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

import spacy_colloc
from spacy_colloc.components import handover
from spacy_colloc.encoder.network import Network
from spacy_colloc.encoder.shared import bundled_encoder


def through_docbin(doc, vocab):
    return next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab))


ROUND_TRIPS = {
    "docbin": lambda doc: through_docbin(doc, doc.vocab),
    "bytes": lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
    "pickle": lambda doc: pickle.loads(pickle.dumps(doc)),
    "copy": Doc.copy,
    "from_docs": lambda doc: Doc.from_docs([doc]),
}


@pytest.mark.parametrize("name", ROUND_TRIPS)
def test_results_survive(nlp, name):
    assert results(ROUND_TRIPS[name](nlp(ARTICLE))) == results(nlp(ARTICLE))


def test_joined_docs(nlp):
    doc = Doc.from_docs([nlp("Prices fell."), nlp(EXAMPLE)])
    assert [s._.event_class for s in doc.sents] == ["other", "direct_speech", "private_state"]
    assert doc._.attributions[0].speaker.text == "Orla Venn"
    assert doc[:2]._.event_scores is None


def test_a_fresh_vocab_needs_only_install(nlp):
    vocab = spacy.blank("en").vocab
    spacy_colloc.install(vocab)
    assert results(through_docbin(nlp(ARTICLE), vocab)) == results(nlp(ARTICLE))


def test_pipelines_survive(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    for again in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert results(again(ARTICLE)) == results(nlp(ARTICLE))
        assert {pipe.analyzer.encoder for _, pipe in again.pipeline} == {bundled_encoder()}


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_two_processes(method):
    code = f"""
import multiprocessing
from conftest import *
multiprocessing.set_start_method({method!r})
nlp, texts = pipeline(*ALL), [ARTICLE, "", EXAMPLE, ARTICLE]
expected = list(map(results, map(nlp, texts)))
print(list(map(results, nlp.pipe(texts, n_process=2, batch_size=1))) == expected)
"""
    assert python("-c", code, cwd=ROOT / "tests").strip() == "True"


def test_nothing_heavy_is_imported():
    code = """
import sys, spacy
before = set(sys.modules)
nlp = spacy.blank("en")
print(sorted(name for name in set(sys.modules) - before if "colloc" in name or "onnx" in name))
for name in ["basenp_chunker", "collocation_features", "event_categorizer", "source_attributor"]:
    nlp.add_pipe(name)
nlp("It works, she said.")
print({"sklearn", "scipy", "numba", "torch"} & (set(sys.modules) - before))
import os; print(os.environ["ORT_DISABLE_TELEMETRY"])
"""
    ours = ["spacy_colloc", "spacy_colloc.components", "spacy_colloc.components.factories"]
    assert python("-c", code).splitlines() == [str(ours), "set()", "1"]


def test_every_entry_point_loads():
    assert all(callable(each.load()) for each in distribution("spacy_colloc").entry_points)


@pytest.mark.parametrize("factory", ALL[1:])
def test_each_pipe_works_alone(nlp, factory):
    alone, together = pipeline(factory)(ARTICLE), nlp(ARTICLE)
    assert [(t.tag_, t.lemma_, t.is_sent_start) for t in alone] == [
        (t.tag_, t.lemma_, t.is_sent_start) for t in together
    ]
    for key, group in alone.spans.items():
        assert [(s.start, s.end, s.label_) for s in group] == [
            (s.start, s.end, s.label_) for s in together.spans[key]
        ]


def test_the_encoder_runs_once_and_its_pass_is_not_kept(nlp, monkeypatch):
    runs, predict = [], Network.predict
    monkeypatch.setattr(Network, "predict", lambda *given: runs.append(given[0]) or predict(*given))
    gc.collect()
    docs = [nlp(ARTICLE), *nlp.pipe([EXAMPLE, ARTICLE])]
    assert runs.count(bundled_encoder().network) == 2
    assert not any(doc in handover._waiting or doc.user_data or doc.tensor.size for doc in docs)


def test_memory_zones(nlp):
    expected, fresh = results(nlp(ARTICLE)), pipeline(*ALL)
    for _ in range(2):
        with fresh.memory_zone():
            assert results(fresh(ARTICLE)) == expected
    assert "spillway" not in fresh.vocab.strings


def test_merging_keeps_every_annotation(nlp):
    plain, merged = nlp(ARTICLE), pipeline(*ALL, "merge_basenps")(ARTICLE)
    assert chunk_texts(merged) == chunk_texts(plain)
    assert [(len(c), c.root.tag_) for c in merged.noun_chunks] == [
        (1, c.root.tag_) for c in plain.noun_chunks
    ]
    assert [(s.text, s._.event_class, s._.event_scores) for s in merged.sents] == [
        (s.text, s._.event_class, s._.event_scores) for s in plain.sents
    ]
    assert [a.cue.text for a in merged._.attributions] == [a.cue.text for a in plain._.attributions]
    assert results(through_docbin(merged, merged.vocab)) == results(merged)


def test_merging_before_the_categorizer():
    doc = pipeline("basenp_chunker", "merge_basenps", "event_categorizer")(EXAMPLE)
    assert [s._.event_class for s in doc.sents] == ["direct_speech", "private_state"]


@pytest.mark.parametrize("copied", [False, True])
def test_own_retokenizing_gives_no_wrong_chunk(nlp, copied):
    doc = nlp(EXAMPLE)
    assert doc[-2:]._.event_cue.text == "fear"
    with doc.retokenize() as retokenizer:  # One token less and one more, so the length is the same.
        retokenizer.merge(doc[3:5])
        retokenizer.split(doc[12], ["Invest", "ors"], heads=[(doc[12], 1), doc[13]])
    assert doc[-2:]._.event_cue.text == "fear"
    assert chunk_texts(doc) == ["Orla Venn", "Investors", "a loss"]
    assert chunk_texts(doc.copy() if copied else doc) == ["Orla Venn", "Investors", "a loss"]


def test_spans_that_fall_off_the_end_are_recovered(nlp):
    doc = nlp(EXAMPLE)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:4])
    assert doc[-2:]._.event_class == "private_state"
    assert chunk_texts(doc) == ["The old dam", "Orla Venn", "Investors", "a loss"]


def test_docs_without_chunks_say_so(chunker):
    with pytest.raises(ValueError, match="has not run on it"):
        list(chunker(EXAMPLE)[1:4].as_doc().noun_chunks)
    assert chunk_texts(chunker(Doc(Vocab(), ["Dogs", "bark"]))) == ["Dogs"]


def test_given_annotation_is_kept(nlp):
    words = ["The", "dam", "burst", ".", "We", "ran", "."]
    doc = nlp(
        Doc(nlp.vocab, words, tags=["X"] + [""] * 6, lemmas=words, sent_starts=[1, *[-1] * 6])
    )
    assert [token.tag_ for token in doc[:2]] == ["X", "NN"]
    assert (doc[5].lemma_, len(doc.spans["event_class"])) == ("ran", 1)


@Language.component("flat_parser", assigns=["token.tag", "token.head", "token.is_sent_start"])
def flat_parser(doc):
    doc.user_data["found"] = [doc.has_annotation(name) for name in ("TAG", "POS", "SENT_START")]
    for token in doc:
        token.head, token.dep_ = doc[1], "ROOT" if token.i == 1 else "dep"
    return doc


@pytest.mark.parametrize("parser_first", [False, True])
def test_beside_a_parser(parser_first):
    nlp = pipeline("basenp_chunker", "event_categorizer")
    nlp.add_pipe("flat_parser", **{"first" if parser_first else "last": True})
    doc = nlp("Investors fear a loss. Prices fell.")
    assert doc.user_data["found"] == [False] * 3
    assert chunk_texts(doc) == ["Investors", "a loss", "Prices"]
    assert {token.head.i for token in doc} == {1}
    assert [sentence._.event_class for sentence in doc.sents] == ["private_state"]


@pytest.mark.parametrize("place", [{"first": True}, {"last": True}, None])
def test_with_en_core_web_sm(place):
    peer = pytest.importorskip("en_core_web_sm")
    nlp = peer.load(exclude=[] if place else ["parser"])
    expected = [(token.tag_, token.lemma_, token.dep_) for token in nlp(EXAMPLE)]
    for factory in ALL[:: -1 if place == {"first": True} else 1]:
        nlp.add_pipe(factory, **(place or {}))
    doc = nlp(EXAMPLE)
    assert [(token.tag_, token.lemma_, token.dep_) for token in doc] == expected
    assert [chunk.root.text for chunk in doc.noun_chunks] == ["dam", "Venn", "Investors", "loss"]
    assert [sentence._.event_class for sentence in doc.sents] == ["direct_speech", "private_state"]


def test_spacy_evaluate(nlp, tmp_path):
    nlp.to_disk(tmp_path / "pipeline")
    DocBin(docs=[nlp(ARTICLE)]).to_disk(tmp_path / "gold.spacy")
    scores = spacy.cli.evaluate(str(tmp_path / "pipeline"), tmp_path / "gold.spacy", silent=True)
    assert [scores[name] for name in ("basenp_f", "event_acc", "attribution_f")] == [1, 1, 1]


def test_edits_to_the_span_group_show_in_noun_chunks(chunker):
    replaced, grown = chunker("Dogs chase cats."), chunker("Dogs chase cats.")
    replaced.spans["basenp"][0] = replaced[1:2]
    grown.spans["basenp"].append(grown[3:])
    assert (chunk_texts(replaced), chunk_texts(grown)) == (["chase", "cats"], ["Dogs", "cats", "."])


def test_a_cache_size_that_the_user_chose_stays():
    nlp = pipeline("basenp_chunker")
    nlp.tokenizer.max_cache_size = 5
    nlp(ARTICLE)
    assert nlp.tokenizer.max_cache_size == 5


def retag(doc):
    for token in doc:
        token.tag_ = "NN" if token.tag_.startswith("V") else token.tag_


def resplit(doc):
    for token in doc[1:]:
        token.is_sent_start = token.i % 7 == 0


def move_main_verbs(doc):
    doc.spans["main_verbs"] = [Span(doc, s.start, s.start + 1, "verb") for s in doc.sents]


def merge(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:9])


@pytest.mark.parametrize("change", [retag, resplit, move_main_verbs, merge])
def test_a_change_between_pipes_is_seen(nlp, change):
    unchanged, found = results(nlp(ARTICLE)), []
    for is_handed_over in (True, False):
        doc = nlp(ARTICLE, disable=["source_attributor"])
        assert doc in handover._waiting
        if not is_handed_over:
            del handover._waiting[doc]
        change(doc)
        found.append(results(nlp.get_pipe("source_attributor")(doc)))
    assert found[0] == found[1] != unchanged


def test_pipes_with_batches_of_their_own(nlp):
    texts = ARTICLE.split("\n\n")
    sizes = {name: {"batch_size": size} for size, name in enumerate(ALL, 2)}
    docs = list(nlp.pipe(texts, component_cfg=sizes))
    assert list(map(results, docs)) == list(map(results, map(nlp, texts)))
    assert not any(doc in handover._waiting for doc in docs)


def test_what_is_handed_over_keeps_no_doc_alive(nlp):
    doc = weakref.ref(nlp(ARTICLE, disable=["source_attributor"]))
    gc.collect()
    assert doc() is None


def test_long_runs_of_given_tokens_are_not_tokenized():
    nlp = pipeline("basenp_chunker")
    for _ in range(2):
        nlp(Doc(nlp.vocab, words=["ab", "cd"] * 150, spaces=[False] * 300))
    assert "abcd" * 150 not in nlp.vocab
