"""Articles as examples for `spacy train`, with copies in other cases and layouts."""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import numpy as np
import srsly
from spacy import attrs
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..encoder.stored import ATTRIBUTIONS, EVENT_CLASSES, EVENT_CUES, store
from ..encoder.words import Words
from ..events.attributions import store_records
from ..events.records import Range, Record
from .article_edits import cut, rewrite
from .articles import Article
from .scorers import EXACT_ATTRIBUTIONS


def to_reference(article: Article, nlp: Language) -> Doc:
    """Make a Doc with an article's labels. Its labelled sentences are the Doc's sentences."""
    doc = nlp.make_doc(article["text"])
    words = Words([doc])
    starts, lengths = doc.to_array([attrs.IDX, attrs.LENGTH]).reshape(-1, 2)[words.positions].T
    starts, ends = starts.astype(np.int64), (starts + lengths).astype(np.int64)

    def in_words(start: int, end: int) -> Range | None:
        found = int(ends.searchsorted(start, "right")), int(starts.searchsorted(end))
        return found if found[0] < found[1] else None

    def span(found: Range, label: str) -> Span:
        return Span(doc, words.positions[found[0]], words.positions[found[1] - 1] + 1, label)

    sentences = [
        (s, r) for s in article.get("sentences", ()) if (r := in_words(s["start"], s["end"]))
    ]
    if sentences:
        spans = [span(found, sentence["label"]) for sentence, found in sentences]
        soft = {}
        if "scores" in sentences[0][0]:
            labels = sorted(sentences[0][0]["scores"])
            soft = {
                "labels": labels,
                "scores": [[s["scores"][n] for n in labels] for s, _ in sentences],
            }
        store(doc, EVENT_CLASSES, spans, **soft)
        cues = [in_words(*sentence["cue"]) for sentence, _ in sentences if sentence.get("cue")]
        store(doc, EVENT_CUES, [span((cue[0], cue[0] + 1), "cue") for cue in cues if cue])
        boundaries = np.zeros(len(doc), dtype=np.int64)
        for each in spans:
            boundaries[each.start : each.end] = [1] + [-1] * (len(each) - 1)
        doc.from_array([attrs.SENT_START], boundaries.astype(np.uint64))
    if "attributions" in article:
        records = []
        for parts in article["attributions"]:
            source, cue, content = (
                [found for edges in parts[name] if (found := in_words(*edges))]
                for name in ("source", "cue", "content")
            )
            if content:
                longest = max(cue, key=lambda found: found[1] - found[0], default=None)
                records.append(Record(longest, source=next(iter(source), None), content=content))
        store_records(words, sorted(records, key=lambda record: record.extent))
    return doc


def create_reader(paths: list[str]) -> Callable[[Language], Iterator[Example]]:
    """Read whole articles to score on (`spacy_colloc.Articles.v1`)."""
    return lambda nlp: (
        scored_example(article, nlp) for path in paths for article in srsly.read_jsonl(path)
    )


def scored_example(article: Article, nlp: Language) -> Example:
    """Pair an article's labels with its bare text."""
    reference = to_reference(article, nlp)
    if ATTRIBUTIONS in reference.spans:
        reference.user_data[EXACT_ATTRIBUTIONS] = article["attributions"]
    return Example(nlp.make_doc(article["text"]), reference)


def create_training_reader(
    folder: str, copies: dict[str, int], rewritten: float = 0.15, seed: int = 0
) -> Callable[[Language], Iterator[Example]]:
    """Read articles in pieces to train on (`spacy_colloc.ArticlePieces.v1`).

    Args:
        folder: Holds the articles, as NAME.jsonl.
        copies: For each name, how often a piece comes in one epoch.
        rewritten: The share of copies in another case or layout.
        seed: Seeds the rewriting.
    """
    examples: list[Example] = []

    def read(nlp: Language) -> Iterator[Example]:
        if not examples or examples[0].reference.vocab is not nlp.vocab:
            examples[:] = _pieces(nlp, Path(folder), copies, rewritten, Random(seed))
        return iter(examples)

    return read


def _pieces(
    nlp: Language, folder: Path, copies: dict[str, int], rewritten: float, random: Random
) -> Iterator[Example]:
    for name, count in copies.items():
        for article in srsly.read_jsonl(folder / f"{name}.jsonl"):
            for piece in cut(article):
                plain = to_reference(piece, nlp)
                for _ in range(count if len(plain) else 0):
                    doc = plain
                    if random.random() < rewritten:
                        doc = to_reference(rewrite(piece, random), nlp)
                    # spaCy copies the predicted Doc for each update, and our pipes do not read it.
                    yield Example(Doc(nlp.vocab, words=["."] * len(doc)), doc)
