"""Have the teacher label plain text, and fill in what each gold corpus lacks."""

from pathlib import Path

import typer

from spacy_colloc.training.passages import load_passages, save_passages
from spacy_colloc.training.plain_text import PLAIN_TEXT
from spacy_colloc.training.syntax_teacher import fill_in
from spacy_colloc.training.teacher import Teacher


def main(teacher_folder: Path, corpus: Path, output: Path) -> None:
    teacher = Teacher(teacher_folder)
    for name in ("conll", "conll-tokens", "gum", "ewt", *PLAIN_TEXT):
        passages = load_passages(corpus / f"{name}.passages")
        fill_in(teacher, passages, f"Labelling {name}")
        save_passages(output / f"{name}.passages", passages)


if __name__ == "__main__":
    typer.run(main)
