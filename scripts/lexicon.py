"""Learn the lemmas, and choose the encoder's words, tags and first embeddings."""

from collections import Counter
from pathlib import Path

import numpy as np
import typer

from spacy_colloc.encoder.shared import choose_features
from spacy_colloc.encoder.spelling import spelling_features
from spacy_colloc.syntax.lemmas import Lemmatizer
from spacy_colloc.training.passages import load_passages
from spacy_colloc.weights.bundle import write_model

LEAST_TAG_SHARE = 1e-5
EMBEDDING_WIDTH = 192


def main(labelled: Path, weights: Path, teacher: Path = Path("none")) -> None:
    counts: Counter[tuple[str, str, str]] = Counter()
    for path in sorted(labelled.glob("*.passages")):
        for passage in load_passages(path):
            counts.update(zip(passage["word"], passage["tag"], passage["lemma"], strict=True))
    words: Counter[str] = Counter()
    tags: Counter[str] = Counter()
    lemmatized: Counter[tuple[str, str, str]] = Counter()
    for (word, tag, lemma), count in counts.items():
        words[word] += count
        tags[tag] += count
        lemmatized[word, tag.partition("|")[0], lemma] += count

    repeated = ((word, tag) for (word, tag, _), count in lemmatized.items() if count > 1)
    write_model("lemmas", Lemmatizer.learn(lemmatized, repeated).state, weights)

    common_tags = [tag for tag, n in tags.items() if tag and n > LEAST_TAG_SHARE * tags.total()]
    vocabulary = (
        with_embeddings(words, teacher)
        if teacher.name != "none"
        else {"features": choose_features(words)}
    )
    write_model("vocabulary", {"vectors": None, "tags": sorted(common_tags)} | vocabulary, weights)
    print(f"{len(vocabulary['features']):,} features, {len(common_tags)} tags")


def with_embeddings(words: Counter[str], teacher_folder: Path) -> dict:
    """Add the words that the teacher knows whole, and start each word from the teacher's vector."""
    from spacy_colloc.training.teacher import Teacher

    teacher = Teacher(teacher_folder)
    features = choose_features(words + Counter(dict.fromkeys(teacher.whole_words(), 2)))
    spellings = {spelling_features(word)[0]: word for word, _ in reversed(words.most_common())}
    vectors = teacher.word_vectors([spellings.get(f, f[1:]) for f in features if f[0] == "="])
    vectors -= vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(vectors.T @ vectors)
    # Half whitened: the leading directions count for more, but do not drown the rest.
    principal = (vectors @ (directions / variances**0.25))[:, ::-1][:, :EMBEDDING_WIDTH]
    return {"features": features, "vectors": (0.6 * principal / principal.std()).astype(np.float16)}


if __name__ == "__main__":
    typer.run(main)
