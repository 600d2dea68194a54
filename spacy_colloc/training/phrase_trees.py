"""Base noun phrases from Penn-style phrase trees, in the convention of CoNLL-2000."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

_NOUN_PHRASES = {"NP", "WHNP"}
_MODIFIERS = {"NML", "QP", "NX", "NAC"}  # Part of the noun phrase whatever they hold.
_CLAUSES_AND_PHRASES = _NOUN_PHRASES | {"PP", "VP", "S", "SBAR", "SINV", "SQ", "PRN", "RRC"}
_NOMINAL = {"NN", "NNS", "NNP", "NNPS", "PRP", "CD"}
_EDGE_MARKS = {",", ".", ":", "``", "''", "CC", "-LRB-", "-RRB-", "HYPH", "NFP", "SYM"}


@dataclass
class Tree:
    """A node over the words from `start` up to `end`. A leaf's label is its tag."""

    label: str
    start: int
    end: int = 0
    children: list["Tree"] = field(default_factory=list)

    def leaves(self) -> list["Tree"]:
        """List the words under this node."""
        return [leaf for child in self.children for leaf in child.leaves()] or [self]


def parse_trees(text: str) -> Iterator[Tree]:
    """Read bracketed trees, dropping function tags."""
    stack: list[Tree] = []
    position = 0
    for label, word in re.findall(r"\(([^\s()]+)(?: ([^\s()]+))?|\)", text):
        if label:
            position = position if stack else 0
            stack.append(Tree(label if word else label.partition("-")[0], position))
            position += bool(word)
            continue
        node = stack.pop()
        node.end = position
        if stack:
            stack[-1].children.append(node)
        else:
            yield node


def base_noun_phrases(tree: Tree) -> list[tuple[int, int]]:
    """List the phrases that hold no other. A possessive marker opens a phrase of its own."""
    if tree.label not in _NOUN_PHRASES:
        return [phrase for child in tree.children for phrase in base_noun_phrases(child)]
    phrases: list[tuple[int, int]] = []
    for flat, group in groupby(tree.children, _is_flat):
        run = list(group)
        words = [leaf for node in run for leaf in node.leaves()]
        if flat and (len(run) == len(tree.children) or any(w.label in _NOMINAL for w in words)):
            kept = [word for word in words if word.label not in _EDGE_MARKS]
            if kept:
                markers = [word.start for word in kept[1:] if word.label == "POS"]
                phrases += pairwise([kept[0].start, *markers, kept[-1].end])
        else:
            phrases += [phrase for node in run for phrase in base_noun_phrases(node)]
    return phrases


def _is_flat(node: Tree) -> bool:
    """Tell whether a child of a noun phrase belongs to the same base phrase."""
    if node.label in _MODIFIERS:
        return True
    is_possessor = node.label == "NP" and node.children[-1].label == "POS"
    if node.label in _CLAUSES_AND_PHRASES and not is_possessor:
        return False
    return all(map(_is_flat, node.children))
