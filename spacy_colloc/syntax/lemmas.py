"""Lemmas from a word and its Penn tag: learned endings, checked against known base forms."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import compress, repeat
from operator import not_
from os.path import commonprefix

import numpy as np
from spacy.strings import get_string_id

from ..arrays import Array, Hashes, Ints
from ..encoder.words import Words
from ..weights.format import State
from .tags import PENN

# For each tag that inflects, the tag of its base form.
_BASE_TAGS = {"NNS": "NN", "JJR": "JJ", "JJS": "JJ", "RBR": "JJ", "RBS": "JJ"} | dict.fromkeys(
    ["VBD", "VBG", "VBN", "VBZ"], "VB"
)
LOOKED_UP = (*_BASE_TAGS, "VB", "VBP", "MD", "PRP", "RB")
_LONGEST_ENDING = 5
_MOST_CACHED = 100_000


class Lemmatizer:
    """Gives the lemma of the words whose tags are in `LOOKED_UP`."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._exceptions: dict[str, str] = state["exceptions"]
        self._edits: dict[str, list[tuple[int, str]]] = state["edits"]
        self._base_forms = {tag: set(forms) for tag, forms in state["base_forms"].items()}
        self._cache: tuple[dict[int, int], dict[int, str]] = {}, {}

    @classmethod
    def learn(
        cls, lemmatized: Counter[tuple[str, str, str]], tagged: Iterable[tuple[str, str]]
    ) -> "Lemmatizer":
        """Learn from counts of (word, tag, lemma), and take base forms from (word, tag) pairs."""
        seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for (word, tag, lemma), count in lemmatized.items():
            if tag in LOOKED_UP and lemma:
                seen[_fold(word), tag][lemma if lemma == "I" else lemma.lower()] += count
        gold = {key: counts.most_common(1)[0][0] for key, counts in seen.items()}
        edits: dict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
        base_forms: dict[str, set[str]] = {tag: set() for tag in _BASE_TAGS.values()}
        for (word, tag), lemma in gold.items():
            stem = len(commonprefix([word, lemma]))
            if tag in _BASE_TAGS and stem:
                base_forms[_BASE_TAGS[tag]].add(lemma)
                for size in range(max(len(word) - stem, 1), _LONGEST_ENDING + 1):
                    edits[f"{tag} {word[-size:]}"][len(word) - stem, lemma[stem:]] += 1
        for word, tag in tagged:
            if tag in base_forms and word.isalpha():
                base_forms[tag].add(word.lower())
        rules = {
            "edits": {end: [edit for edit, _ in n.most_common(4)] for end, n in edits.items()},
            "base_forms": {tag: sorted(forms) for tag, forms in base_forms.items()},
        }
        regular = cls(rules | {"exceptions": {}})
        exceptions = {
            f"{tag} {word}": lemma
            for (word, tag), lemma in gold.items()
            if regular.lemma(word, tag) != lemma
        }
        return cls(rules | {"exceptions": exceptions})

    def lemma(self, word: str, tag: str) -> str:
        """Return one word's lemma."""
        word = _fold(word)
        exception = self._exceptions.get(f"{tag} {word}")
        if exception or tag not in _BASE_TAGS:
            return exception or word
        known, guess = self._base_forms[_BASE_TAGS[tag]], ""
        for size in range(min(_LONGEST_ENDING, len(word) - 1), 0, -1):
            for cut, ending in self._edits.get(f"{tag} {word[-size:]}", ()):
                candidate = word[: len(word) - cut] + ending
                # A tagger's slips put inflected words among the base forms, so those do not count.
                if candidate in known and (candidate != word or not guess):
                    return candidate
                guess = guess or candidate
        return guess or word

    def lemmas(self, words: Words, lowers: Hashes, tags: Ints) -> Array:
        """Return the hashes of the lemmas of some words, and add the strings to the vocabs."""
        if len(self._cache[0]) > _MOST_CACHED:
            self._cache = {}, {}
        hashes, strings = self._cache
        keys = (lowers + tags.view(np.uint64)).tolist()
        lemmas = list(map(hashes.get, keys, repeat(0)))
        for place in compress(range(len(keys)), map(not_, lemmas)):
            key, tag = keys[place], tags.item(place)
            if key not in hashes:
                lemma = self.lemma(words.string(key - tag), PENN[tag])
                strings[found := get_string_id(lemma)] = lemma
                hashes[key] = found
            lemmas[place] = hashes[key]
        words.keep_strings(lemmas, strings)
        return np.array(lemmas, dtype=np.uint64)


def _fold(word: str) -> str:
    return word.lower().replace("’", "'")
