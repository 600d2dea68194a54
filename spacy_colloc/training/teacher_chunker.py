"""The teacher itself as the chunker's model, for accuracy above all. Needs the `train` extra."""

import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from spacy.tokens import Doc

from ..arrays import bounds_of
from ..chunking.brackets import Brackets, tag_probabilities, vote
from ..chunking.model import ChunkModel
from ..encoder.words import Words
from ..weights.format import State
from .passages import new_passage

if TYPE_CHECKING:
    from .teacher import Teacher

_WINDOW, _HALO = 100, 20  # Words to keep, and words of context on each side.


class TeacherChunker(ChunkModel):
    """Reads the teacher from its folder on first use. A saved pipeline holds its own copy."""

    needs_english = is_pretrained = True

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._teacher: Teacher | None = None

    @property
    def teacher(self) -> "Teacher":
        """The transformer."""
        from .teacher import Teacher

        if self._teacher is None:
            if not self._folder.is_dir():
                raise ValueError(
                    f"There is no teacher in {self._folder}. Run `spacy project run teacher`, "
                    "and set `path` to the folder that it writes."
                )
            self._teacher = Teacher(self._folder)
        return self._teacher

    def brackets(self, words: Words) -> Brackets:
        from .syntax_teacher import memberships_of

        gaps = words.gaps()
        text = new_passage(words.texts(), gaps)
        windows = [
            (
                max(start - _HALO, low),
                start,
                min(start + _WINDOW, high),
                min(start + _WINDOW + _HALO, high),
            )
            for low, high in pairwise(bounds_of(words.paragraph_starts).tolist())
            for start in range(low, high, _WINDOW)
        ]
        scores = self.teacher.predict([text[low:high] for low, _, _, high in windows])
        membership = np.zeros((len(words), 3), dtype=np.float32)
        for (low, start, end, _), own in zip(windows, scores, strict=True):
            membership[start:end] = memberships_of(self.teacher, own)[start - low : end - low]
        chances = tag_probabilities(membership, words.paragraph_starts)
        return vote([own.argmax(axis=1) for own in chances.values()], words.paragraph_starts)

    def fit(self, docs: Sequence[Doc], *, vocabulary: Path | None = None) -> None:
        """Keep the weights."""

    def to_state(self) -> State:
        with tempfile.TemporaryDirectory() as folder:
            self.teacher.save(Path(folder))
            return {
                "files": {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}
            }

    def load_state(self, state: State) -> None:
        from .teacher import Teacher

        with tempfile.TemporaryDirectory() as folder:
            for name, data in state["files"].items():
                Path(folder, Path(name).name).write_bytes(data)
            self._teacher = Teacher(folder)


def create_teacher_chunker(path: str) -> ChunkModel:
    """The fine-tuned teacher in a folder (`spacy_colloc.TeacherChunker.v1`)."""
    return TeacherChunker(Path(path))
