"""Readers of the corpora and of users' data, and the rewording of passages."""

import zipfile
from random import Random

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_colloc.cli.labelled import read_labelled
from spacy_colloc.encoder.words import Words
from spacy_colloc.syntax.analysis import Analysis, Analyzer
from spacy_colloc.training import passages
from spacy_colloc.training.archives import archive_digest, read_archive
from spacy_colloc.training.own_chunks import Columns, DataError, read_chunks
from spacy_colloc.training.phrase_trees import base_noun_phrases, parse_trees
from spacy_colloc.training.rewording import Reworder, treebank_tokens
from spacy_colloc.training.syntax_corpus import to_doc


def chunks_in(tmp_path, vocab, text, **columns):
    (tmp_path / "data.conll").write_bytes(text.encode())
    docs = read_chunks(tmp_path / "data.conll", vocab, Columns(**columns))
    return [span.text for doc in docs for span in doc.spans["basenp"]]


@pytest.mark.parametrize(
    "tags", ["B-NP I-NP B-NP B-VP", "I I B O", "I-NP E-NP I-NP O", "b-np l-np u-np o"]
)
@pytest.mark.parametrize(
    "start, gap, end", [("", " ", "\n"), ("\ufeff-DOCSTART- O\n\n", "\t", "\r\n")]
)
def test_chunk_schemes(chunker, tmp_path, tags, start, gap, end):
    text = start + "".join(f"{word}{gap}{tag}{end}" for word, tag in zip("#abc", tags.split()))
    assert chunks_in(tmp_path, chunker.vocab, text) == ["# a", "b"]


@pytest.mark.parametrize(
    "text, columns, complaint",
    [
        ("a DT B-NP\nb NN X-NP\n", {}, r"data.conll:2: 'X-NP' is not a chunk tag"),
        ("a DT B-NP\n", {"chunk": 2}, r"data.conll:1: 'DT' .* set chunk_column"),
        ("a DT B-NP\n", {"chunk": 5}, r"data.conll:1: this line has 3 column"),
        ("Title\n\na DT B-NP\nb NN I-NP\n", {}, r"data.conll:1: this line has 1 column"),
        ("a DT B-PER\n", {}, "marks no noun phrase"),
    ],
)
def test_bad_chunks_name_their_line(chunker, tmp_path, text, columns, complaint):
    with pytest.raises(DataError, match=complaint):
        chunks_in(tmp_path, chunker.vocab, text, **columns)


@given(
    st.lists(
        st.sampled_from(["a", " ", " ", "\t", "\n", "\r", "B-NP", "I", "O", "#", "-"]), max_size=20
    )
)
def test_any_columns_give_chunks_or_a_clear_error(chunker, tmp_path, pieces):
    try:
        assert chunks_in(tmp_path, chunker.vocab, "".join(pieces))
    except DataError as error:
        assert "data.conll" in str(error)


def test_chunks_from_a_docbin(chunker, tmp_path):
    DocBin(docs=[Doc(chunker.vocab, ["a", "b", "c"], ents=["B-NP", "I-NP", "B-VP"])]).to_disk(
        tmp_path / "d.spacy"
    )
    [doc] = read_chunks(tmp_path / "d.spacy", chunker.vocab, Columns())
    assert [span.text for span in doc.spans["basenp"]] == ["a b"]


@pytest.mark.parametrize(
    "rows, complaint",
    [
        ("text,label\na,x\nb,x\nc,y", r"data.csv:4: the class 'y' has this single example"),
        ("text,class\na,x", r"data.csv:2: has no field 'label'"),
        ("text,label\na,x\nb,", r"data.csv:3: needs a text and one label"),
        ("text,label\na,x\nb,x\nc,X", r"data.csv:4: the class 'X' is spelled 'x'"),
        ("text,label\na,x\nb,x", "at least two classes"),
    ],
)
def test_bad_classes_name_their_line(tmp_path, rows, complaint):
    (tmp_path / "data.csv").write_text(rows)
    with pytest.raises(ValueError, match=complaint):
        read_labelled(tmp_path / "data.csv")


def test_held_out_members_are_neither_read_nor_digested(tmp_path):
    def pack(name, members):
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            for member in members:
                archive.writestr(
                    f"top/{member}", "\n## train\nGUM_a GUM_reddit_b\n## dev\n## test\nGUM_c"
                )
        return list(read_archive(tmp_path, name)), archive_digest(tmp_path, name)

    for name, kept, held_out in [
        ("treebank", ["raw/wsj_0164"], ["raw/wsj_0165", "raw/wsj_0199"]),
        ("masc_tagged", ["written/a.txt"], ["written/wsj_0006.txt"]),
        ("polnear", ["data/dev/text/a.txt"], ["data/test/text/a.txt"]),
        ("ewt", ["en_ewt-ud-dev.conllu"], ["en_ewt-ud-test.conllu"]),
        (
            "gum",
            ["dep/GUM_a.conllu", "splits.md"],
            ["dep/GUM_c.conllu", "dep/GUM_reddit_b.conllu", "dep/GENTLE_d.conllu"],
        ),
    ]:
        assert pack(name, kept + held_out) == (kept, pack(name, kept)[1])
    with pytest.raises(ValueError, match="spacy project assets"):
        read_archive(tmp_path, "abc")


def test_base_phrases_of_a_tree():
    [tree] = parse_trees(
        "(ROOT (NP (NP (NP (NNP Mara) (POS 's)) (JJ old) (NN map)) (PP (IN of) (NP-LOC (NNP "
        "Rome))) (. .)))"
    )
    assert base_noun_phrases(tree) == [(0, 1), (1, 4), (5, 6)]


@pytest.fixture(scope="module")
def passage(nlp):
    doc = nlp(
        'By then the family-owned firm gave money to the poor. "It helped," a grateful clerk said.'
    )
    analysis = Analysis(Words([doc]), Analyzer.from_folder(None))
    result = passages.tokenize(doc.text + " ", nlp.tokenizer)
    result["tag"] = [f"{token.tag_}|{token.pos_}" for token in doc]
    result["start"], result["role"], result["chunk"] = (
        analysis.sentence_starts,
        analysis.given_roles,
        0,
    )
    for chunk in doc.noun_chunks:
        result["chunk"][chunk.start : chunk.end, 0] = 1
        result["chunk"][chunk.start, 1] = result["chunk"][chunk.end - 1, 2] = 1
    return result


def test_treebank_tokens_and_back(nlp, passage, tmp_path):
    tokens = treebank_tokens(passage.copy())
    assert passages.text_of(tokens).startswith(
        "By then the family-owned firm gave money to the poor . `` It"
    )
    passages.save_passages(
        tmp_path / "p", [passages.retokenize(passages.detokenize(tokens), nlp.tokenizer)]
    )
    [again] = passages.load_passages(tmp_path / "p")
    assert passages.text_of(again) == passages.text_of(passage)
    assert (again["chunk"] == passage["chunk"]).all()


@given(st.integers())
def test_rewording_keeps_the_labels_well_formed(nlp, passage, seed):
    reword = Reworder(Random(seed), Analyzer.from_folder(None).lemmatizer)
    for _ in range(10):
        result = reword(passage, is_news=True)
        inside, opens, closes = result["chunk"].T
        assert (opens.cumsum() - closes.cumsum() + closes == inside).all()
        doc = to_doc(result, nlp.vocab)
        assert doc.text == passages.text_of(result) and len(doc.spans["basenp"]) == opens.sum()


def test_event_labels_hold_no_text():
    assert all('"text"' not in path.read_text() for path in ROOT.glob("assets/events-*.jsonl"))
