"""What holds for any text and any Doc."""

from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import pytest
import spacy
from conftest import ARTICLE, results
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_colloc import render, to_frames

PIECES = [*ARTICLE.split()[:60], *"\"'“”‘’«»„`()[]{}.,:?-$", "''", "``", "'s", "she", "said", "27"]
SPECIAL_CASES = ["cannot", "im", "gonna", "don't", "U.S.", "Mr.", ":)", "a.m."]
GAPS = ["", " ", " ", " ", "\n", "\n\n", "\r\n", "\t", "\xa0"]
newsy = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)), max_size=40)
texts = st.one_of(
    st.text(st.characters(codec="utf-8")), newsy.map(lambda p: "".join(map("".join, p)))
)
tokens = st.tuples(
    st.one_of(
        st.sampled_from(PIECES + GAPS[1:]), st.text(st.characters(codec="utf-8"), min_size=1)
    ),
    st.booleans(),
    st.sampled_from([None, None, True, False]),
)


def check(doc):
    for key in ("basenp", "event_class", "event_cue", "main_verbs"):
        edges = [edge for span in doc.spans[key] for edge in (span.start, span.end)]
        assert edges == sorted(edges) and all(0 <= edge <= len(doc) for edge in edges)
        assert all(len(s) and not s[0].is_space and not s[-1].is_space for s in doc.spans[key])
    for chunk in doc.noun_chunks:
        assert chunk.start <= chunk.root.i < chunk.end and not chunk.root.is_space
        assert not any(token.is_sent_start for token in chunk[1:])
        assert not any(token.is_space and token.text.count("\n") > 1 for token in chunk)
        assert all(chunk.text.count(a) == chunk.text.count(b) for a, b in ["()", "[]", "«»"])
    edges = [0, *(edge for span in doc._.segments for edge in (span.start, span.end)), len(doc)]
    assert edges[::2] == edges[1::2]
    has_words = any(not token.is_space for token in doc)
    assert (doc._.event_class is not None) == has_words
    for sentence in doc.sents if has_words else ():
        assert abs(sum(sentence._.event_scores.values()) - 1) < 1e-6
    for each in doc._.attributions:
        assert each.content and all(map(len, each.content))
    assert len(to_frames(doc).chunks) == len(doc.spans["basenp"])


@settings(max_examples=300)
@example("0\f'S")  # A possessive must not join chunks across paragraphs.
@given(texts)
def test_any_text(nlp, text):
    check(nlp(text))


@settings(max_examples=200)
@given(st.lists(tokens, max_size=25))
def test_any_doc(nlp, rows):
    words, spaces, starts = map(list, zip(*rows)) if rows else ([], [], [])
    check(nlp(Doc(nlp.vocab, words, spaces, sent_starts=[True, *starts[1:]][: len(words)])))


@given(st.lists(texts, max_size=6), st.integers(1, 6))
def test_the_batch_changes_nothing(nlp, batch, size):
    for alone, batched in zip(map(nlp, batch), nlp.pipe(batch, batch_size=size), strict=True):
        assert results(alone) == results(batched)
        assert alone.spans["event_class"].attrs == batched.spans["event_class"].attrs


@pytest.fixture(scope="module")
def uncached():
    tokenizer = spacy.blank("en").tokenizer
    tokenizer.max_cache_size = 0
    return tokenizer


@given(
    st.lists(st.sampled_from([*PIECES, *SPECIAL_CASES, " ", " ", " "]), max_size=40).map("".join)
)
def test_filling_the_tokenizers_cache_changes_no_token(chunker, uncached, text):
    text = f"{ARTICLE} {text} {text}"
    expected = [token.text for token in uncached(text)]
    assert [[token.text for token in chunker(text)] for _ in range(2)] == [expected] * 2


def test_long_paragraphs_do_not_depend_on_the_batch(nlp):
    batch = [ARTICLE, " ".join(ARTICLE.replace(".", "").split() * 14), ARTICLE * 3]
    assert list(map(results, nlp.pipe(batch))) == list(map(results, map(nlp, batch)))


def test_four_threads_share_a_pipeline(nlp):
    batch = [ARTICLE.replace("e", "e" * (1 + n % 3) + "x" * (n // 3), 40) for n in range(32)]
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(lambda text: results(nlp(text)), batch))
    assert threaded == [results(nlp(text)) for text in batch]


class Tags(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.opened, self.closed = [], []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.opened.append(tag)

    def handle_endtag(self, tag):
        self.closed.append(tag)


@given(texts)
def test_text_stays_text_in_a_page(nlp, text):
    tags = Tags(render(nlp(f'<b>"<i>{text}</p>," <script> Venn said.')))
    assert sorted(tags.opened) == sorted(tags.closed)
    assert not {"b", "i", "script"} & set(tags.opened)
