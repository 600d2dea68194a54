"""Passages as examples for `spacy train`: an endless reworded stream, and a fixed set to score."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from random import Random

import numpy as np
from spacy import attrs
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..chunking.brackets import Brackets, shortest_pairs
from ..chunking.model import SOFT_CHUNKS
from ..encoder.stored import CHUNKS, store_ranges
from ..encoder.words import Words
from ..syntax.clauses import main_clauses, store_main_clauses
from ..syntax.lemmas import Lemmatizer
from ..syntax.tags import TagSet
from ..weights.bundle import read_model
from .passages import UNKNOWN, Passage, concatenate, load_passages
from .rewording import Reworder, sentences_of

Reader = Callable[[Language], Iterator[Example]]

_DOC_WORDS = 400
_FINAL_MARKS = {".", "?", "!"}


def to_doc(passage: Passage, vocab: Vocab, *, soft: bool = False, tags: bool = True) -> Doc:
    """Make a Doc with a passage's labels. With `soft`, chunks are kept as probabilities."""
    gaps = passage["gap"]
    spaced = gaps == " "
    others = (~spaced & (gaps != "")).nonzero()[0]
    doc = Doc(
        vocab,
        words=np.insert(passage["word"], others + 1, gaps[others]).tolist(),
        spaces=np.insert(spaced, others + 1, False).tolist(),
    )
    places = np.arange(len(passage)) + others.searchsorted(np.arange(len(passage)))
    columns = np.zeros((len(doc), 4), dtype=np.uint64)
    columns[:, 0] = np.array(-1).astype(np.uint64)
    columns[places, 0] = np.choose(passage["start"] + 1, [0, -1, 1]).astype(np.uint64)
    columns[0, 0] = 1
    if tags:
        numbers: dict[str, int] = {}
        numbered = [numbers.setdefault(label, len(numbers)) for label in passage["tag"]]
        tag_set = TagSet(list(numbers))
        for tag in tag_set.strings.values():
            vocab.strings.add(tag)
        columns[places, 1:3] = np.stack([tag_set.tags, tag_set.universal_tags], axis=1)[numbered]
        if not soft:
            columns[places, 3] = np.array(list(map(vocab.strings.add, passage["lemma"])), np.uint64)
    doc.from_array([attrs.SENT_START, attrs.TAG, attrs.POS, attrs.LEMMA], columns)
    if soft and tags:
        doc.user_data[SOFT_CHUNKS] = passage["chunk"].copy()
        return doc
    words = Words([doc])
    if not soft and (passage["chunk"] != UNKNOWN).all():
        brackets = Brackets(*(passage["chunk"][:, 1:] > 0.5).T)
        store_ranges(words, CHUNKS, *shortest_pairs(brackets, words.paragraph_starts), ["NP"])
    if (passage["role"] != UNKNOWN).all():
        sentences = ((passage["start"] == 1) | words.doc_starts).cumsum() - 1
        store_main_clauses(words, main_clauses(passage["role"], sentences))
    return doc


def scored_examples(nlp: Language, passages: Sequence[Passage]) -> Iterator[Example]:
    """Pair each passage's labels with its bare tokens."""
    for passage in passages:
        reference = to_doc(passage, nlp.vocab)
        words, spaces = [t.text for t in reference], [bool(t.whitespace_) for t in reference]
        yield Example(Doc(nlp.vocab, words=words, spaces=spaces), reference)


def create_scored_reader(folder: str, names: list[str]) -> Reader:
    """Read passages as they are (`spacy_colloc.Passages.v1`)."""
    passages = [p for name in names for p in load_passages(Path(folder, f"{name}.passages"))]
    return lambda nlp: scored_examples(nlp, passages)


def create_stream_reader(
    folder: str,
    weights: str,
    news: dict[str, float],
    others: dict[str, float],
    tags: bool = True,
    seed: int = 0,
) -> Reader:
    """Read passages without end, newly reworded each time (`spacy_colloc.PassageStream.v1`).

    Args:
        folder: Holds the passage files.
        weights: Holds the lemmas, which rewording needs.
        news: For each file of news, how often a passage of it comes in one round.
        others: The same for other files. Fewer of these are made into treebank tokens.
        tags: Give tags and chunks. Otherwise give main verbs, and leave tags to the encoder.
        seed: Seeds the order and the rewording.
    """
    shares: Mapping[str, float] = news | others
    files = {name: load_passages(Path(folder, f"{name}.passages")) for name in shares}

    def read(nlp: Language) -> Iterator[Example]:
        random = Random(seed)
        reword = Reworder(random, Lemmatizer(read_model("lemmas", weights)))
        while True:
            drawn = [
                (passage, name in news)
                for name, share in shares.items()
                for passage in files[name]
                for _ in range(int(share + random.random()))
            ]
            random.shuffle(drawn)
            sizes = iter(np.cumsum([len(passage) for passage, _ in drawn]) // _DOC_WORDS)
            for _, group in groupby(drawn, lambda _: next(sizes)):  # noqa: B023
                parts = [reword(passage, is_news=is_news) for passage, is_news in group]
                doc = to_doc(_lay_out(parts, random), nlp.vocab, soft=True, tags=tags)
                yield Example(doc, doc)

    return read


def _lay_out(passages: list[Passage], random: Random) -> Passage:
    """Part the passages by blank lines, line breaks or spaces, as far as a reader could tell."""
    for passage in passages:
        passage["start"][0] = 1
        if random.random() < 0.2:
            for sentence in sentences_of(passage):
                sentence["gap"][-1] = "\n\n" if random.random() < 0.7 else "\n"
        is_closed = not _FINAL_MARKS.isdisjoint(passage["word"][-2:])
        passage["gap"][-1] = random.choices(["\n\n", "\n", " "], [6, 1, 3 * is_closed])[0]
    return concatenate(passages)
