"""Which members of the public archives we read, and whether they are the ones we expect.

Test partitions are left out here, so no reader can reach them, except CoNLL's, which is scored.
"""

import hashlib
import re
import zipfile
from pathlib import Path

_MEMBERS = {
    "abc": r"(rural|science)\.txt",
    "conll2000": r"(train|test)\.txt",
    "ewt": r"en_ewt-ud-(train|dev)\.conllu",
    "gum": r"(dep|const)/GUM_(?!reddit_)\w+\.(conllu|ptb)|splits\.md",
    "masc_tagged": r"(spoken|written)/(?!wsj_)[^/]+\.txt",
    "polnear": r"data/(train|dev)/(text/[^/]+\.txt|attributions/[^/]+\.ann)",
    "reuters": r"(training|test)/\d+",
    "senseval": r"\w+\.pos",
    "treebank": r"raw/wsj_0(0\d\d|1[0-5]\d|16[0-4])",
}


def read_archive(folder: Path, name: str) -> dict[str, bytes]:
    """Return the members that we use, sorted, by their paths below the archive's top folder."""
    path = folder / f"{name}.zip"
    if not zipfile.is_zipfile(path):
        raise ValueError(
            f"{path} is missing or is not a whole zip file. Delete it if it is there, then run "
            "`spacy project assets`, or set `--vars.archives` to the folder that has it."
        )
    with zipfile.ZipFile(path) as archive:
        paths = {member.partition("/")[2]: member for member in archive.namelist()}
        wanted = sorted(filter(re.compile(_MEMBERS[name]).fullmatch, paths))
        members = {member: archive.read(paths[member]) for member in wanted}
    if name == "gum":
        splits = gum_splits(members)
        open_documents = {"splits", *splits["train"], *splits["dev"]}
        return {path: data for path, data in members.items() if Path(path).stem in open_documents}
    return members


def gum_splits(members: dict[str, bytes]) -> dict[str, list[str]]:
    """List the documents of GUM's partitions, less those from Reddit, which have no words."""
    sections = members["splits.md"].decode().split("\n## ")[1:]
    return {part.split()[0]: re.findall(r"GUM_(?!reddit_)\w+", part) for part in sections}


def archive_digest(folder: Path, name: str) -> str:
    """Digest the members that we read, so that a repacked archive or a subset also passes."""
    members = read_archive(folder, name)
    if name == "reuters":  # Copies of this corpus differ in their bytes.
        return f"{len(members)} files"
    digest = hashlib.sha256()
    for path, data in members.items():
        digest.update(path.encode() + hashlib.sha256(data).digest())
    return digest.hexdigest()
