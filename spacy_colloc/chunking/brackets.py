"""The five encodings of phrases, their vote, and the pairing of brackets.

After Tjong Kim Sang et al. 2000, section 2. All arrays are flat, and `first` marks the first
word of each sequence; no phrase crosses into the next sequence.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    appended,
    cover,
    following,
    last_of,
    latest,
    mark,
    prepended,
    previous,
)

ENCODINGS = ("IOB1", "IOB2", "IOE1", "IOE2", "O+C")

# The tags of each predictor, in the order of their numbers. O+C takes two predictors.
PREDICTORS = {
    "IOB1": ("O", "I", "B"),
    "IOB2": ("O", "I", "B"),
    "IOE1": ("O", "I", "E"),
    "IOE2": ("O", "I", "E"),
    "O": (".", "["),
    "C": (".", "]"),
}
_SIZES = np.array([len(tags) for tags in PREDICTORS.values()], dtype=np.int16)
_PLACE_VALUES = (_SIZES.cumprod() // _SIZES).astype(np.int16)
_CODES = int(_SIZES.prod())


class Phrases(NamedTuple):
    """Half-open ranges of words, sorted and not overlapping."""

    starts: Ints
    ends: Ints

    def would_split(self, words: Ints) -> Bools:
        """Say of each word whether a cut before it falls inside a phrase."""
        return self.starts.searchsorted(words) > self.ends.searchsorted(words, "right")


class Brackets(NamedTuple):
    """Whether a phrase opens before each word, and whether one closes after it."""

    opens: Bools
    closes: Bools


def predictors_of(encoding: str) -> list[str]:
    """Name the one or two predictors that an encoding needs."""
    return encoding.split("+")


def memberships(phrases: Phrases, length: int) -> Floats:
    """Say of each word whether it is inside a phrase, opens one and closes one: three columns."""
    columns = [cover(*phrases, length), *brackets_of(phrases, length)]
    return np.stack(columns, axis=1).astype(np.float32)


def tag_probabilities(membership: Floats, first: Bools) -> dict[str, Floats]:
    """Turn `memberships`, which may be probabilities, into each predictor's tag distribution."""
    inside, opens, closes = membership.T
    marked = {
        "IOB1": opens * previous(closes, first),
        "IOB2": opens,
        "IOE1": closes * following(opens, first),
        "IOE2": closes,
    }
    columns = {name: [1 - inside, inside - edge, edge] for name, edge in marked.items()}
    columns |= {"O": [1 - opens, opens], "C": [1 - closes, closes]}
    return {name: np.stack(column, axis=1) for name, column in columns.items()}


def encode(phrases: Phrases, first: Bools) -> dict[str, Ints]:
    """Return the tag numbers of every predictor."""
    distributions = tag_probabilities(memberships(phrases, len(first)), first)
    return {name: distribution.argmax(axis=1) for name, distribution in distributions.items()}


def decode(encoding: str, tags: Mapping[str, Array], first: Bools) -> Brackets:
    """Turn the tag numbers of an encoding's predictors, valid or not, into brackets."""
    if encoding == "O+C":
        return Brackets(tags["O"] == 1, tags["C"] == 1)
    inside, marked = tags[encoding] != 0, tags[encoding] == 2
    joined = inside & previous(inside, first)
    joined &= ~(marked if encoding.startswith("IOB") else previous(marked, first))
    return Brackets(inside & ~joined, inside & ~following(joined, first))


def majority(voters: Sequence[Brackets]) -> Brackets:
    """Put the open and the close brackets to separate votes. A tie gives no bracket."""
    opens, closes = np.array(voters).sum(axis=0, dtype=np.int16) > len(voters) // 2
    return Brackets(opens, closes)


def vote(tags: Array | Sequence[Array], first: Bools) -> Brackets:
    """Return the majority brackets of all five encodings, from a row of tags for each predictor.

    The brackets between two words depend on their tags alone, so they are looked up.
    """
    codes = np.zeros(len(first) + 2, dtype=np.int64)
    np.matmul(_PLACE_VALUES, tags, out=codes[1:-1])
    votes = _votes_between()[appended(first, True).view(np.int8), codes[:-1], codes[1:]]
    return Brackets(votes[:-1] >= 2, (votes[1:] & 1).view(bool))


@cache
def _votes_between() -> Array:
    """For neighbours in one sequence, then in two: 1 if the first closes, 2 if the second opens."""
    codes = np.indices((_CODES, _CODES), dtype=np.int16).reshape(2, -1).T.ravel()
    digits = codes // _PLACE_VALUES[:, None] % _SIZES[:, None]
    tags = dict(zip(PREDICTORS, digits.astype(np.int8), strict=True))
    first = np.arange(len(codes)) % 2 == 0
    voted = majority([decode(encoding, tags, first) for encoding in ENCODINGS])
    opens, closes = (side.view(np.int8).reshape(_CODES, _CODES, 2) for side in voted)
    return np.array([closes[..., 0] + 2 * opens[..., 1], closes[:, :1, 0] + 2 * opens[:1, :, 1]])


def shortest_pairs(brackets: Brackets, first: Bools) -> Phrases:
    """Pair each close bracket with the latest open one, unless a phrase ended in between."""
    stops = (brackets.closes | last_of(first)).nonzero()[0]
    starts = latest(brackets.opens)[stops]
    paired = brackets.closes[stops] & (starts > prepended(-1, stops)[:-1])
    return Phrases(starts[paired], stops[paired] + 1)


def brackets_of(phrases: Phrases, length: int) -> Brackets:
    """Return the brackets that `shortest_pairs` turns back into these phrases."""
    return Brackets(mark(phrases.starts, length), mark(phrases.ends - 1, length))


def matching(predicted: Phrases, gold: Phrases) -> Bools:
    """Mark the predicted phrases that are gold ones, start and end."""
    places = gold.starts.searchsorted(predicted.starts)
    starts, ends = (np.append(edges, -1)[places] for edges in gold)
    return (starts == predicted.starts) & (ends == predicted.ends)


def f_score(predicted: Phrases, gold: Phrases) -> float:
    """Return the harmonic mean of precision and recall."""
    return (
        2 * int(matching(predicted, gold).sum()) / max(len(predicted.starts) + len(gold.starts), 1)
    )
