import numpy as np
import pytest
from conftest import EXAMPLE, chunk_examples, chunk_texts, pipeline, train
from sklearn.feature_extraction.text import CountVectorizer
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_colloc import keyphrases
from spacy_colloc.chunking.brackets import Phrases
from spacy_colloc.chunking.conventions import without_half_pairs
from spacy_colloc.encoder.words import Words

NETWORK = {"@architectures": "spacy_colloc.NetworkChunker.v1", "width": 48}


def test_chunks_have_roots_sentences_lemmas_and_tags(chunker):
    doc = chunker(EXAMPLE)
    chunks = list(doc.noun_chunks)
    assert chunk_texts(doc) == ["The old dam", "Orla Venn", "Investors", "a loss"]
    assert [chunk.root.text for chunk in chunks] == ["dam", "Venn", "Investors", "loss"]
    assert [chunk.root.pos_ for chunk in chunks] == ["NOUN", "PROPN", "NOUN", "NOUN"]
    assert (chunks[2].lemma_, chunks[2].label_) == ("investor", "NP")
    assert chunks[2].sent.text == "Investors fear a loss."
    assert [token.lemma_ for token in doc if token.tag_[0] == "V"] == ["be", "say", "fear"]


def test_two_pipelines_keep_their_own_possessives(chunker):
    split = pipeline("basenp_chunker", possessives="split")
    assert chunk_texts(split("He sold Mara's old bicycle.")) == ["He", "Mara", "'s old bicycle"]
    assert chunk_texts(chunker("He sold Mara's old bicycle.")) == ["He", "Mara's old bicycle"]
    with pytest.raises(ValueError, match="possessives"):
        pipeline("basenp_chunker", possessives="joined")


def test_treebank_tokens(chunker):
    words = "`` The family-owned firm -LRB- a bakery -RRB- did n't lose $ 4 million . ''".split()
    doc = chunker(Doc(chunker.vocab, words))
    assert chunk_texts(doc) == ["The family-owned firm", "a bakery", "$ 4 million"]


@pytest.mark.parametrize("text", ["", " ", "\n\n", " \t\xa0\r\n"])
def test_no_words_no_results(nlp, text):
    doc = nlp(text)
    assert (chunk_texts(doc), doc._.event_class, doc._.attributions) == ([], None, [])
    assert doc._.event_profile == {}


@pytest.mark.parametrize(
    "factory", ["basenp_chunker", "event_categorizer", "collocation_features", "source_attributor"]
)
def test_other_languages_are_refused(factory):
    with pytest.raises(ValueError, match="for English.*Train your own"):
        pipeline(factory, lang="de")


@pytest.mark.parametrize(
    "text, chunk, mended",
    [
        ('the "smart" kettle', (0, 5), ['the "smart" kettle']),
        ('a "smart" kettle', (2, 5), ['"smart" kettle']),
        ("a 'smart' kettle", (2, 5), ["'smart' kettle"]),
        ('the film "Salt"', (0, 4), ['the film "Salt"']),
        ("the plan (a costly tunnel now)", (0, 6), ["the plan", "a costly tunnel"]),
        ('the "big dog barked"', (0, 4), ["big dog"]),
        ('a 27" monitor', (0, 4), ['a 27" monitor']),
        ("the workers' demand", (0, 4), ["the workers' demand"]),
    ],
)
def test_half_pairs_are_mended(chunker, text, chunk, mended):
    doc = chunker.make_doc(text)
    words = Words([doc])
    found = without_half_pairs(Phrases(*np.array([chunk]).T), words, words.paragraph_starts)
    assert [doc[start:end].text for start, end in zip(*found)] == mended


def test_the_scorer_follows_the_gold_convention(chunker):
    for edges in ([(0, 1), (2, 6)], [(0, 1), (2, 3), (3, 6)]):
        reference = chunker.make_doc("He sold Mara's old bicycle.")
        reference.spans["basenp"] = [Span(reference, *each, "NP") for each in edges]
        example = Example(chunker.make_doc(reference.text), reference)
        assert chunker.evaluate([example])["basenp_f"] == 1


@pytest.mark.parametrize("separate", [False, True])
def test_a_network_learns_in_any_language(separate, tmp_path):
    nlp = pipeline("basenp_chunker", lang="nl", model=NETWORK | {"separate": separate})
    with pytest.raises(ValueError, match="not been trained"):
        nlp("de kat")
    examples = chunk_examples(nlp)
    assert train(nlp, examples, 40).evaluate(examples)["basenp_f"] > 0.95
    again = pipeline("basenp_chunker", lang="nl", model=NETWORK).from_bytes(nlp.to_bytes())
    assert again.evaluate(examples)["basenp_f"] == nlp.evaluate(examples)["basenp_f"]


def test_training_further_changes_no_other_pipeline(nlp):
    before = nlp(EXAMPLE).spans["event_class"].attrs["scores"]
    tuned = pipeline("basenp_chunker", "event_categorizer")
    reference = tuned.make_doc("The old dam is safe.")
    reference.spans["basenp"] = [Span(reference, 2, 3, "NP")]
    with tuned.select_pipes(enable="basenp_chunker"):
        train(tuned, [Example(tuned.make_doc(reference.text), reference)], 20)
    assert chunk_texts(tuned(reference.text)) == ["dam"]
    assert tuned(EXAMPLE).spans["event_class"].attrs["scores"] == before
    assert chunk_texts(nlp(reference.text)) == ["The old dam"]


def test_initializing_needs_labels_or_no_data():
    nlp = pipeline("basenp_chunker", "event_categorizer", "source_attributor")
    nlp.initialize()
    assert nlp(EXAMPLE)._.event_class == "direct_speech"
    with pytest.raises(ValueError, match="None of the 1 training examples"):
        nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("No labels."), {})])


def test_keyphrases(chunker):
    text = "She repaired the OLD dams and their long\nspillways."
    assert keyphrases(text) == keyphrases(chunker(text)) == ["old dam", "long spillway"]
    counts = CountVectorizer(analyzer=keyphrases).fit(
        ["We saw a red kite.", "Red kites eat worms."]
    )
    assert sorted(counts.vocabulary_) == ["red kite", "worm"]
