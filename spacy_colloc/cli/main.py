"""The `spacy-colloc` command. spaCy is imported only once there is work, so `--help` is quick."""

import argparse
import codecs
import os
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

from . import writers
from .readers import Layout, list_files, read_records
from .records import Problem, UsageError
from .runner import COMPONENTS, Job, annotate_all

SOME_RECORDS_FAILED, CANNOT_RUN, INTERRUPTED = 1, 2, 130


def _components(text: str) -> tuple[str, ...]:
    names = tuple(name.strip().lower() for name in text.split(","))
    if not set(names) <= COMPONENTS.keys():
        raise argparse.ArgumentTypeError(f"choose among {','.join(COMPONENTS)}")
    return names


def _encoding(name: str) -> str:
    try:
        "".encode(name)
        return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
    except LookupError:
        raise argparse.ArgumentTypeError("give one such as utf-8, utf-16 or cp1252") from None


def _processes(text: str) -> int:
    if text in ("all", "-1"):
        return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a number from 1, or 'all'")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    add = common.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a file, a folder, or - for stdin")
    add("--text-field", default="text", metavar="NAME", help="the text's field (default: text)")
    add("--encoding", default="utf-8", type=_encoding, help="of the input (default: utf-8)")
    pipeline = common.add_mutually_exclusive_group().add_argument
    pipeline("--model", metavar="PIPELINE", help="a trained pipeline's folder or package")
    pipeline(
        "--components",
        default=tuple(COMPONENTS),
        type=_components,
        metavar="NAMES",
        help=f"the bundled components to run (default: {','.join(COMPONENTS)})",
    )
    local = argparse.ArgumentParser(add_help=False, parents=[common])
    add = local.add_argument
    add("--input-format", choices=["text", "jsonl", "csv"], help="default: by suffix, else text")
    add("-j", "--jobs", default=1, type=_processes, metavar="N", help="processes, or 'all'")
    add("-q", "--quiet", action="store_true", help="show no progress")

    parser = argparse.ArgumentParser(
        prog="spacy-colloc",
        description="Find noun phrases, reported speech and private states in English text.",
        epilog="Exit status: 0 on success, 1 if some records were bad, 2 if it could not run.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    annotate = commands.add_parser("annotate", parents=[local], help="annotate texts")
    annotate.set_defaults(run=_annotate)
    annotate.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: stdout")
    annotate.add_argument(
        "--format",
        choices=sorted(set(writers.SUFFIXES.values())),
        help="default: by the output's suffix, or text on stdout",
    )
    report = commands.add_parser("report", parents=[local], help="write an HTML page")
    report.set_defaults(run=_report)
    report.add_argument("-o", "--output", type=Path, metavar="FILE", required=True)
    report.add_argument(
        "--max-documents", type=int, default=200, metavar="N", help="shown in full (default: 200)"
    )
    distribute = commands.add_parser(
        "distribute", parents=[common], help="annotate JSONL or Parquet partitions on Dask"
    )
    distribute.set_defaults(run=_distribute)
    distribute.add_argument("-o", "--output", type=Path, metavar="FOLDER", required=True)
    distribute.add_argument("--scheduler", metavar="ADDRESS", help="default: local processes")
    return parser


class _Run:
    """The results of one run, with its problems reported as they come."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.problems = options, 0
        self.files = list_files(options.inputs)
        writers.check_output(options.output, self.files)

    def results(self, format: str) -> Iterator[Any]:
        options = self.options
        layout = Layout(options.input_format, options.text_field, options.encoding)
        job = Job(options.model, options.components, format)
        results = annotate_all(job, read_records(self.files, layout), options.jobs)
        written = 0
        for result in self._with_progress(results):
            if isinstance(result, Problem):
                self.problems += 1
                _complain(str(result))
            else:
                written += 1
                yield result
        if self.problems and not written:
            raise UsageError("No record could be read, so nothing was written.")

    def _with_progress(self, results: Iterable[Any]) -> Iterable[Any]:
        from tqdm import tqdm

        tqdm.monitor_interval = 0  # Its thread would make forking the workers unsafe.
        is_quiet = self.options.quiet or (self.options.output is None and sys.stdout.isatty())
        interval = 0.2 if sys.stderr.isatty() else 30
        return tqdm(results, unit=" records", disable=is_quiet, delay=2, mininterval=interval)

    @property
    def status(self) -> int:
        if self.problems:
            _complain(f"{self.problems} bad record(s) were left out.")
        return SOME_RECORDS_FAILED if self.problems else 0


def _complain(message: str) -> None:
    start = "\r\x1b[K" if sys.stderr.isatty() else ""  # Clears the progress line.
    print(f"{start}spacy-colloc: {message}", file=sys.stderr)


def _annotate(options: argparse.Namespace) -> int:
    output = options.output
    format = options.format or (writers.SUFFIXES.get(output.suffix.lower()) if output else "text")
    if format is None:
        raise UsageError(f"End --output in one of {', '.join(writers.SUFFIXES)}, or set --format.")
    if format == "docbin" and output is None:
        raise UsageError("A DocBin is binary. Name a file for it with --output.")
    if format == "text" and not output and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        format = "colour"
    run = _Run(options)
    writers.write(format, run.results(format), output)
    return run.status


def _report(options: argparse.Namespace) -> int:
    run = _Run(options)
    from .report import page

    documents = (
        (str(record.fields.get("id", record.origin)), record.text, results)
        for record, results in run.results("results")
    )
    with writers.text_output(options.output) as file:
        file.write(page(documents, options.max_documents))
    return run.status


def _distribute(options: argparse.Namespace) -> int:
    try:
        from .cluster import annotate_corpus
    except ModuleNotFoundError as error:
        raise UsageError(f'{error}. Install the extra: pip install ".[dask]"') from None
    problems = annotate_corpus(
        options.inputs,
        options.output,
        scheduler=options.scheduler or "processes",
        model=options.model,
        components=options.components,
        text_field=options.text_field,
        encoding=options.encoding,
    )
    for problem in problems:
        _complain(str(problem))
    return SOME_RECORDS_FAILED if problems else 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_args(arguments)
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return options.run(options)
    except KeyboardInterrupt:
        _complain("Stopped. No unfinished file was kept.")
        return INTERRUPTED
    except BrokenPipeError:  # As from `| head`. Python would flush into it again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (BrokenExecutor, OSError, UsageError) as error:
        _complain(str(error))
        return CANNOT_RUN
    finally:
        signal.signal(signal.SIGTERM, earlier)
