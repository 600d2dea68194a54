import csv
import io
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ARTICLE, EXAMPLE, chunk_texts, python
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_colloc.cli import readers, records, writers
from spacy_colloc.cli.main import main
from spacy_colloc.cli.readers import Layout, read_records
from spacy_colloc.cli.records import Problem, Record
from spacy_colloc.training.own_chunks import Columns, read_chunks

RECORDS = [
    {"id": 2**70, "text": EXAMPLE, "tags": ["é"]},
    {"id": "b", "text": "Harbour news\r\n\r\nShips sank 😀.", "n": 1},
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in RECORDS))


def lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def read(name, data):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return list(read_records([Path(name)], Layout()))


def test_jsonl_keeps_fields_and_offsets():
    assert main(["annotate", "in.jsonl", "-o", "out.jsonl"]) == 0
    for record, written in zip(RECORDS, lines("out.jsonl"), strict=True):
        found = written.pop("colloc")
        assert written == record
        assert all(
            record["text"][s["start"] : s["end"]] == s["text"]
            for s in found["chunks"] + found["sentences"]
        )
    assert [chunk["text"] for chunk in found["chunks"]] == ["Harbour news", "Ships"]


def test_two_processes_give_the_same_output():
    Path("many.jsonl").write_text(
        "".join(json.dumps({"id": n, "text": ARTICLE}) + "\n" for n in range(500))
    )
    main(["annotate", "many.jsonl", "-o", "one.jsonl"])
    python("-m", "spacy_colloc", "annotate", "many.jsonl", "-o", "two.jsonl", "-j", "2")
    assert lines("one.jsonl") == lines("two.jsonl")


def test_text_from_standard_input():
    output = python("-m", "spacy_colloc", "annotate", "-", input=EXAMPLE + " \x1b[2J")
    assert "private_state  Investors fear a loss." in output
    assert "[The old dam] [Orla Venn] <- Orla Venn" in output
    assert "\x1b" not in output


def test_help_does_not_import_spacy():
    code = (
        "import sys, spacy_colloc.cli.main as m; m._parser().format_help(); print('spacy' in "
        "sys.modules)"
    )
    assert python("-c", code).strip() == "False"


def test_csv_cells_stay_text_and_no_field_is_lost():
    with open("in.jsonl", "a") as file:
        file.write(
            json.dumps({"id": "=1+1", "text": "@home we say +1.", "tags": "-5", "start": "x"})
        )
    assert main(["annotate", "in.jsonl", "-o", "out.csv"]) == 0
    rows = list(csv.DictReader(io.StringIO(Path("out.csv").read_text(encoding="utf-8"))))
    assert [row["event_class"] for row in rows[:2]] == ["direct_speech", "private_state"]
    assert (rows[0]["id"], rows[0]["sources"], rows[2]["other_fields"]) == (
        str(2**70),
        "Orla Venn",
        '{"n": 1}',
    )
    assert (rows[-1]["id"], rows[-1]["sentence"][:6], rows[-1]["tags"]) == ("'=1+1", "'@home", "-5")


def test_conll_output_can_be_trained_on(chunker):
    assert main(["annotate", "in.jsonl", "-o", "out.conll"]) == 0
    docs = read_chunks(Path("out.conll"), chunker.vocab, Columns())
    assert [chunk_texts(doc) for doc in docs[:2]] == [
        ["The old dam", "Orla Venn"],
        ["Investors", "a loss"],
    ]


def test_docbins(nlp, monkeypatch):
    monkeypatch.setattr(writers, "_DOCBIN_TOKENS", 5)
    assert main(["annotate", "in.jsonl", "-o", "out.spacy"]) == 0
    first, second = (
        next(DocBin().from_disk(name).get_docs(nlp.vocab)) for name in ("out.spacy", "out-2.spacy")
    )
    assert (first._.event_class, chunk_texts(second)) == (
        "direct_speech",
        ["Harbour news", "Ships"],
    )
    assert json.loads(first.user_data["fields"]) == {"id": 2**70, "tags": ["é"]}


def test_a_trained_pipeline_and_a_folder(chunker):
    chunker.to_disk("pipeline")
    Path("texts/deep").mkdir(parents=True)
    for name in ("texts/deep/a.TXT", "texts/.hidden.txt", "texts/b.png"):
        Path(name).write_text("\ufeffDogs bark.", encoding="utf-8")
    assert main(["annotate", "texts", "--model", "pipeline", "-o", "out.jsonl"]) == 0
    [written] = lines("out.jsonl")
    assert (Path(written["id"]).name, list(written["colloc"])) == ("a.TXT", ["sentences", "chunks"])


def test_bad_records_are_reported_and_passed_over(capsys):
    bad = [
        b"{oops",
        b"[1]",
        b'{"body": "x"}',
        b'{"text": 5}',
        b'{"text": "\xff"}',
        b'{"text": "\\ud800"}',
        b"[" * 10**5,
    ]
    bad.append(json.dumps({"text": "=" * 20000}).encode())
    Path("bad.jsonl").write_bytes(b"\n".join([*bad, b"", b'{"Text": "It works."}']))
    assert main(["annotate", "bad.jsonl", "-o", "out.jsonl"]) == 1
    complaints = capsys.readouterr().err
    assert all(f"bad.jsonl:{number}: " in complaints for number in range(1, len(bad) + 1))
    assert len(lines("out.jsonl")) == 1


def test_the_length_limit(monkeypatch):
    monkeypatch.setattr(records, "MOST_CHARACTERS", 20)
    monkeypatch.setattr(readers, "_MOST_LINE_CHARACTERS", 50)
    assert "split it" in read("long.txt", "word " * 5)[0].reason
    long, short = read("long.jsonl", json.dumps({"text": "word " * 50}) + '\n{"text": "a"}')
    assert ("split it" in long.reason, short.origin) == (True, "long.jsonl:2")


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ("in.jsonl -o in.jsonl", "also an input"),
        (". -o in.jsonl", "also an input"),
        ("missing.txt", "does not exist"),
        ("in.jsonl -o out.xyz", "set --format"),
        ("in.jsonl -o nowhere/out.csv", "folder that exists"),
        ("in.jsonl --format docbin", "--output"),
        ("in.jsonl -o out.csv --model nothing", "cannot be loaded"),
        ("in.jsonl -o out.csv --text-field body", "nothing was written"),
    ],
)
def test_refusals_change_nothing(arguments, complaint, capsys):
    assert main(["annotate", *arguments.split()]) == 2
    assert complaint in capsys.readouterr().err
    assert (os.listdir(), lines("in.jsonl")) == (["in.jsonl"], RECORDS)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_the_old_output(stop):
    Path("out.jsonl").write_text("old")
    command = [
        sys.executable,
        "-m",
        "spacy_colloc",
        "annotate",
        "-",
        "--input-format",
        "jsonl",
        "-o",
        "out.jsonl",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        run.stdin.write(
            (json.dumps({"text": ARTICLE}) + "\n").encode() * 400
        )  # Returns once most is read.
        run.stdin.flush()
        run.send_signal(stop)
        assert run.wait() != 0
    assert Path("out.jsonl").read_text() == "old"
    assert len(list(Path().glob(".*.partial"))) == (stop == signal.SIGKILL)


@pytest.mark.parametrize(
    "data",
    [
        'id,text\n1,"Hello, you."\n',
        '\ufeffid,text\r\n\r\n1,"Hello, you."\r\n,\r\n',
        "id;text\n1;Hello, you.\n",
        "id\ttext\r1\tHello, you.",
        "sep=|\nid|text\n1|Hello, you.\n",
        'Export of text, May\n\nID, Text ,\n1, "Hello, you.",\n',
    ],
)
def test_csv_as_people_save_it(data):
    [record] = read("in.csv", data)
    assert (record.text, list(record.other_fields.values())) == ("Hello, you.", ["1"])


@pytest.mark.parametrize(
    "data, complaint",
    [
        ("id,body\n1,x", "in.csv:1: no column is named 'text'"),
        ("id,text\n1,Hello, you.", "in.csv:2: has 3 cells"),
        ('id,text\n1,"Hello\n2,x', "in.csv:2: is not CSV up to line 3"),
        ("id,id,text\n1,2,x", "same name"),
        ("id,text\n1,é".encode("cp1252"), "in.csv:2: is not valid text"),
        ("id,text\n1,x".encode("utf-16"), "--encoding utf-16"),
    ],
)
def test_bad_csv_names_its_line(data, complaint):
    [problem] = read("in.csv", data)
    assert complaint in str(problem)


@pytest.mark.parametrize("name", ["in.csv", "in.jsonl", "in.txt"])
@given(
    st.lists(
        st.sampled_from(
            [b"text", b'{"text":', b"\r\n", *(bytes([c]) for c in b'\n\r",;}a \0\xff')]
        ),
        max_size=20,
    )
)
def test_any_bytes_give_records_or_problems(name, pieces):
    assert all(
        isinstance(item, Problem) or isinstance(item, Record) and isinstance(item.text, str)
        for item in read(name, b"".join(pieces))
    )


def test_the_report_in_a_browser(tmp_path):
    trap = "<img src=x onerror=\"document.title='ran'\">"
    Path("trap.jsonl").write_text(json.dumps({"id": trap, "text": f"{trap} Venn said so."}))
    assert main(["report", "trap.jsonl", "in.jsonl", "-o", "out.html", "--max-documents", "2"]) == 0
    page = Path("out.html").read_text(encoding="utf-8")
    assert "3 documents. The first 2 are shown" in page and "<td>Orla Venn</td><td>1</td>" in page
    assert "<img" not in page
    browser = shutil.which("chromium") or pytest.skip("Chromium is not installed.")
    flags = """
        --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync
    """.split()
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        browser,
        *flags,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        (tmp_path / "out.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    assert "<title>spacy_colloc report</title>" in dom and "<img" not in dom.replace("&lt;img", "")
    assert "decided by “fear”" in dom
