"""Penn tags as small numbers, so that a test for a set of tags is one table lookup."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id

from ..arrays import Bools, Hashes, Lookup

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


def tag_attributes(labels: Sequence[str]) -> tuple[Hashes, Hashes]:
    """Return the TAG and POS values of a tagger's labels, which read like "VBZ|AUX"."""
    pairs = [label.rpartition("|") for label in labels]
    return (
        np.array([get_string_id(tag) for tag, _, _ in pairs], dtype=np.uint64),
        np.array([POS_IDS[pos] for _, _, pos in pairs], dtype=np.uint64),
    )
