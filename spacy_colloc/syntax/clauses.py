"""The main verb of each sentence, and the head of its subject."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from spacy import attrs
from spacy.strings import get_string_id
from spacy.symbols import AUX, VERB
from spacy.tokens import Doc

from ..arrays import Array, Bytes, Ints, Lookup, argmax_within, lengths_of
from ..encoder.heads import Heads
from ..encoder.network import as_scores
from ..encoder.stored import MAIN_VERBS, columns_of, store_ranges, stored_in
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
    groups = stored_in(words, MAIN_VERBS)
    missing = [group is None for group in groups]
    roles = np.negative(missing, dtype=np.int64).repeat(lengths_of(words.doc_bounds))
    if any(missing) and np.count_nonzero(words.tokens[attrs.DEP]):
        roles = np.where(roles < 0, _parsed_roles(words), roles)
    if not all(missing):
        columns = [((), (), ()) if group is None else columns_of(group) for group in groups]
        starts, _, labels = zip(*columns)
        tokens = words.token_bounds[:-1].repeat(list(map(len, starts)))
        tokens += np.fromiter(chain.from_iterable(starts), np.int64)
        is_verb = np.fromiter(chain.from_iterable(labels), np.uint64) == _VERB_LABEL
        roles[words.positions.searchsorted(tokens)] = np.where(is_verb, MAIN_VERB, SUBJECT)
    return roles


def role_attributes(doc: Doc) -> list[int]:
    """List what `given_roles` will read of Docs like this one."""
    return [attrs.IDX] if MAIN_VERBS in doc.spans else [attrs.DEP, attrs.HEAD, attrs.POS]


def _parsed_roles(words: Words) -> Array:
    relations, pos = words.tokens[attrs.DEP], words.tokens[attrs.POS]
    kinds = _relation_numbers(relations)
    heads = np.arange(len(kinds)) + words.tokens[attrs.HEAD].view(np.int64)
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
    chances = weights / np.add.reduce(weights)
    likely = np.add.reduceat(chances, sentence_bounds[:-1], axis=1) > _LEAST_MASS
    for role in (SUBJECT, MAIN_VERB):
        roles[argmax_within(chances[role], sentence_bounds)[likely[role]]] = role
    return roles


def main_clauses(roles: Array, sentence_numbers: Ints) -> MainClauses:
    """Find the first word with each role in each sentence."""
    found = np.full((2, sentence_numbers.item(-1) + 1 if len(roles) else 0), -1)
    for row, role in enumerate((MAIN_VERB, SUBJECT)):
        holders = (roles == role).nonzero()[0][::-1]
        found[row, sentence_numbers[holders]] = holders
    return MainClauses(*found)


def store_main_clauses(words: Words, found: MainClauses) -> None:
    """Write `doc.spans["main_verbs"]`."""
    roles = np.zeros(len(words) + 1, dtype=np.int64)  # The last item takes the missing ones.
    roles[found.subjects], roles[found.verbs] = SUBJECT, MAIN_VERB
    holders = roles[:-1].nonzero()[0]
    store_ranges(words, MAIN_VERBS, holders, holders + 1, ROLES, roles[holders])
