"""Articles: texts with sentence classes, cues and attributions by character offsets.

An article is a JSON object with `text` and, as far as they are known, `sentences` (each with
`start`, `end`, `label`, `cue` and perhaps a teacher's `scores`) and `attributions` (each with a
list of [start, end] under `source`, `cue` and `content`).
"""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import srsly

from .archives import gum_splits, read_archive
from .treebanks import read_conllu

Article = dict[str, Any]


def gum_text(conllu: bytes) -> str:
    """Join a GUM document's sentences, with a blank line between paragraphs."""
    parts = [("\n\n" if s.starts_paragraph else " ") + s.text for s in read_conllu(conllu)]
    return "".join(parts).lstrip()


def gum_articles(archives: Path, part: str) -> Iterator[Article]:
    """Read the text of `train` or `dev`."""
    members = read_archive(archives, "gum")
    for name in gum_splits(members)[part]:
        yield {"corpus": "gum", "doc": name, "text": gum_text(members[f"dep/{name}.conllu"])}


def event_articles(labels: Path, archives: Path) -> Iterator[Article]:
    """Rebuild the text under our event labels, which are stored without it."""
    gum, wsj = read_archive(archives, "gum"), read_archive(archives, "treebank")
    polnear = {Path(path).name: data for path, data in read_archive(archives, "polnear").items()}
    readers = {
        "gum": lambda name: gum_text(gum[f"dep/{name}.conllu"]),
        "wsj": lambda name: wsj[f"raw/{name}"].decode("latin-1"),
        "polnear": lambda name: polnear[f"{name}.txt"].decode(),
    }
    for article in srsly.read_jsonl(labels):
        text = readers[article["corpus"]](article["doc"])
        if hashlib.sha256(text.encode()).hexdigest() != article["sha256"]:
            raise ValueError(
                f"The text of {article['doc']} is not the one that was labelled. Delete its "
                "archive and run `spacy project assets` again."
            )
        yield article | {"text": text.replace(".START", " " * len(".START"))}


def polnear_articles(archives: Path, part: str) -> Iterator[Article]:
    """Read `train` or `dev`. Of an article's several annotations, the first by name is kept."""
    members = read_archive(archives, "polnear")
    annotations: dict[str, bytes] = {}
    for path, data in members.items():
        if path.startswith(f"data/{part}/attributions/") and data.strip():
            annotations.setdefault(Path(path).stem.rpartition("_")[0], data)
    for name, data in annotations.items():
        text = members[f"data/{part}/text/{name}.txt"].decode()
        attributions = list(_read_brat(data.decode()))
        yield {"corpus": "polnear", "doc": name, "text": text, "attributions": attributions}


def _read_brat(annotation: str) -> Iterator[dict[str, list[list[int]]]]:
    spans = {
        name: [list(map(int, piece.split())) for piece in offsets.split(";")]
        for name, offsets in re.findall(r"(?m)^(T\d+)\t\w+ ([\d ;]+)\t", annotation)
    }
    for arguments in re.findall(r"(?m)^E\d+\tAttribution:(.*)", annotation):
        record: dict[str, list[list[int]]] = {"source": [], "cue": [], "content": []}
        for role, name in re.findall(r"(Source|Cue|Content)\d*:(T\d+)", arguments):
            record[role.lower()] = sorted(record[role.lower()] + spans[name])
        if any(record.values()):
            yield record
