"""Annotating a partitioned corpus on Dask. Needs the `dask` extra.

Each input file is a partition, and becomes one output file, which appears whole or not at all.
So a partition that is run twice, after a worker dies, still gives each record once.
"""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import dask
import pyarrow
import pyarrow.parquet
from dask.distributed import Client

from .formats import RESULTS_FIELD, as_json
from .readers import Layout, list_files, read_records
from .records import Problem, UsageError, checked_record, find_field
from .runner import COMPONENTS, Job, annotate_all
from .writers import UNFINISHED, finished_file, text_output

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".parquet")
_RECEIPTS = ".done"
_PARQUET_ROWS = 1000


def annotate_corpus(
    inputs: str | Path | Sequence[str | Path],
    output: str | Path,
    *,
    scheduler: Any = None,
    model: str | None = None,
    components: Sequence[str] = tuple(COMPONENTS),
    text_field: str = "text",
    encoding: str = "utf-8-sig",
) -> list[Problem]:
    """Annotate the partitions that are not finished yet, and return all the bad records.

    Args:
        inputs: JSONL or Parquet files, or folders of them, at paths that every worker can read.
        output: The folder for the annotated partitions, which every worker can write.
        scheduler: An address, a Client, or a name such as "processes". None is Dask's current one.
        model: A trained pipeline's folder or package, in place of the bundled components.
        components: Which of "chunks", "events" and "sources" to run.
        text_field: The field or column that holds the text.
        encoding: That of the JSONL files.
    """
    paths = [Path(p).resolve() for p in ([inputs] if isinstance(inputs, str | Path) else inputs)]
    folder, files = Path(output).resolve(), list(dict.fromkeys(list_files(paths, _SUFFIXES)))
    if not set(components) <= COMPONENTS.keys():
        raise UsageError(f"components must be among {list(COMPONENTS)}, and are {components!r}.")
    if any(folder.is_relative_to(p) or p.is_relative_to(folder) for p in paths):
        raise UsageError(
            f"The output {folder} and the inputs lie within each other. Choose another."
        )
    root = os.path.commonpath([path if path.is_dir() else path.parent for path in paths])
    job = Job(
        str(Path(model).resolve()) if model and Path(model).exists() else model,
        tuple(components),
        "jsonl",
    )
    layout = Layout("jsonl", text_field, encoding)
    partitions = [_Partition(file, folder, file.relative_to(root), job, layout) for file in files]
    tasks = [dask.delayed(each.run, pure=False)() for each in partitions if each.problems() is None]
    with ExitStack() as stack:
        if isinstance(scheduler, str) and ":" in scheduler:
            scheduler = stack.enter_context(Client(scheduler, set_as_default=False))
        dask.compute(*tasks, scheduler=scheduler, chunksize=1)
    for leftover in folder.rglob(f".*{UNFINISHED}"):
        leftover.unlink(missing_ok=True)
    return [problem for each in partitions for problem in each.problems() or ()]


class _Partition:
    """One file's work. Its receipt says what it was made from, so a changed input is redone."""

    def __init__(self, source: Path, folder: Path, name: Path, job: Job, layout: Layout) -> None:
        self.source, self.target, self.job, self.layout = source, folder / name, job, layout
        self.receipt = folder / _RECEIPTS / f"{name}.receipt"
        status = source.stat()
        self.made_from = repr((status.st_size, status.st_mtime_ns, *job, *layout))

    def problems(self) -> list[Problem] | None:
        """Return the bad records if this partition is finished, and else None."""
        if not (self.receipt.exists() and self.target.exists()):
            return None
        receipt = json.loads(self.receipt.read_bytes())
        is_current = receipt["made_from"] == self.made_from
        return [Problem(*each) for each in receipt["problems"]] if is_current else None

    def run(self) -> None:
        if self.problems() is not None:  # A worker finished it, and died before saying so.
            return
        for path in (self.target, self.receipt):
            path.parent.mkdir(parents=True, exist_ok=True)
        is_parquet = self.source.suffix.lower() == ".parquet"
        problems = list(self._parquet() if is_parquet else self._jsonl())
        with text_output(self.receipt) as file:
            json.dump({"made_from": self.made_from, "problems": problems}, file)

    def _jsonl(self) -> Iterator[Problem]:
        with text_output(self.target) as file:
            for result in annotate_all(self.job, read_records([self.source], self.layout)):
                if isinstance(result, Problem):
                    yield result
                else:
                    file.write(result)

    def _parquet(self) -> Iterator[Problem]:
        """Keep every column and row, and add the results as JSON, which is null for a bad row."""
        try:
            source = pyarrow.parquet.ParquetFile(self.source)
        except pyarrow.ArrowInvalid as error:
            raise UsageError(f"{self.source} is not a whole Parquet file: {error}") from None
        names = [name for name in source.schema_arrow.names if name != RESULTS_FIELD]
        field = find_field(names, self.layout.text_field)
        if field is None:
            raise UsageError(
                f"{self.source} has no column {self.layout.text_field!r}, only {names}; set "
                "--text-field."
            )
        columns = [*map(source.schema_arrow.field, names), (RESULTS_FIELD, pyarrow.large_string())]
        schema, job, done = pyarrow.schema(columns), self.job._replace(format="results"), 0
        with finished_file(self.target) as path, pyarrow.parquet.ParquetWriter(path, schema) as out:
            for batch in source.iter_batches(_PARQUET_ROWS, columns=names):
                texts: Iterable[tuple[int, Any]] = enumerate(batch[field].to_pylist(), done + 1)
                records = (
                    checked_record(f"{self.source}:{n}", {field: t}, field) for n, t in texts
                )
                results = list(annotate_all(job, records))
                yield from (each for each in results if isinstance(each, Problem))
                cells = [
                    None if isinstance(each, Problem) else as_json(each[1]) for each in results
                ]
                out.write_batch(pyarrow.record_batch([*batch.columns, cells], schema=schema))
                done += len(batch)
