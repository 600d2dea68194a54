"""Filling the tokenizer's cache, which changes its speed and never its tokens.

spaCy's tokenizer stops caching at a text's first special case, such as a line break or "n't".
So in a stream of articles it splits most of even the commonest words anew each time.
"""

import numpy as np
from spacy.language import Language
from spacy.tokenizer import Tokenizer

from ..encoder.words import Words

_LEAST_BATCH = 4000  # Words. Short texts fill the cache by themselves.
_MOST_WORDS = 30_000


class CacheFiller:
    """Shows the tokenizer the words that recur in a batch, in a text with no special case."""

    def __init__(self) -> None:
        self._shown: set[int] = set()

    def __call__(self, nlp: Language, words: Words) -> None:
        is_useful = len(words) >= _LEAST_BATCH and len(self._shown) < _MOST_WORDS
        if not is_useful or type(nlp.tokenizer) is not Tokenizer or nlp.vocab.in_memory_zone:
            return
        orths = np.sort(words.orths[words.are_alphabetic])
        new = set(orths[1:][orths[1:] == orths[:-1]].tolist()) - self._shown
        self._shown |= new
        tokenizer, special_cases = nlp.tokenizer, nlp.tokenizer.rules or {}
        tokenizer.max_cache_size = max(tokenizer.max_cache_size, 2 * _MOST_WORDS)
        tokenizer(" ".join(text for text in map(words.string, new) if text not in special_cases))
