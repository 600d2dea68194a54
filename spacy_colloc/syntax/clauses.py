"""The main verb of each sentence, and the head of its subject."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from spacy import attrs
from spacy.strings import get_string_id
from spacy.symbols import AUX, VERB

from ..arrays import Array, Bytes, Ints, Lookup, argmax_within
from ..encoder.heads import Heads
from ..encoder.network import as_scores
from ..encoder.stored import MAIN_VERBS, store_ranges, stored
from ..encoder.words import Words

ROLES = ("", "verb", "subject")
MAIN_VERB, SUBJECT = 1, 2
_VERB_LABEL = get_string_id(ROLES[MAIN_VERB])
HEADS = Heads({"role": ROLES})
_LEAST_MASS = 0.3  # With less probability in the whole sentence, no word has the role.
_RELATIONS = {"ROOT": 1, "root": 1, "cop": 2, "nsubj": 3, "nsubjpass": 3, "nsubj:pass": 3}
_relation_numbers = Lookup.of_strings(_RELATIONS)


class MainClauses(NamedTuple):
    """For each sentence, the word that has the role, or -1."""

    verbs: Ints
    subjects: Ints


def given_roles(words: Words) -> Array:
    """Read each word's role from stored spans or else from a parse. It is -1 with neither."""
    groups = [stored(doc, MAIN_VERBS) for doc in words.docs]
    has_group = np.array([group is not None for group in groups], dtype=bool)
    roles = np.where(has_group, 0, -1).repeat(np.diff(words.doc_bounds))
    if not has_group.all() and words.tokens[attrs.DEP].any():
        roles = np.where(roles < 0, _parsed_roles(words), roles)
    marked = [
        (offset + span.start, MAIN_VERB if span.label == _VERB_LABEL else SUBJECT)
        for offset, group in zip(words.token_bounds.tolist(), groups)
        if group is not None
        for span in group
    ]
    tokens, given = np.fromiter(chain.from_iterable(marked), np.int64).reshape(-1, 2).T
    roles[words.positions.searchsorted(tokens)] = given
    return roles


def _parsed_roles(words: Words) -> Array:
    relations, offsets, pos = (words.tokens[each] for each in (attrs.DEP, attrs.HEAD, attrs.POS))
    kinds = _relation_numbers(relations)
    heads = np.arange(len(kinds)) + offsets.astype(np.int64)
    below_root = kinds[heads] == 1
    roles = np.where(relations != 0, 0, -1)
    roles[(kinds == 1) & ((pos == VERB) | (pos == AUX))] = MAIN_VERB
    copulas = below_root & (kinds == 2)  # In Universal Dependencies, the root is the predicate.
    roles[heads[copulas]], roles[copulas] = 0, MAIN_VERB
    roles[below_root & (kinds == 3)] = SUBJECT
    return roles[words.positions]


def best_roles(outputs: Bytes, sentence_bounds: Ints) -> Array:
    """Give each role to at most one word of each sentence."""
    roles = np.zeros(len(outputs), dtype=np.int64)
    weights = np.exp(as_scores(np.ascontiguousarray(outputs.T)))
    for role in (SUBJECT, MAIN_VERB):
        chance = weights[role] / weights.sum(axis=0)
        likely = np.add.reduceat(chance, sentence_bounds[:-1]) > _LEAST_MASS
        roles[argmax_within(chance, sentence_bounds)[likely]] = role
    return roles


def main_clauses(roles: Array, sentence_numbers: Ints) -> MainClauses:
    """Find the first word with each role in each sentence."""
    found = np.full((2, sentence_numbers.max(initial=-1) + 1), -1)
    for row, role in enumerate((MAIN_VERB, SUBJECT)):
        holders = (roles == role).nonzero()[0][::-1]
        found[row, sentence_numbers[holders]] = holders
    return MainClauses(*found)


def store_main_clauses(words: Words, found: MainClauses) -> None:
    """Write `doc.spans["main_verbs"]`."""
    roles = np.zeros(len(words) + 1, dtype=np.int8)  # The last item takes the missing ones.
    roles[found.subjects], roles[found.verbs] = SUBJECT, MAIN_VERB
    holders = roles[:-1].nonzero()[0]
    labels = [ROLES[role] for role in roles[holders].tolist()]
    store_ranges(words, MAIN_VERBS, holders, holders + 1, labels)
