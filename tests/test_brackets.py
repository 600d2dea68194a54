import conlleval
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_colloc.chunking import brackets
from spacy_colloc.chunking.brackets import ENCODINGS, PREDICTORS, Brackets, Phrases
from spacy_colloc.training.scorers import phrase_score

# Each word is outside, opens a phrase or goes on with one, and may start a sequence.
layouts = st.lists(st.tuples(st.sampled_from("OBI"), st.booleans()), max_size=25)


def phrases_of(layout):
    edges = []
    for place, (letter, starts) in enumerate(layout):
        if letter == "I" and not starts and edges and edges[-1][1] == place:
            edges[-1][1] += 1
        elif letter != "O":
            edges.append([place, place + 1])
    first = np.array([starts or not n for n, (_, starts) in enumerate(layout)], dtype=bool)
    return Phrases(*np.array(edges, dtype=np.int64).reshape(-1, 2).T), first


def pairs(phrases):
    return list(zip(phrases.starts.tolist(), phrases.ends.tolist()))


def test_the_papers_sentence():
    # In [early trading] in [Hong Kong] [Monday] , [gold]
    phrases, first = phrases_of([(letter, False) for letter in "OBIOBIBOB"])
    tags = brackets.encode(phrases, first)
    assert {name: "".join(PREDICTORS[name][n] for n in own) for name, own in tags.items()} == {
        "IOB1": "OIIOIIBOI",
        "IOB2": "OBIOBIBOB",
        "IOE1": "OIIOIEIOI",
        "IOE2": "OIEOIEEOE",
        "O": ".[..[.[.[",
        "C": "..]..]].]",
    }


@pytest.mark.parametrize("encoding", ENCODINGS)
@given(layouts)
def test_each_encoding_round_trips(encoding, layout):
    phrases, first = phrases_of(layout)
    decoded = brackets.decode(encoding, brackets.encode(phrases, first), first)
    assert pairs(brackets.shortest_pairs(decoded, first)) == pairs(phrases)


@given(layouts, st.integers(0, 2**32 - 1))
def test_any_tags_decode_to_valid_phrases(layout, seed):
    first, random = phrases_of(layout)[1], np.random.default_rng(seed)
    tags = {name: random.integers(len(own), size=len(first)) for name, own in PREDICTORS.items()}
    decoded = [brackets.decode(encoding, tags, first) for encoding in ENCODINGS]
    voted = brackets.vote(list(tags.values()), first)
    assert np.array_equal(voted, brackets.majority(decoded))
    for found in [*decoded, voted]:
        end_so_far = 0
        for start, end in pairs(brackets.shortest_pairs(found, first)):
            assert end_so_far <= start < end <= len(first)
            assert not first[start + 1 : end].any()
            end_so_far = end


def test_the_shortest_pair_wins():
    opens, closes, first = np.array([[1, 1, 0, 0, 1], [0, 0, 1, 1, 0], [1, 0, 0, 0, 0]], dtype=bool)
    assert pairs(brackets.shortest_pairs(Brackets(opens, closes), first)) == [(1, 3)]


def test_the_streams_are_voted_apart():
    voters = np.array([[[1, 0], [1, 0]], [[1, 0], [0, 1]], [[0, 1], [0, 1]]], dtype=bool)
    assert np.array(brackets.majority([Brackets(*v) for v in voters])).tolist() == [[1, 0], [0, 1]]


@given(st.lists(st.tuples(st.sampled_from("OBI"), st.sampled_from("OBI")), min_size=1, max_size=40))
def test_the_scorer_agrees_with_conlleval(rows):
    rows = [("B", "B"), *rows]
    gold, guess = (phrases_of([(letter, False) for letter in side])[0] for side in zip(*rows))
    lines = [" ".join(["w", *(t if t == "O" else f"{t}-NP" for t in row)]) for row in rows]
    theirs = conlleval.evaluate(lines)["overall"]["chunks"]["evals"]
    ours = phrase_score(guess, gold)
    assert (ours.precision, ours.recall, ours.fscore) == pytest.approx(
        (theirs["prec"], theirs["rec"], theirs["f1"])
    )
