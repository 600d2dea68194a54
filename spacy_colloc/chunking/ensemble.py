"""An ensemble of any chunkers, which is a chunker like any other."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from spacy.tokens import Doc

from ..encoder.words import Words
from ..weights.format import State
from .brackets import Brackets, Phrases
from .combination import Combiner, check_method
from .model import ChunkModel, NotTrainedError, stored_phrases
from .tagged import BUNDLED_TAGS, Tagged, TagReader


class Ensemble(ChunkModel):
    """Trains its members on the first Docs, and learns to combine them on the rest."""

    def __init__(
        self,
        members: Mapping[str, ChunkModel],
        *,
        method: str,
        best_n: int | None,
        tuning_share: float,
        tags: str,
    ) -> None:
        if not members or not 0 < tuning_share < 1 or not 0 < (best_n or 1) <= len(members):
            raise ValueError(
                "An ensemble needs members, a tuning_share between 0 and 1, and a best_n that is "
                f"null or at most their number. Got {list(members)}, {tuning_share} and {best_n}."
            )
        for name, member in members.items():
            if member.learns_by_steps:
                raise ValueError(
                    f"The member {name!r} is a new network, which an ensemble cannot train. Train "
                    "it alone, and name its pipeline here with spacy_colloc.SavedNetworkChunker.v1."
                )
        self.members, self._method, self._best_n = dict(members), check_method(method), best_n
        self._tuning_share = tuning_share
        self._reader = TagReader(tags if self._method.endswith("-pos") else None)
        self.needs_english = self._reader.tags == BUNDLED_TAGS or any(
            m.needs_english for m in members.values()
        )
        self.is_pretrained = any(member.is_pretrained for member in members.values())
        self._tuning: State = {}
        self._combiner: Combiner | None = None

    def fit(self, docs: Sequence[Doc], *, vocabulary: Path | None = None) -> None:
        if len(docs) < 2:
            raise ValueError("An ensemble needs two Docs or more, to hold some out. Split yours.")
        cut = int(np.clip(round(len(docs) * (1 - self._tuning_share)), 1, len(docs) - 1))
        for member in self.members.values():
            member.fit(docs[:cut])
        words = Words(docs[cut:])
        text = self._reader.read(words)
        outputs = np.array([member.brackets(words) for member in self.members.values()])
        self._tune(
            {
                "outputs": outputs,
                "tags": text.tags,
                "first": text.first,
                "gold": stored_phrases(words),
            }
        )

    def _tune(self, tuning: State) -> None:
        """The members' outputs are small and quick to learn from, so they are what is saved."""
        text = Tagged(tuning["tags"], tuning["tags"], tuning["first"])
        outputs = [Brackets(*own) for own in tuning["outputs"]]
        self._combiner = Combiner(
            self._method, self._best_n, outputs, text, Phrases(*tuning["gold"])
        )
        self._tuning = tuning

    def brackets(self, words: Words) -> Brackets:
        if self._combiner is None:
            raise NotTrainedError("ensemble")
        unused = Brackets(words.doc_starts, words.doc_starts)
        if not len(words):
            return unused
        outputs = [
            member.brackets(words) if number in self._combiner.members else unused
            for number, member in enumerate(self.members.values())
        ]
        return self._combiner(outputs, self._reader.read(words))

    def to_state(self) -> State:
        members = {name: member.to_state() for name, member in self.members.items()}
        return {"members": members, "tuning": self._tuning, "reader": self._reader.to_state()}

    def load_state(self, state: State) -> None:
        # A saved config lists the members by name, whatever order they were trained in.
        self.members = {name: self.members[name] for name in state["members"]}
        for name, member in self.members.items():
            member.load_state(state["members"][name])
        self._reader = TagReader.from_state(state["reader"])
        self._tune(state["tuning"])
