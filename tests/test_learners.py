import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from spacy_colloc import learners
from spacy_colloc.learners import (
    C45,
    IB1IG,
    PEBLS,
    DecomposableModel,
    IGTree,
    NaiveBayes,
    Ripper,
    outside,
)
from spacy_colloc.weights.format import ModelFileError

ALL = [*(getattr(learners, name)() for name in learners.__all__), C45(group_values=True)]


def noisy(count, seed):
    """The class is "both" if columns 0 and 1 are both low, "first" if only 0 is, else "none"."""
    X = np.random.default_rng(seed).integers(4, size=(count, 4))
    return X, np.where(X[:, 0] < 2, np.where(X[:, 1] < 2, "both", "first"), "none")


@pytest.mark.parametrize("learner", ALL, ids=repr)
def test_each_learns_a_concept_and_is_saved_without_pickle(learner):
    (X, y), (X_test, y_test) = noisy(800, 0), noisy(200, 1)
    y[::40] = "none"
    fitted = clone(learner).fit(X.astype(str), y)
    predicted = fitted.predict(X_test.astype(str))
    assert (predicted == y_test).mean() > 0.93
    assert (
        outside.loads(outside.dumps(fitted), type(learner)).predict(X_test.astype(str)) == predicted
    ).all()
    assert fitted.predict([["new"] * 4])[0] in fitted.classes_


@pytest.mark.parametrize("learner", ALL, ids=repr)
@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=12))
def test_any_small_table(learner, rows):
    X, y = np.array(rows)[:, :2], np.array(rows)[:, 2]
    fitted, queries = clone(learner).fit(X, y), np.vstack([X, X + 1])
    predicted = fitted.predict(queries)
    assert set(predicted) <= set(y)
    assert predicted[-1] == fitted.predict(queries[-1:])[0]
    if hasattr(fitted, "predict_proba"):
        chances = fitted.predict_proba(queries)
        assert chances.sum(axis=1) == pytest.approx(1)
        assert (fitted.classes_[chances.argmax(axis=1)] == predicted).all()


def brute_force(model, X, y, query):
    distances = ((query != X) @ model.feature_weights_).round(9)

    def votes(k):
        return np.bincount(y[distances <= np.unique(distances)[:k].max()], minlength=3)

    tallies = [votes(k) for k in (model.k, model.k + 1)]
    clear = [own for own in tallies if (own == own.max()).sum() == 1]
    return max(
        range(3), key=lambda label: ((clear or tallies)[0][label], model.class_counts_[label])
    )


def test_ib1_ig_agrees_with_a_plain_search():
    random = np.random.default_rng(0)
    X = random.integers(5, size=(1500, 6))
    y = (X[:, 0] + (X[:, 1] > 2) + (random.random(1500) < 0.3)) % 3
    model, queries = IB1IG().fit(X, y), random.integers(6, size=(150, 6))
    assert model.predict(queries).tolist() == [brute_force(model, X, y, query) for query in queries]
    left_out = [brute_force(model, np.delete(X, n, 0), np.delete(y, n), X[n]) for n in range(80)]
    assert model.predict_left_out(y)[:80].tolist() == left_out


# Quinlan's weather data: outlook, temperature, humidity and wind.
WEATHER = np.array(
    [
        list(row)
        for row in """
            shhfn shhtn ohhfy rmhfy rcnfy rcntn ocnty smhfn scnfy rmnfy smnty omhty ohnfy rmhtn
        """.split()
    ]
)


def test_gain_ratios_and_the_tree_of_the_weather_data():
    X, y = WEATHER[:, :4], WEATHER[:, 4]
    assert IGTree().fit(X, y).feature_weights_ == pytest.approx(
        [0.156, 0.019, 0.152, 0.049], abs=1e-3
    )
    tree = C45().fit(X, y)
    assert tree.features_[:4].tolist() == [0, -1, 3, 2]  # Outlook, in three: overcast, rain, sun.
    assert tree.score(X, y) == 1


def test_value_grouping_joins_like_values():
    X = np.arange(600)[:, None] % 6
    assert len(C45().fit(X, X[:, 0] < 3).features_) == 7
    assert len(C45(group_values=True).fit(X, X[:, 0] < 3).features_) == 3


def test_ripper_finds_the_rule():
    X = noisy(600, 0)[0]
    assert [
        (label, sorted(tests))
        for label, tests in Ripper().fit(X, (X[:, 0] == 1) & (X[:, 2] == 3)).rules_
    ] == [(1, [(0, 1), (2, 3)])]


def test_model_search_finds_what_naive_bayes_cannot():
    X = np.random.default_rng(0).random((2000, 3)) < [0.3, 0.25, 0.5]
    y = X[:, 0] ^ X[:, 1]
    assert DecomposableModel().fit(X, y).score(X, y) == 1
    assert NaiveBayes().fit(X, y).score(X, y) < 0.95


def test_pebls_knows_which_values_behave_alike():
    X, y = (
        [["cat", "u"], ["dog", "v"], ["car", "w"], ["car", "u"], ["van", "x"], ["cat", "x"]],
        list("aabbba"),
    )
    assert PEBLS().fit(X, y).predict([["dog", "x"], ["van", "u"]]).tolist() == ["a", "b"]


def test_only_classifiers_are_named_or_loaded():
    for path in ("os.system", "sklearn.nothing", "sklearn.preprocessing.OneHotEncoder", ""):
        with pytest.raises(ValueError, match="not the import path"):
            outside.classifier_class(path)
    with pytest.raises(ModelFileError, match="could run code"):
        outside.loads(outside.dumps(FunctionTransformer(os.path.basename)), LinearSVC)
