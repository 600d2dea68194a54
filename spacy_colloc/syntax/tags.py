"""Penn tags as small numbers, so that a test for a set of tags is one table lookup."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS

from ..arrays import Bools, Lookup, hashes_of

NOUNS = ("NN", "NNS", "NNP", "NNPS")
PROPER_NOUNS = ("NNP", "NNPS")
VERBS = ("VB", "VBD", "VBG", "VBN", "VBP", "VBZ")
FINITE_VERBS = ("VBD", "VBP", "VBZ", "MD")
ADJECTIVES = ("JJ", "JJR", "JJS")
ADVERBS = ("RB", "RBR", "RBS")
PUNCTUATION = (",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP")
DASHES = ("-", "--", "–", "—")  # Words, since their tags vary.
PENN = (
    "",  # Any other tag.
    *NOUNS,
    *VERBS,
    *ADJECTIVES,
    *ADVERBS,
    *PUNCTUATION,
    *"$ CC CD DT EX IN MD PDT POS PRP PRP$ RP SYM TO UH WDT WP WP$ WRB".split(),
)

penn_numbers = Lookup.of_strings({tag: number for number, tag in enumerate(PENN)})


@cache
def tag_table(tags: tuple[str, ...]) -> Bools:
    """Say for each Penn number whether it is one of the tags."""
    return np.array([tag in tags for tag in PENN])


class TagSet:
    """What each of a tagger's labels stands for. They read like "VBZ|AUX".

    Attributes:
        tags: The value of `token.tag`.
        universal_tags: The value of `token.pos`.
        numbers: The tag's place in `PENN`.
        strings: The text behind each of `tags`.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        names, _, universal = zip(*(label.rpartition("|") for label in labels))
        self.tags = hashes_of(*names)
        self.universal_tags = np.array([POS_IDS[name] for name in universal], dtype=np.uint64)
        self.numbers = penn_numbers(self.tags)
        self.strings = dict(zip(self.tags.tolist(), names))
