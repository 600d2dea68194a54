"""Running a pipeline over a stream of records, in order and in flat memory, on one core or many."""

import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from multiprocessing import parent_process
from typing import Any, NamedTuple

from .records import MOST_CHARACTERS, Problem, Record, UsageError

COMPONENTS = {"chunks": "basenp_chunker", "events": "event_categorizer"}
COMPONENTS |= {"sources": "source_attributor"}

_BATCH_CHARACTERS = 200_000
_RECORD_CHARACTERS = 100  # What a record counts for, apart from its text.
# A memory zone would switch off the tokenizer's cache, so a full vocab is replaced instead.
_MOST_STRINGS = 500_000


class Job(NamedTuple):
    """A trained pipeline's name or path, or else bundled `COMPONENTS`; and the output format."""

    model: str | None
    components: tuple[str, ...]
    format: str


_pipelines: dict[tuple[Any, ...], Any] = {}
_lock = threading.Lock()


def pipeline_for(job: Job) -> Any:
    """Return this process's pipeline for a job, loading it once."""
    import spacy

    key = job[:2]
    with _lock:
        if key not in _pipelines or len(_pipelines[key].vocab.strings) > _MOST_STRINGS:
            try:
                nlp = spacy.load(job.model) if job.model else spacy.blank("en")
            except (OSError, ValueError) as error:
                raise UsageError(f"The pipeline {job.model!r} cannot be loaded: {error}") from None
            for name, factory in COMPONENTS.items():
                if name in job.components and not job.model:
                    nlp.add_pipe(factory)
            nlp.max_length = MOST_CHARACTERS
            _pipelines[key] = nlp
        return _pipelines[key]


def annotate_batch(job: Job, batch: list[Record | Problem]) -> list[Any]:
    """Render each record in the job's format. A Problem stays in its place."""
    from .formats import RENDERERS

    nlp, render = pipeline_for(job), RENDERERS[job.format]
    try:
        docs = nlp.pipe(item.text for item in batch if isinstance(item, Record))
        return [render(item, next(docs)) if isinstance(item, Record) else item for item in batch]
    except Exception as error:  # One record must not end the run: find it, and report it.
        if len(batch) == 1:
            return [Problem(batch[0].origin, f"could not be annotated: {error}")]
        return [result for item in batch for result in annotate_batch(job, [item])]


def _batches(items: Iterable[Record | Problem]) -> Iterator[list[Record | Problem]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += _RECORD_CHARACTERS + (len(item.text) if isinstance(item, Record) else 0)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports it and winds down.

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


def annotate_all(job: Job, items: Iterable[Record | Problem], processes: int = 1) -> Iterator[Any]:
    """Yield each item's result in order. Workers send back finished output, never Docs."""
    work = partial(annotate_batch, job)
    if processes == 1:
        for batch in _batches(items):
            yield from work(batch)
        return
    with ProcessPoolExecutor(processes, initializer=_start_worker) as pool:
        pending: deque[Future[list[Any]]] = deque()
        for batch in _batches(items):
            pending.append(pool.submit(work, batch))
            if len(pending) > 2 * processes:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()
