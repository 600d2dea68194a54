"""Filling the tokenizer's cache, which changes its speed and never its tokens.

spaCy's tokenizer caches the tokens of each run of characters between spaces, but stops at a text's
first special case, such as a line break or "n't". So in a stream of articles it splits most of
even the commonest runs anew each time.
"""

import string

import numpy as np
from spacy.language import Language
from spacy.tokenizer import Tokenizer

from ..arrays import bounds_of, lengths_of
from ..encoder.words import GLUED, Words

_LEAST_BATCH = 200  # Words. Shorter texts fill the cache by themselves.
_SPACYS_CACHE_SIZE, _CACHE_SIZE = 10_000, 60_000
_SLOTS = 1 << 20  # Runs are known by their hash alone. A clash costs a little speed, no more.
_LONGEST_RUN = 4  # Tokens. Longer ones seldom recur, and can take quadratic time to split.
_RUNS_IN_A_TEXT = 50  # A special case that we overlook spoils only the rest of its text.
_MARKS = string.punctuation + "“”‘’"


class CacheFiller:
    """Shows the tokenizer each run that came a second time, in texts with no special case."""

    def __init__(self) -> None:
        self._counts = np.zeros(_SLOTS, dtype=np.int8)
        self._shown = 0

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return CacheFiller, ()  # A pickled tokenizer loses its cache too.

    def __call__(self, nlp: Language, words: Words) -> None:
        tokenizer = nlp.tokenizer
        if type(tokenizer) is not Tokenizer:
            return
        if tokenizer.max_cache_size == _SPACYS_CACHE_SIZE:  # A size that the user chose stays.
            tokenizer.max_cache_size = _CACHE_SIZE
        is_useful = len(words) >= _LEAST_BATCH and self._shown < tokenizer.max_cache_size
        if not is_useful or nlp.vocab.in_memory_zone:
            return
        special = tokenizer.rules or {}
        runs = [
            run
            for run in self._recurring(words)
            if special.keys().isdisjoint([run, bare := run.strip(_MARKS), bare + "."])
        ]
        self._shown += len(runs)
        for start in range(0, len(runs), _RUNS_IN_A_TEXT):
            tokenizer(" ".join(runs[start : start + _RUNS_IN_A_TEXT]))

    def _recurring(self, words: Words) -> list[str]:
        bounds = bounds_of(words.spacing != GLUED)
        slots = np.add.reduceat(words.orths, bounds[:-1]).view(np.int64) & (_SLOTS - 1)
        rare = ((self._counts[slots] < 2) & (lengths_of(bounds) <= _LONGEST_RUN)).nonzero()[0]
        slots, firsts, counts = np.unique(slots[rare], return_index=True, return_counts=True)
        self._counts[slots] = counts = np.minimum(self._counts[slots] + counts, 2)
        runs = rare[firsts[counts == 2]]
        ranges = map(range, bounds[runs].tolist(), bounds[runs + 1].tolist())
        return ["".join(map(words.text, own)) for own in ranges]
