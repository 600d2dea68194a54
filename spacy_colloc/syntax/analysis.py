"""The analysis of a batch: what its Docs hold already, with the gaps filled by our models."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy import attrs

from ..arrays import (
    Array,
    Bools,
    Hashes,
    Ints,
    among,
    appended,
    bounds_of,
    hashes_of,
    latest,
    prepended,
    running_count,
    upcoming,
)
from ..chunking.brackets import Phrases, shortest_pairs
from ..chunking.network import voted_brackets
from ..encoder.heads import Heads
from ..encoder.network import Network
from ..encoder.shared import Encoder, EncoderPass, bundled_encoder
from ..encoder.upper import Evidence
from ..encoder.words import LINE, Words
from ..lazy import lazy
from ..weights.bundle import read_model
from ..weights.format import State
from . import clauses
from .lemmas import LOOKED_UP, Lemmatizer
from .tags import DASHES, FINITE_VERBS, PROPER_NOUNS, VERBS, TagSet, penn_numbers, tag_table


class Analyzer(NamedTuple):
    """The models behind an `Analysis`. Without `clauses`, it finds no main verbs itself."""

    encoder: Encoder
    lemmatizer: Lemmatizer
    clauses: Network | None = None

    @classmethod
    def from_folder(cls, folder: str | Path | None, *, with_clauses: bool = True) -> "Analyzer":
        """Read a folder of models. None stands for the bundled ones, which are read once."""
        if folder is None:
            return bundled_analyzer(with_clauses)
        return cls(
            Encoder.from_state(read_model("encoder", folder)),
            Lemmatizer(read_model("lemmas", folder)),
            Network(read_model("clauses", folder)) if with_clauses else None,
        )

    @classmethod
    def from_state(cls, state: State) -> "Analyzer":
        """Rebuild what `to_state` described."""
        network = state["clauses"] and Network(state["clauses"])
        return cls(Encoder.from_state(state["encoder"]), Lemmatizer(state["lemmas"]), network)

    def to_state(self) -> State:
        """Describe all three models, so that a saved pipeline needs nothing from this release."""
        return {
            "encoder": self.encoder.to_state(),
            "lemmas": self.lemmatizer.state,
            "clauses": self.clauses and self.clauses.to_state(),
        }


@cache
def bundled_analyzer(with_clauses: bool) -> Analyzer:
    """Return the bundled English models."""
    if with_clauses:
        return bundled_analyzer(False)._replace(clauses=Network(read_model("clauses")))
    return Analyzer(bundled_encoder(), Lemmatizer(read_model("lemmas")))


@lru_cache(maxsize=8)
def _tag_set(heads: Heads) -> TagSet:
    return TagSet(heads.labels["tag"])


def _filled(given: Hashes, predict: Callable[[], Hashes]) -> Hashes:
    """Keep what is given, and predict only if something is not."""
    count = np.count_nonzero(given)
    return (
        given if count == len(given) else np.where(given, given, predict()) if count else predict()
    )


class Analysis:
    """Arrays over the words of a batch, each worked out when it is first read."""

    def __init__(self, words: Words, analyzer: Analyzer) -> None:
        self.words, self.analyzer = words, analyzer

    @property
    def encoded(self) -> EncoderPass:
        """The encoder's pass."""
        return self.analyzer.encoder.encode(self.words)

    @property
    def orths(self) -> Hashes:
        """The hash of each word."""
        return self.words.orths

    @lazy
    def lowers(self) -> Hashes:
        """The hash of each word in lower case."""
        return self.words.column(attrs.LOWER)

    @lazy
    def _tag_set(self) -> TagSet:
        return _tag_set(self.analyzer.encoder.network.heads)

    @lazy
    def _best_labels(self) -> Ints:
        return self.analyzer.encoder.network.heads.best(self.encoded.scores, "tag")

    @lazy
    def tags(self) -> Hashes:
        """The hash of each word's Penn tag."""
        return _filled(self.words.column(attrs.TAG), self._predict_tags)

    def _predict_tags(self) -> Hashes:
        tag_set, best = self._tag_set, self._best_labels
        used = tag_set.tags[np.bincount(best).nonzero()[0]]
        self.words.keep_strings(used.tolist(), tag_set.strings)
        return tag_set.tags[best]

    @lazy
    def universal_tags(self) -> Hashes:
        """The value of each word's `token.pos`."""
        given = self.words.column(attrs.POS)
        return _filled(given, lambda: self._tag_set.universal_tags[self._best_labels])

    @lazy
    def tag_numbers(self) -> Ints:
        """Each word's place in `PENN`."""
        if np.count_nonzero(self.words.tokens[attrs.TAG]):
            return penn_numbers(self.tags)
        return self._tag_set.numbers[self._best_labels]

    def tagged(self, *tags: str) -> Bools:
        """Mark the words that have one of the Penn tags."""
        return tag_table(tags)[self.tag_numbers]

    def spelled(self, *forms: str) -> Bools:
        """Mark the words that have one of a few lower-case forms."""
        return among(self.lowers, hashes_of(*forms))

    @lazy
    def lemmas(self) -> Hashes:
        """The hash of each word's lemma. A proper noun is its own lemma."""
        return _filled(self.words.column(attrs.LEMMA), self._predict_lemmas)

    def _predict_lemmas(self) -> Hashes:
        lemmas = np.where(self.tagged(*PROPER_NOUNS), self.words.orths, self.lowers)
        inflected = self.tagged(*LOOKED_UP).nonzero()[0]
        lemmas[inflected] = self.analyzer.lemmatizer.lemmas(
            self.words, self.lowers[inflected], self.tag_numbers[inflected]
        )
        return lemmas

    @lazy
    def chunks(self) -> Phrases:
        """The encoder's own base noun phrases. A chunker puts its own here."""
        brackets = voted_brackets([self.analyzer.encoder], self.words)
        return shortest_pairs(brackets, self.words.paragraph_starts)

    @lazy
    def sentence_starts(self) -> Bools:
        """Marks each sentence's first word. We start one after a blank line, never in a chunk."""
        given = self.words.given_starts
        if np.count_nonzero(given) == len(given):
            return (given == 1) | self.words.doc_starts
        heads = self.analyzer.encoder.network.heads
        words, (no, yes) = self.words, self.encoded.scores[:, heads.columns["start"]].T
        starts = words.paragraph_starts.copy()
        others = (~starts & (yes > no)).nonzero()[0]
        for word in others[~self.chunks.would_split(others)].tolist() if len(others) else ():
            # Within a line, a dash ends no sentence: it joins a dateline to its story.
            starts[word] = words.spacing.item(word) >= LINE or words.text(word - 1) not in DASHES
        return np.where(given, given > 0, starts) | words.doc_starts

    @lazy
    def sentence_bounds(self) -> Ints:
        """Where each sentence starts, and then the number of words."""
        return bounds_of(self.sentence_starts)

    @lazy
    def sentence_numbers(self) -> Ints:
        """The number of each word's sentence."""
        return running_count(self.sentence_starts) - 1

    def count_in_sentences(self, marked: Bools) -> Array:
        """Count each sentence's marked words."""
        return np.bincount(self.sentence_numbers[marked], minlength=len(self.sentence_bounds) - 1)

    @lazy
    def links(self) -> dict[str, Ints]:
        """For each word: its sentence's ends, and the verb and the clause mark to each side."""
        links = {
            "first": self.sentence_bounds[self.sentence_numbers],
            "last": (self.sentence_bounds[1:] - 1)[self.sentence_numbers],
        }
        verbs = self.tagged(*VERBS, "MD")
        marks = self.tagged(",", ":", "``", "''", "-LRB-", "-RRB-", "CC", "WDT", "WP", "WRB")
        for name, marked in [("verb", verbs), ("mark", marks)]:
            links[f"{name}_before"] = prepended(-1, latest(marked))[:-1]
            links[f"{name}_after"] = appended(upcoming(marked), -1)[1:]
        return links

    def clause_evidence(self) -> Evidence:
        """Return what the network of main verbs reads."""
        finite = self.tagged(*FINITE_VERBS)
        running = running_count(finite)
        earlier = running - finite
        before, after = (
            earlier - earlier[self.links["first"]],
            running[self.links["last"]] - running,
        )
        flags = np.array(
            [finite, before > 0, before > 1, after > 0, after > 1, self.sentence_starts]
        )
        return Evidence(self.encoded, flags, self.sentence_starts, self.links)

    @lazy
    def given_roles(self) -> Array:
        """Each word's role by what its Doc holds, or -1."""
        return clauses.given_roles(self.words)

    @lazy
    def main_clauses(self) -> clauses.MainClauses:
        """The main verb and the subject of each sentence."""
        roles = self.given_roles
        if np.count_nonzero(roles < 0) and self.analyzer.clauses is not None:
            roles = np.where(roles < 0, self.predicted_roles(), roles)
        return clauses.main_clauses(roles, self.sentence_numbers)

    def predicted_roles(self) -> Array:
        """Return the role of each word by our network, whatever the Docs hold."""
        assert self.analyzer.clauses is not None
        outputs = self.clause_evidence().outputs(self.analyzer.clauses)
        return clauses.best_roles(outputs, self.sentence_bounds)
