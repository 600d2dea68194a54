"""Readers of the plain text that the teachers label. Each gives documents as paragraphs."""

import html
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from .archives import read_archive
from .passages import detokenize, new_passage, text_of

Documents = Iterator[list[str]]

_LAST_WSJ_ARTICLE = "raw/wsj_0114"  # Later ones are scored on.
_MOST_DIGITS = 0.12  # A paragraph with a greater share is a table.
# Wire shorthand, spelled as other news prints it.
_WIRE_STYLE = [
    (r"\s*<[A-Z.]+>", ""),
    (r"[<>]", ""),
    (r"\bmln\b", "million"),
    (r"(\d[\d.,]*(?: [mb]illion)?) dlrs?\b", r"$\1"),
    (r"(?<=\d) pct\b", "%"),
    (r"\bpct\b", "percent"),
    (r"\bdlr(s?)\b", r"dollar\1"),
    (r"\bct(s?)\b", r"cent\1"),
    (r"\bstg\b", "pounds"),
    (r"\b(Inc|Corp|Co|Ltd)\b(?!\.)", r"\1."),
]


def _paragraphs(text: str, separator: str) -> list[str]:
    return [" ".join(part.split()) for part in re.split(separator, text) if part.strip()]


def _abc(archives: Path) -> Documents:
    for data in read_archive(archives, "abc").values():
        for article in re.split(r"\n\s*\n", data.decode("cp1252", "replace")):
            yield _paragraphs(article, r"\n")


def _reuters(archives: Path) -> Documents:
    for data in read_archive(archives, "reuters").values():
        body = html.unescape(data.decode("latin-1")).partition("\n")[2]
        paragraphs = []
        for paragraph in _paragraphs(body, r"\n {4,}"):
            is_table = sum(map(str.isdigit, paragraph)) > _MOST_DIGITS * len(paragraph)
            if not is_table and " vs " not in paragraph:
                for pattern, replacement in _WIRE_STYLE:
                    paragraph = re.sub(pattern, replacement, paragraph)
                paragraphs.append(paragraph)
        yield list(filter(str.strip, paragraphs))


def _polnear(archives: Path) -> Documents:
    for path, data in read_archive(archives, "polnear").items():
        if path.startswith("data/train/text/"):
            yield _paragraphs(data.decode(), r"\n")


def _wsj(archives: Path) -> Documents:
    for path, data in read_archive(archives, "treebank").items():
        if path <= _LAST_WSJ_ARTICLE:
            yield _paragraphs(data.decode("latin-1").replace(".START", ""), r"\n\s*\n")


def _masc(archives: Path) -> Documents:
    for data in read_archive(archives, "masc_tagged").values():
        blocks = _paragraphs(data.decode("utf-8", "replace"), r"\n\s*\n")
        tokens = ([item.rpartition("_")[0] or item for item in part.split()] for part in blocks)
        yield [_close_up(text_of(detokenize(new_passage(words)))) for words in tokens]


def _close_up(text: str) -> str:
    """Mend what treebank rules leave open in MASC: split hyphens and undirected quotes."""
    text = re.sub(r"(?<=[a-zA-Z]) - (?=[a-z])", "-", text)
    text = re.sub(r'" ([^"]*?) "', r'"\1"', text)
    return re.sub(r"(?<=“) | (?=”|’|n’t)", "", text)


PLAIN_TEXT: dict[str, Callable[[Path], Documents]] = {
    "wsj": _wsj,
    "polnear": _polnear,
    "abc": _abc,
    "reuters": _reuters,
    "masc": _masc,
}
