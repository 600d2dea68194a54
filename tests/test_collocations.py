import pickle
import re

import numpy as np
import pytest
import spacy
from conftest import ROOT, pipeline
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from spacy.tokens import Doc

from spacy_colloc import CollocationVectorizer, diagnose
from spacy_colloc.cli.labelled import read_labelled
from spacy_colloc.collocations.features import Settings
from spacy_colloc.collocations.patterns import Pattern, PatternError
from spacy_colloc.collocations.selection import Counts, g_squared
from spacy_colloc.collocations.vectorizer import find_occurrences
from spacy_colloc.encoder.shared import Encoder

TEXTS, LABELS, _ = map(list, zip(*read_labelled(ROOT / "examples/dialogue-acts.csv")))
ANY_WORD = {"word": [{"WORD": "LOWER"}]}
# a: x 3 of 3; b: y 2 of 3; c: x 1 of 2; d: y 1 of 1.
TOY, TOY_LABELS = ["a b", "a a c", "a", "b c", "b d"], list("xxxyy")


def found(items, property, **settings):
    chosen = Settings(property, **settings)
    table, occurrences = find_occurrences(chosen, items)
    names = chosen.compiled.names
    return [
        (names[s], table.string(w))
        for s, w in zip(occurrences.subproperties, occurrences.words.tolist())
    ]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("She seems very happy.", [("baseAdjPat", "happy"), ("baseVerbPat", "seem")]),
        (
            "It surprised him to actually be so happy.",
            [("complexAdjPat", "happy"), ("baseVerbPat", "surprise"), ("complexVerbPat", "be")],
        ),
        (
            "They urged the old mayor to resign.",
            [("baseVerbPat", "urge"), ("complexVerbPat", "resign")],
        ),
    ],
)
def test_the_syntactic_patterns(text, expected):
    assert found([text], "sp", subproperties="each") == expected


def test_adjacent_words_stay_in_the_targets_sentence(chunker):
    doc = chunker.make_doc("Banks failed. High interest rates hurt farmers.")
    expected = [("left1", "high"), ("right1", "rates"), ("right2", "hurt")]
    assert found([doc[4:5]], "adjacent") == expected
    assert found([doc[4:6]], "adjacent")[:2] == [("left1", "high"), ("right1", "hurt")]
    sides = {"left": ["left1", "left2"], "right": ["right1", "right2"]}
    assert [name for name, _ in found([doc[4:5]], "adjacent", subproperties=sides)] == [
        "left",
        "right",
        "right",
    ]
    assert not doc.has_annotation("TAG")


def test_a_parse_gives_the_main_verb(chunker):
    annotation = {
        "tags": ["PRP", "VBZ", "JJ"],
        "pos": ["PRON", "AUX", "ADJ"],
        "lemmas": ["sie", "be", "glad"],
    }
    doc = Doc(
        chunker.vocab,
        ["She", "is", "glad"],
        heads=[2, 2, 2],
        deps=["nsubj", "cop", "root"],
        **annotation,
    )
    assert found([doc], "sp") == [("sp_adjective", "glad"), ("sp_verb", "be")]


elements = st.tuples(
    st.sampled_from(["a", "b", "ab"]),
    st.sampled_from(["", "?", "*", "+", "{2}", "{1,2}", "{2,}", "!"]),
)


@settings(max_examples=150)
@given(
    st.lists(elements, max_size=3),
    st.lists(elements, max_size=3),
    st.lists(st.text("abc", min_size=1, max_size=7), min_size=1, max_size=3),
)
def test_patterns_agree_with_regular_expressions(chunker, before, after, sentences):
    def written(side):
        return [{"LOWER": {"IN": list(letters)}, "OP": op or "1"} for letters, op in side]

    def regex(side):
        return "".join(f"[^{letters}]" if op == "!" else f"[{letters}]{op}" for letters, op in side)

    letters = list("".join(sentences))
    starts = [n == 0 for sentence in sentences for n in range(len(sentence))]
    doc = Doc(
        chunker.vocab,
        letters,
        tags=letters,
        pos=["X"] * len(letters),
        lemmas=letters,
        sent_starts=starts,
    )
    pattern = [*written(before), {"WORD": True}, *written(after)]
    expected = [
        bool(re.search(regex(before) + "$", text[:n]) and re.match(regex(after), text[n + 1 :]))
        for text in sentences
        for n in range(len(text))
    ]
    assert (
        find_occurrences(Settings({"p": pattern}), [doc])[1].places.tolist()
        == np.nonzero(expected)[0].tolist()
    )


def test_docs_need_only_what_the_patterns_read():
    vocab = spacy.blank("de").vocab
    doc = Doc(vocab, ["Hunde", "bellen"], pos=["NOUN", "VERB"], sent_starts=[True, False])
    assert found([doc], {"p": [{"POS": "VERB", "WORD": "LOWER"}]}) == [("p", "bellen")]
    with pytest.raises(ValueError, match="for English"):
        found([doc], {"p": [{"POS": "VERB"}]})


def test_no_pattern_hangs():
    pattern = [{"OP": "*"}] * 60 + [{"LOWER": "b"}]
    assert found(["a " * 5000 + "b"], {"p": pattern}) == [("p", "b")]


@pytest.mark.parametrize(
    "element, complaint",
    [
        ({"TAGG": "JJ"}, "'TAGG' is unknown"),
        ({"TAG": {"REGEX": "J+"}}, "REGEX"),
        ({"POS": "JJ"}, "universal tags"),
        ({"OP": "{3,1}"}, "n <= m"),
        ({"OP": "*"}, "exactly one token"),
        ({"NP": True, "OP": "*"}, "noun phrase is"),
        ("JJ", "must be a dict"),
    ],
)
def test_a_bad_pattern_points_at_its_place(element, complaint):
    with pytest.raises(PatternError, match=f"'mine', element 1 .*{complaint}"):
        Settings({"mine": [{"MAIN_VERB": True}, element]})


keys = st.sampled_from(
    ["TAG", "POS", "OP", "NP", "WORD", "IN", "NOT_IN", "MAIN_VERB", "IS_STOP", "*", "{1,2}", "x"]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.lists(st.dictionaries(keys, values, max_size=2), max_size=3) | values)
def test_any_value_is_a_pattern_or_a_clear_error(written):
    try:
        Pattern(written, "p")
    except PatternError as error:
        assert "'p'" in str(error)
    else:
        assert {name for name, _ in found(["It is red."], {"p": [written]})} <= {"p"}


@pytest.mark.parametrize(
    "organization, settings, names, row",
    [
        ("PCe", {}, ["word=x", "word=y"], [0, 1]),  # d comes first.
        ("PCb", {}, ["x", "y"], [1, 1]),
        ("PCb", {"threshold": 0.7, "min_count": 2}, ["x", "y"], [1, 0]),
        ("ORb", {"top": 2}, ["word=a", "word=b"], [1, 0]),
        ("ORe", {"top": 3}, ["word=a", "word=b", "word=d"], [0, 0, 1]),
        ("PCb", {"top": 1, "selection": "over_range"}, ["x", "y"], [1, 0]),
    ],
)
def test_organizations(organization, settings, names, row):
    vectorizer = CollocationVectorizer(ANY_WORD, organization, **settings).fit(TOY, TOY_LABELS)
    assert vectorizer.get_feature_names_out().tolist() == names
    assert vectorizer.transform(["d a", "unseen", ""]).toarray().tolist() == [
        row,
        *[[0] * len(row)] * 2,
    ]


def test_g_squared_agrees_with_scipy():
    counts = Counts(np.zeros(1), np.zeros(1), np.array([[8, 1, 3]]))
    expected = chi2_contingency([[8, 1, 3], [12, 29, 7]], lambda_="log-likelihood").statistic
    assert g_squared(counts, np.array([20, 30, 10])) == pytest.approx([expected])


def test_cross_fitting_hides_a_words_own_label():
    texts, labels = ["a", "a", "b", "b", "c"], list("xxyyy")
    assert CollocationVectorizer(ANY_WORD).fit_transform(texts, labels).sum(axis=1).T.tolist() == [
        [1, 1, 1, 1, 0]
    ]
    assert CollocationVectorizer(ANY_WORD, cv=None).fit_transform(texts, labels).sum() == 5


def test_strings_docs_and_spans_agree(nlp):
    vectorizer = CollocationVectorizer(["sp", "co"], "ORb").fit(TEXTS, LABELS)
    expected = vectorizer.transform(TEXTS).toarray()
    docs = list(nlp.pipe(TEXTS))
    for items in (
        docs,
        [doc[:] for doc in docs],
        list(map(nlp.make_doc, TEXTS)),
        np.array(TEXTS),
        TEXTS[:5] + docs[5:],
    ):
        assert (vectorizer.transform(items).toarray() == expected).all()
    assert (pickle.loads(pickle.dumps(vectorizer)).transform(TEXTS).toarray() == expected).all()
    assert vectorizer.transform(TEXTS).indices.dtype == np.int32
    assert vectorizer.transform([]).shape == (0, expected.shape[1])


@pytest.mark.parametrize("as_docs", [False, True])
def test_a_grid_search_tags_each_text_once(monkeypatch, as_docs):
    tagged, embed = [], Encoder._embed
    monkeypatch.setattr(
        Encoder, "_embed", lambda self, words: tagged.extend(words.docs) or embed(self, words)
    )
    texts = [f"{text} {'Thanks' if as_docs else 'Cheers'}." for text in TEXTS]
    grid = {
        "collocationvectorizer__organization": ["ORb", "PCe"],
        "collocationvectorizer__property": ["sp", "co"],
    }
    search = GridSearchCV(make_pipeline(CollocationVectorizer(), LogisticRegression()), grid, cv=3)
    search.fit(list(map(pipeline().make_doc, texts)) if as_docs else texts, LABELS)
    assert len(tagged) == len(texts)
    assert search.best_score_ > 0.25


@pytest.mark.parametrize(
    "check",
    [
        "estimator_repr",
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
        "do_not_raise_errors_in_init_or_set_params",
        "mixin_order",
        "valid_tag_types",
    ],
)
def test_scikit_learn_conventions(check):
    getattr(estimator_checks, f"check_{check}")(
        "CollocationVectorizer", clone(CollocationVectorizer())
    )


@pytest.mark.parametrize(
    "texts, labels, settings, complaint",
    [
        ("One string.", ["x"], {}, "Put it in a list"),
        (["It is.", "We ran."], ["x", "x"], {}, "one class only"),
        (["Apples", "Pears"], ["x", "y"], {}, "No word matches"),
        (["It is.", "It is."], ["x", "y"], {}, "no word was selected"),
        (["It is.", None], ["x", "y"], {}, "Item 1 is a NoneType"),
        (["It is."], None, {}, "Pass the labels"),
        (["It is."], ["x", "y"], {}, "1 items and 2 labels"),
        (TOY, TOY_LABELS, {"organization": "PC"}, "organization must be"),
        (TOY, TOY_LABELS, {"property": "nouns"}, "A property is"),
    ],
)
def test_clear_errors(texts, labels, settings, complaint):
    with pytest.raises(ValueError, match=complaint):
        CollocationVectorizer(**settings).fit(texts, labels)


def test_diagnostics():
    diagnosis = diagnose(TOY, TOY_LABELS, ANY_WORD)
    assert {band: n for band, n in diagnosis.frequencies.items() if n} == {"3-5": 2, "1": 1}
    assert diagnosis.conflicts == {"PCb": 0.2, "PCe": 0.2}
    assert diagnosis.mean_probability == pytest.approx((1 + 2 / 3 + 1) / 3)
    assert diagnosis.mean_entropy == pytest.approx(0.6365 / 3, abs=1e-4)
    assert "Advice: PCe" in str(diagnosis)
    assert diagnose(["a b", "a b", "a", "b"], list("xyxy"), ANY_WORD).organization == "ORb"
