"""The teacher of event classes and cues. It reads one sentence, with its quotation state."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import spacy
from spacy import attrs

from ..arrays import Array, softmax
from ..encoder.heads import Heads, one_hot
from ..encoder.words import Words
from ..events.gold import gold_events
from ..events.profile import EVENT_LABELS, FACTUAL_CLASS
from ..events.quotations import Quotations
from ..syntax.analysis import Analysis, Analyzer
from .article_corpus import to_reference
from .articles import Article
from .passages import Passage, new_passage
from .teacher import Teacher

LABELS = sorted(EVENT_LABELS)
_HEADS = Heads({"class": LABELS, "cue": ("no", "yes")})
_LONGEST_SENTENCE = 150
_CLASS_WEIGHT = 8  # Shared among a sentence's words, each of which learns its class.


class Sentence(NamedTuple):
    """A sentence as the teacher reads it. An added quotation mark has the offsets -1."""

    passage: Passage
    offsets: Array
    is_all_quoted: bool
    label: int
    cue: int


def sentences_of(article: Article, nlp: spacy.Language, analyzer: Analyzer) -> Iterator[Sentence]:
    """Cut an article into sentences, closing and reopening the quotations that span several."""
    doc = to_reference(article, nlp)
    words = Words([doc])
    if not len(words):
        return
    analysis = Analysis(words, analyzer)
    quotations, gold = Quotations(analysis), gold_events(analysis, LABELS)
    texts, gaps = words.texts(), words.gaps()
    offsets = doc.to_array([attrs.IDX, attrs.LENGTH]).reshape(-1, 2)[words.positions]
    offsets = offsets.astype(np.int64).cumsum(axis=1)
    opens, closes = set(quotations.starts.tolist()), analysis.tagged("''")
    bounds = analysis.sentence_bounds.tolist()
    for start, end, label, cue in zip(bounds, bounds[1:], gold.classes, gold.cues):
        stop = min(end, start + _LONGEST_SENTENCE)
        before = int(quotations.inside[start] and start not in opens)
        after = int(quotations.inside[stop - 1] and not closes[stop - 1])
        passage = new_passage(
            ["“"] * before + texts[start:stop] + ["”"] * after,
            [""] * before + gaps[start : stop - 1] + [""] * (1 + after),
        )
        own = np.pad(offsets[start:stop], [(before, after), (0, 0)], constant_values=-1)
        own[len(own) - after - 1, 1] = offsets[end - 1, 1]
        is_all_quoted = bool(quotations.inside[start:end].all())
        yield Sentence(passage, own, is_all_quoted, label, cue - start + before if cue >= 0 else -1)


def train_teacher(
    articles: Iterable[Article], start: Path, analyzer: Analyzer, epochs: int
) -> Teacher:
    """Fine-tune the syntax teacher, which knows main clauses already."""
    nlp, random = spacy.blank("en"), Random(0)
    sentences = [s for a in articles for s in sentences_of(a, nlp, analyzer) if s.label >= 0]

    def lesson(sentence: Sentence) -> tuple[Passage, dict[str, Array]]:
        length = len(sentence.passage)
        classes = one_hot(np.full(length, sentence.label), len(LABELS)) * _CLASS_WEIGHT / length
        cues = one_hot(np.arange(length) == sentence.cue, 2) * 2
        return sentence.passage, {"class": classes, "cue": cues}

    def chance(sentence: Sentence) -> float:
        """Spend less time on the easy and common cases."""
        return 0.2 if sentence.is_all_quoted else 0.65 if LABELS[sentence.label] == "other" else 1

    teacher = Teacher(start, _HEADS)
    rounds = [[lesson(s) for s in sentences if random.random() < chance(s)] for _ in range(epochs)]
    teacher.fit(rounds, learn_rate=7e-5)
    return teacher


def label_articles(
    teacher: Teacher, articles: Sequence[Article], analyzer: Analyzer, progress: str
) -> list[Article]:
    """Return the articles with the teacher's classes, scores and cues on our own sentences."""
    nlp = spacy.blank("en")
    labelled: list[Article] = [article | {"sentences": []} for article in articles]
    pairs = [(a, sentence) for a in labelled for sentence in sentences_of(a, nlp, analyzer)]
    all_scores = teacher.predict([sentence.passage for _, sentence in pairs], progress)
    for (article, sentence), scores in zip(pairs, all_scores, strict=True):
        chances = softmax(scores[:, _HEADS.columns["class"]].mean(axis=0))
        label = LABELS[chances.argmax()]
        is_real = sentence.offsets[:, 0] >= 0
        offsets, cues = sentence.offsets[is_real], _HEADS.probabilities(scores, "cue")[is_real, 1]
        has_cue = label != FACTUAL_CLASS and (label != "direct_speech" or cues.max() > 0.3)
        article["sentences"].append(
            {
                "start": int(offsets[0, 0]),
                "end": int(offsets[-1, 1]),
                "label": label,
                "cue": offsets[cues.argmax()].tolist() if has_cue else None,
                "scores": dict(zip(LABELS, chances.astype(float).round(4).tolist(), strict=True)),
            }
        )
    return labelled
