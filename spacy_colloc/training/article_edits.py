"""Cutting and rewriting an article, with its labels moving along."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import add
from random import Random

from .articles import Article
from .rewording import QUOTE_STYLES, title_case

_PIECE_CHARACTERS = 600
_QUOTATION_MARK = re.compile(r'((?<![^\s(\[])"|“)|["”]')  # The group matches an opening one.


def _moved(article: Article, text: str, move: Callable[[int], int]) -> Article:
    """Return the article with another text, and with every offset mapped."""

    def edges(pair: Sequence[int] | None) -> list[int] | None:
        return list(map(move, pair)) if pair else None

    result = article | {"text": text}
    result["sentences"] = [
        each
        | {"start": move(each["start"]), "end": move(each["end"]), "cue": edges(each.get("cue"))}
        for each in article.get("sentences", ())
    ]
    if "attributions" in article:
        result["attributions"] = [
            {name: list(map(edges, pieces)) for name, pieces in record.items()}
            for record in article["attributions"]
        ]
    return result


def cut(article: Article) -> Iterator[Article]:
    """Cut at paragraph ends that no label crosses, so that a batch holds many articles."""
    text, sentences = article["text"], article.get("sentences", ())
    extents = [(sentence["start"], sentence["end"]) for sentence in sentences]
    records = [
        (min(edges)[0], max(end for _, end in edges), record)
        for record in article.get("attributions", ())
        if (edges := [*record["source"], *record["cue"], *record["content"]])
    ]
    extents += [record[:2] for record in records]
    cuts = [0]
    for gap in re.finditer(r"\n\s*\n(?![\"“'‘\s])", text):
        is_long = gap.end() - cuts[-1] > _PIECE_CHARACTERS
        if is_long and not any(start < gap.end() < end for start, end in extents):
            cuts.append(gap.end())
    for low, high in zip(cuts, [*cuts[1:], len(text)], strict=True):
        piece: Article = {"sentences": [each for each in sentences if low <= each["start"] < high]}
        if "attributions" in article:
            piece["attributions"] = [record for start, _, record in records if low <= start < high]
        yield _moved(piece, text[low:high], partial(add, -low))


def rewrite(article: Article, random: Random) -> Article:
    """Change the case, the line breaks, the full stops or the quotation marks."""
    if random.random() < 0.3:
        return _with_other_quotes(article, *random.choice(QUOTE_STYLES[3:]))
    rewrites: list[Callable[[str], str]] = [
        str.lower,
        str.upper,
        lambda text: re.sub(r"(?<![\w'’])\w+", lambda word: title_case(word[0], False), text),
        lambda text: re.sub(r"(.{10,45}\S) (?=\S)", "\\1\n", text),
        lambda text: re.sub(r"(?<=[a-z]{3})\.(?= *(\n\s*\n|\s*$))", " ", text),
    ]
    changed = random.choice(rewrites)(article["text"])
    return article | {"text": changed} if len(changed) == len(article["text"]) else article


def _with_other_quotes(article: Article, opening: str, closing: str) -> Article:
    places = [mark.start() for mark in _QUOTATION_MARK.finditer(article["text"])]
    text = _QUOTATION_MARK.sub(lambda mark: opening if mark[1] else closing, article["text"])
    growth = len(opening) - 1
    return _moved(article, text, lambda offset: offset + growth * bisect_left(places, offset))
