import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow
import pyarrow.parquet
import pytest
import srsly
from conftest import ARTICLE, EXAMPLE
from dask.distributed import Client, LocalCluster

from spacy_colloc.cli.cluster import annotate_corpus
from spacy_colloc.cli.main import main


def corpus(folder, partitions, size, text=EXAMPLE):
    folder.mkdir()
    for part in range(partitions):
        srsly.write_jsonl(
            folder / f"{part}.jsonl", ({"id": part * size + n, "text": text} for n in range(size))
        )
    return folder


def ids(folder):
    return sorted(
        record["id"] for path in folder.glob("*.jsonl") for record in srsly.read_jsonl(path)
    )


def test_only_unfinished_or_changed_partitions_are_done(tmp_path):
    source, output = corpus(tmp_path / "in", 3, 2), tmp_path / "out"
    with (source / "0.jsonl").open("a") as file:
        file.write("oops\n")
    problems = annotate_corpus(source, output, scheduler="threads")
    kept = (output / "0.jsonl").stat().st_mtime_ns
    (output / "1.jsonl").unlink()
    srsly.write_jsonl(source / "2.jsonl", [{"id": 9, "text": "New."}])
    assert annotate_corpus(source, output, scheduler="sync") == problems
    assert [problem.origin for problem in problems] == [f"{source / '0.jsonl'}:3"]
    assert (ids(output), (output / "0.jsonl").stat().st_mtime_ns) == ([0, 1, 2, 3, 9], kept)
    with pytest.raises(ValueError, match="within each other"):
        annotate_corpus(source, source)


def test_parquet_keeps_every_row_and_column(tmp_path):
    table = pyarrow.table({"id": [1, 2], "Text": [EXAMPLE, None]})
    pyarrow.parquet.write_table(table, tmp_path / "in.parquet")
    [problem] = annotate_corpus(tmp_path / "in.parquet", tmp_path / "out", scheduler="sync")
    written = pyarrow.parquet.read_table(tmp_path / "out/in.parquet")
    first, second = written["colloc"].to_pylist()
    assert written.drop_columns("colloc") == table
    assert (json.loads(first)["event_class"], second, problem.origin[-2:]) == (
        "direct_speech",
        None,
        ":2",
    )


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_a_killed_worker_loses_and_repeats_nothing(tmp_path):
    source, output = corpus(tmp_path / "in", 8, 200, ARTICLE), tmp_path / "out"
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": 50,
    }
    with (
        LocalCluster(**settings) as cluster,
        Client(cluster) as client,
        ThreadPoolExecutor() as pool,
    ):
        victim = min(client.run(os.getpid).values())
        run = pool.submit(annotate_corpus, source, output, scheduler=client)
        while not run.done() and len(list(output.glob("*.jsonl"))) < 2:
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)
        assert len(list(output.glob("*.jsonl"))) < 8
        assert run.result() == []
        (output / "3.jsonl").unlink()
        assert (
            main(
                [
                    "distribute",
                    str(source),
                    "-o",
                    str(output),
                    "--scheduler",
                    cluster.scheduler_address,
                ]
            )
            == 0
        )
    assert ids(output) == list(range(1600))
    assert not list(output.rglob("*.partial"))
