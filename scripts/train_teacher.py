"""Fine-tune the teacher of chunks, tags, sentence starts and main verbs."""

from pathlib import Path

import typer

from spacy_colloc.training.syntax_teacher import train_teacher


def main(corpus: Path, output: Path, pretrained: str, layers: int = 8) -> None:
    train_teacher(corpus, pretrained, layers).save(output)


if __name__ == "__main__":
    typer.run(main)
