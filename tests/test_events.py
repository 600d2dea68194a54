import pytest
import spacy
from conftest import ARTICLE, EXAMPLE, class_examples, pipeline, train

from spacy_colloc import to_frames


def test_classes_scores_and_cues(nlp):
    doc = nlp(EXAMPLE + " Prices fell.")
    sentences = list(doc.sents)
    assert [s._.event_class for s in sentences] == ["direct_speech", "private_state", "other"]
    assert [s._.event_cue and s._.event_cue.text for s in sentences] == ["said", "fear", None]
    assert all(
        max(s._.event_scores, key=s._.event_scores.get) == s._.event_class for s in sentences
    )
    assert doc._.event_class == "direct_speech"  # The earliest, on a tie.
    assert doc._.event_profile["other"] == pytest.approx(1 / 3)
    assert doc._.event_profile["borderline"] == 0
    assert doc[11:15]._.event_class == doc[13:14]._.event_class == "private_state"
    with pytest.raises(AttributeError, match="cannot be assigned"):
        doc._.event_class = "other"


def test_collocations_of_a_sentence(nlp):
    sentence = nlp("Investors fear a loss.")[:]
    assert sentence._.collocation_features == {"sp_adjective": None, "sp_verb": "private_state"}
    [found] = sentence._.collocations
    assert (found.token.text, *found[1:]) == ("fear", "fear", "sp_verb", "private_state")
    binary = pipeline("collocation_features", organization="PCb")(sentence.text)[:]
    assert [name for name, value in binary._.collocation_features.items() if value] == [
        "private_state"
    ]
    with pytest.raises(ValueError, match="select words from your own data"):
        pipeline("collocation_features", property="co")("It is.")


def test_an_attribution(nlp):
    speech, belief = nlp(EXAMPLE)._.attributions
    assert (speech.source.text, speech.cue.text, speech.kind) == ("Orla Venn", "said", "speech")
    assert [piece.text for piece in speech.content] == ['"The old dam is safe,"']
    assert (belief.source.text, belief.kind, belief.speaker) == ("Investors", "private_state", None)


def test_a_quotation_that_goes_on_keeps_its_source(nlp):
    text = (
        "“The flood took everything,” Ansa Torvik said. “The barn is gone.\n\n“We will "
        "rebuild.”\n\nIt rained."
    )
    [record] = nlp(text)._.attributions
    assert record.source.text == "Ansa Torvik"
    assert " ".join(piece.text for piece in record.content).endswith("gone. “We will rebuild.”")


@pytest.mark.parametrize(
    "text, speaker",
    [
        ("Mayor Orla Venn opened the bridge. Venn said it was safe.", "Orla Venn"),
        ("Mayor Orla Venn opened the bridge. She said it was safe.", "Orla Venn"),
        ("Mayor Orla Venn opened the bridge. The mayor said it was safe.", "Orla Venn"),
        (
            "Orla Venn, the mayor of Eastmere, opened the bridge. The mayor said it was safe.",
            "Orla Venn",
        ),
        ("Orla Venn opened the bridge. Ms. Venn said it was safe.", "Orla Venn"),
        ("The city's chief engineer, Orla Venn, said it was safe.", "Orla Venn"),
        ("Norvane Holdings cut jobs. The company said it had no choice.", "Norvane Holdings"),
        ("Sarah Kolm met David Reke. He said it was safe.", "David Reke"),
        ("Orla Venn met Piet Venn. Venn said it was safe.", None),
        ("David Reke opened the bridge. She said it was safe.", None),
        ("Orla Venn opened the bridge. A spokesman said it was safe.", None),
        ("A spokesman for Orla Venn said it was safe.", None),
        ("She said it was safe.", None),
    ],
)
def test_speakers(nlp, text, speaker):
    found = nlp(text)._.attributions[-1].speaker
    assert (found and found.text) == speaker


def test_the_table_of_sources(nlp):
    doc = nlp(ARTICLE)
    first = doc._.sources[0]
    assert first.name == "Orla Venn"
    assert "that the work would take eighteen months" in first.content
    frames = to_frames([nlp(""), doc])
    assert (frames.attributions.speaker == "Orla Venn").sum() == len(first.attributions)
    assert list(frames.chunks.text) == [
        ARTICLE[row.start : row.end] for row in frames.chunks.itertuples()
    ]
    assert set(frames.sentences.doc) == {1}


def test_own_cues(nlp):
    text = "The gauge registered a sharp drop in pressure."
    own = pipeline("source_attributor", cues={"private_state": ["register"]})
    [record] = own(text)._.attributions
    assert (record.source.text, record.cue.text, record.kind) == (
        "The gauge",
        "registered",
        "private_state",
    )
    assert nlp(text)._.attributions == []
    with pytest.raises(ValueError, match="single words"):
        pipeline("source_attributor", cues={"speech": ["point out"]})


def test_segments(nlp):
    text = (
        "The dam burst. The engineer, who said that it was safe, resigned. Investors fear a loss."
    )

    def attributed(doc):
        return [segment.text for segment in doc._.segments if segment.label_ == "attributed"]

    assert attributed(pipeline("event_categorizer")(text)) == ["Investors fear a loss."]
    assert attributed(nlp(text)) == ["that it was safe,", "Investors fear a loss."]


ESTIMATORS = [
    f"spacy_colloc.learners.{n}"
    for n in ("PEBLS", "C45", "Ripper", "NaiveBayes", "DecomposableModel")
]
MODELS = [
    {"@architectures": "spacy_colloc.NetworkCategorizer.v1"},
    {"@architectures": "spacy_colloc.BundledCategorizer.v1"},
    *(
        {"@architectures": "spacy_colloc.EstimatorCategorizer.v1", "estimator": name}
        for name in [*ESTIMATORS, "sklearn.svm.LinearSVC"]
    ),
]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: list(model.values())[-1])
def test_any_label_set_with_any_model(nlp, model, tmp_path):
    collocations = {"property": ["co", {"first": [{"IS_SENT_START": True}]}]}
    own = pipeline("event_categorizer", model=model, collocations=collocations)
    examples = class_examples(own)
    train(own, examples, 25).to_disk(tmp_path)
    again = spacy.load(tmp_path)
    assert again.evaluate(examples)["event_acc"] == own.evaluate(examples)["event_acc"] > 0.7
    scores = again("Please send the agenda.")[:]._.event_scores
    assert sorted(scores) == ["accept", "question", "reject", "request"]
    assert sum(scores.values()) == pytest.approx(1)
    assert nlp(EXAMPLE)._.event_class == "direct_speech"


def test_own_collocation_words(tmp_path):
    own = pipeline("collocation_features", property="co", organization="ORe")
    train(own, class_examples(own), 0).to_disk(tmp_path)
    features = spacy.load(tmp_path)("I am busy.")[:]._.collocation_features
    assert features == {"co_adjective": "busy", "co_verb": "be"}
