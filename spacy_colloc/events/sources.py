"""The networks that find who said or thought what: first the cues, then what belongs to each."""

from functools import partial
from typing import NamedTuple

import numpy as np
from thinc.api import Optimizer

from ..arrays import Array, Bools, Ints, following, latest, previous, running_count, upcoming
from ..encoder.heads import Heads, one_hot
from ..encoder.network import Network
from ..encoder.upper import Evidence, Shape
from ..syntax.tags import FINITE_VERBS
from ..weights.format import State
from .clues import Clues

KINDS = ("speech", "private_state")
# A source or content word names the side on which its cue lies. A quotation that stands alone
# in its paragraph has none.
PARTS = ("", "source<", "source>", "content<", "content>", "content")
SOURCE_OF_EARLIER, SOURCE_OF_LATER, CONTENT_OF_EARLIER, CONTENT_OF_LATER, LONE_CONTENT = range(1, 6)

_CUE_HEADS = Heads({"cue": ("no", "yes"), "kind": KINDS})
_PART_HEADS = Heads({"part": PARTS})
_CUE_SHAPE = Shape(
    width=96,
    layers=[
        "",
        "-1 +1",
        "-2 +2 main_verb",
        "verb_before verb_after mark_before mark_after",
        "-1 +1",
    ],
    words=12000,
    embedding_width=48,
)
_PART_SHAPE = Shape(
    width=80,
    layers=[
        "",
        "-1 +1 cue_before cue_after",
        "-2 +2 mark_before mark_after",
        "-4 +4 verb_before verb_after",
        "-8 +8 cue_before cue_after",
        "-3 +3 mark_before mark_after",
        "-1 +1",
    ],
    words=3000,
    embedding_width=16,
)
# A cue that is missed loses its source and content too, so the odds needed are under even.
_CUE_MARGIN = -3  # In steps of the 8-bit scores.
_DISTANCES = (1, 3, 8, 20)


class Marking(NamedTuple):
    """For each word: whether it is in a cue, its place in `PARTS`, and its place in `KINDS`.

    In gold data, -1 means unknown.
    """

    cues: Array
    parts: Array
    kinds: Array


class SourceModel:
    """Two networks over the frozen encoder."""

    def __init__(self, cue_network: Network, part_network: Network) -> None:
        self._cue_network, self._part_network = cue_network, part_network

    @classmethod
    def create(cls, clues: Clues) -> "SourceModel":
        """Start new networks."""
        encoder, evidence = clues.analysis.analyzer.encoder, _cue_evidence(clues)
        with_cues = _part_evidence(clues, evidence, np.zeros(len(evidence.first), dtype=bool))
        return cls(
            evidence.create_network(encoder, _CUE_HEADS, _CUE_SHAPE),
            with_cues.create_network(encoder, _PART_HEADS, _PART_SHAPE),
        )

    @classmethod
    def from_state(cls, state: State) -> "SourceModel":
        """Rebuild what `to_state` described."""
        return cls(Network(state["cues"]), Network(state["parts"]))

    def to_state(self) -> State:
        """Describe both networks."""
        return {"cues": self._cue_network.to_state(), "parts": self._part_network.to_state()}

    def predict(self, clues: Clues, forced_kinds: Ints | None = None) -> tuple[Marking, Array]:
        """Mark a batch, and say how surely each word is a cue.

        Words with a kind in `forced_kinds` (else -1) are cues, unless they are quoted.
        """
        evidence = _cue_evidence(clues)
        no, yes, speech, private = evidence.outputs(self._cue_network).T.astype(np.int16)
        strengths, kinds = yes - no, (private > speech).astype(np.int64)
        if forced_kinds is not None:
            forced = (forced_kinds >= 0) & ~clues.quotations.spread(clues.quotations.are_speech)
            strengths[forced], kinds[forced] = 256, forced_kinds[forced]
        cues = strengths > _CUE_MARGIN
        parts = np.zeros(len(cues), dtype=np.int64)
        if np.count_nonzero(cues) or len(clues.quotations.starts):  # Or no part has an owner.
            outputs = _part_evidence(clues, evidence, cues).outputs(self._part_network)
            parts = outputs.argmax(axis=1) * ~cues
        return Marking(cues, parts, kinds), strengths

    def update(self, clues: Clues, gold: Marking, drop: float) -> float:
        """Add up the gradient of a batch, and return its loss."""
        evidence = _cue_evidence(clues)
        targets = {"cue": one_hot(gold.cues, 2), "kind": one_hot(gold.kinds, len(KINDS))}
        loss = evidence.update(self._cue_network, partial(_CUE_HEADS.loss, targets=targets), drop)
        if (gold.parts < 0).all():
            return loss
        get_loss = partial(_PART_HEADS.loss, targets={"part": one_hot(gold.parts, len(PARTS))})
        with_cues = _part_evidence(clues, evidence, gold.cues == 1)
        return loss + with_cues.update(self._part_network, get_loss, drop)

    def finish_update(self, optimizer: Optimizer) -> None:
        """Apply the gradients."""
        self._cue_network.finish_update(optimizer)
        self._part_network.finish_update(optimizer)


def _cue_evidence(clues: Clues) -> Evidence:
    analysis = clues.analysis
    flags = np.concatenate([clues.clause_flags, clues.quotation_flags, [analysis.sentence_starts]])
    return Evidence(analysis.encoded, flags, analysis.sentence_starts, clues.links)


def _part_evidence(clues: Clues, evidence: Evidence, cues: Bools) -> Evidence:
    """Add where the nearest cues lie, and widen the view from the sentence to the paragraph."""
    analysis, places = clues.analysis, np.arange(len(cues))
    first = analysis.words.paragraph_starts
    links = {"cue_before": latest(cues), "cue_after": upcoming(cues)}
    counted = [
        first,
        analysis.sentence_starts,
        analysis.tagged(","),
        analysis.tagged(*FINITE_VERBS),
    ]
    counts = np.array([*map(running_count, counted), places], dtype=np.int32)
    flags = [evidence.flags, np.array([cues, previous(cues, first), following(cues, first)])]
    for link in links.values():
        paragraphs, sentences, commas, verbs, distances = np.abs(
            counts.take(link, axis=1, mode="clip") - counts
        )
        is_found = (paragraphs == 0) & (link >= 0) & (link < len(cues))
        nearness = [sentences == 0, sentences <= 1, commas == 0, commas == 1, verbs == 0]
        nearness += [distances <= distance for distance in _DISTANCES]
        flags.append(is_found & np.array([is_found, *nearness]))
    return Evidence(evidence.encoded, np.concatenate(flags), first, {**evidence.links, **links})
