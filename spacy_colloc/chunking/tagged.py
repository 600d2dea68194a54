"""The input of the paper's learners: words and POS tags, with windows and hashed features."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from spacy import attrs
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..arrays import Array, Bools, Hashes, Ints, bounds_of, cover
from ..encoder.shared import Encoder, bundled_encoder
from ..encoder.words import Words
from ..lazy import lazy
from ..weights.format import State
from .brackets import Brackets, Phrases
from .model import ChunkModel, NotTrainedError, stored_phrases

BUNDLED_TAGS = "bundled"
CORPUS_TAGS = "the training corpus"
_PIECE_WORDS = 16_000  # Features take up to 3 KB for each word.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Tagged:
    """Sentences end to end, as the hashes of their words and tags."""

    def __init__(self, words: Hashes, tags: Hashes, first: Bools) -> None:
        self.words, self.tags, self.first = words, tags, first

    def __len__(self) -> int:
        return len(self.first)

    @lazy
    def limits(self) -> tuple[Ints, Ints]:
        """Where each word's sentence starts and ends."""
        bounds = bounds_of(self.first)
        return bounds[:-1].repeat(np.diff(bounds)), bounds[1:].repeat(np.diff(bounds))

    def shifted(self, values: Array, offset: int) -> Array:
        """Give each word the value at an offset from it, or zero beyond its sentence."""
        places = np.arange(len(self)) + offset
        inside = (places >= self.limits[0]) & (places < self.limits[1])
        return np.where(inside, values.take(places, mode="clip"), 0).astype(values.dtype)

    def window(self, values: Array, reach: int) -> list[Array]:
        """Give each word the values from `reach` words before it to as many after."""
        return [self.shifted(values, offset) for offset in range(-reach, reach + 1)]

    def part(self, phrases: Phrases, kept: Bools) -> tuple["Tagged", Phrases]:
        """Keep the marked sentences and their phrases."""
        places, own = kept.cumsum() - 1, kept[phrases.starts]
        moved = Phrases(places[phrases.starts[own]], places[phrases.ends[own] - 1] + 1)
        return Tagged(self.words[kept], self.tags[kept], self.first[kept]), moved

    def pieces(self, size: int) -> Iterator["Tagged"]:
        """Cut into runs of whole sentences, of about `size` words."""
        for start, end in pairwise([*np.unique(self.limits[0][::size]).tolist(), len(self)]):
            yield Tagged(self.words[start:end], self.tags[start:end], self.first[start:end])

    def folds(self, count: int) -> Ints:
        """Number each word's fold: runs of whole sentences, of about equal size."""
        return self.limits[0] * count // max(len(self), 1)


def conjoin(number: int, *columns: Array) -> Hashes:
    """Hash a template's number and its values into one feature."""
    keys = np.full(len(columns[0]), number + 1, dtype=np.uint64)
    for column in columns:
        keys = (keys ^ (keys >> np.uint64(29))) * _MIXER + column.astype(np.uint64)
    return keys


def frequent(keys: Array, least_count: int) -> Hashes:
    """List the features that occur often enough, sorted."""
    values, counts = np.unique(keys, return_counts=True)
    return values[counts >= least_count]


def numbered(keys: Array, known: Hashes) -> Ints:
    """Give each feature its place, from 1, among the sorted known ones. Any other gets 0."""
    if not len(known):
        return np.zeros(keys.shape, dtype=np.int64)
    places = known.searchsorted(keys)
    return (places + 1) * (known.take(places, mode="clip") == keys)


class TagReader:
    """Gets a batch's POS tags, and records whose they are.

    With `tags="bundled"`, our English tagger gives them, in training and in use. Any other text
    is kept as a record, and the tags are read from `token.tag`. With None there are none.
    """

    def __init__(self, tags: str | None, encoder: Encoder | None = None) -> None:
        self.tags, self._encoder = tags, encoder

    def read(self, words: Words) -> Tagged:
        """Return the words of a batch with their tags."""
        first = words.paragraph_starts | (words.given_starts == 1)
        if self.tags is None:
            return Tagged(words.orths, np.zeros_like(words.orths), first)
        if self.tags == BUNDLED_TAGS:
            encoder = self._encoder = self._encoder or bundled_encoder()
            heads, scores = encoder.network.heads, encoder.encode(words).scores
            names = [get_string_id(label.rpartition("|")[0]) for label in heads.labels["tag"]]
            first |= (words.given_starts == 0) & (heads.best(scores, "start") == 1)
            return Tagged(words.orths, np.array(names, np.uint64)[heads.best(scores, "tag")], first)
        tags = words.column(attrs.TAG)
        if not tags.all():
            raise ValueError(
                f"This chunker reads POS tags, those of {self.tags}, and the word "
                f"{words.text(int(tags.argmin()))!r} has none. Put a tagger with the same tag set "
                f'before it, or train it with tags = "{BUNDLED_TAGS}" to use our English tagger.'
            )
        return Tagged(words.orths, tags, first)

    def to_state(self) -> State:
        """Describe the source of the tags, with the tagger if it is ours."""
        return {"tags": self.tags, "encoder": self._encoder and self._encoder.to_state()}

    @classmethod
    def from_state(cls, state: State) -> "TagReader":
        """Rebuild what `to_state` described."""
        return cls(state["tags"], state["encoder"] and Encoder.from_state(state["encoder"]))


class TagChunker(ChunkModel):
    """A learner that reads POS tags, and learns all at once. See `TagReader` for `tags`."""

    def __init__(self, *, tags: str = CORPUS_TAGS) -> None:
        self.reader = TagReader(tags)
        self.needs_english = tags == BUNDLED_TAGS
        self._learned: State | None = None

    @abstractmethod
    def learn(self, text: Tagged, phrases: Phrases) -> State:
        """Return what was learned, in a form that the model format can store."""

    @abstractmethod
    def predict(self, text: Tagged) -> Brackets:
        """Find the brackets of one word or more."""

    @property
    def learned(self) -> State:
        """What `learn` returned."""
        if self._learned is None:
            raise NotTrainedError("chunker")
        return self._learned

    def fit(self, docs: Sequence[Doc], *, vocabulary: Path | None = None) -> None:
        words = Words(docs)
        text, phrases = self.reader.read(words), stored_phrases(words)
        if not len(phrases.starts):
            raise ValueError("The training Docs hold no chunk to learn from. Label some.")
        text.first &= ~cover(phrases.starts + 1, phrases.ends, len(text))
        self._learned = self.learn(text, phrases)

    def brackets(self, words: Words) -> Brackets:
        if not len(words):
            return Brackets(words.doc_starts, words.doc_starts)
        parts = map(self.predict, self.reader.read(words).pieces(_PIECE_WORDS))
        return Brackets(*map(np.concatenate, zip(*parts)))

    def to_state(self) -> State:
        return {"reader": self.reader.to_state(), "learned": self.learned}

    def load_state(self, state: State) -> None:
        self.reader, self._learned = TagReader.from_state(state["reader"]), state["learned"]
