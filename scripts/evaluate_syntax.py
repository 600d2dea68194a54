"""Score chunks, tags, lemmas, sentence starts and main verbs, beside en_core_web_sm."""

from collections import defaultdict
from pathlib import Path

import spacy
import srsly
import typer
from reporting import publish, table
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from spacy_colloc.chunking.brackets import (
    ENCODINGS,
    PREDICTORS,
    decode,
    f_score,
    shortest_pairs,
    vote,
)
from spacy_colloc.chunking.model import stored_phrases
from spacy_colloc.chunking.network import NetworkChunker, predicted_tags
from spacy_colloc.encoder.words import Words
from spacy_colloc.syntax.clauses import MAIN_VERB, given_roles
from spacy_colloc.training import treebanks
from spacy_colloc.training.passages import Passage, concatenate, offsets_of, text_of
from spacy_colloc.training.pipelines import pipeline_from
from spacy_colloc.training.scorers import score_chunks
from spacy_colloc.training.syntax_corpus import scored_examples

PEER = "en_core_web_sm"


def conll_scores(nlp: Language, archives: Path) -> dict[str, float]:
    """Score a pipeline on words alone, and each encoding before the vote if it has a network."""
    sentences = treebanks.conll2000(archives, "test")
    for sentence in sentences:
        sentence["tag"] = ""
    examples = list(scored_examples(nlp, sentences))
    scores, model = {}, getattr(nlp.pipeline[-1][1], "model", None)
    if isinstance(model, NetworkChunker):
        words = Words([example.reference for example in examples])
        tags, first = predicted_tags(model.encoders, words), words.paragraph_starts
        brackets = {
            name: decode(name, dict(zip(PREDICTORS, tags)), first) for name in ENCODINGS
        } | {"Vote": vote(tags, first)}
        gold = stored_phrases(words)
        scores = {
            name: 100 * f_score(shortest_pairs(own, first), gold) for name, own in brackets.items()
        }
    overall = score_chunks(Example(nlp(each.predicted), each.reference) for each in examples)
    return scores | {name.upper(): 100 * overall[f"basenp_{name}"] for name in "prf"}


def raw_chunk_scores(nlp: Language, path: Path) -> dict[str, float]:
    scores: dict[str, PRFScore] = defaultdict(PRFScore)
    for article in srsly.read_jsonl(path):
        found = {(chunk.start_char, chunk.end_char) for chunk in nlp(article["text"]).noun_chunks}
        scores[article["corpus"]].score_set(found, set(map(tuple, article["chunks"])))
    return {corpus: 100 * score.fscore for corpus, score in scores.items()}


def word_scores(nlp: Language, paragraphs: list[Passage]) -> dict[str, float]:
    """Score from raw text, by character offsets: a word that is tokenized otherwise is wrong."""
    scores: dict[str, PRFScore] = defaultdict(PRFScore)
    for gold, doc in zip(paragraphs, nlp.pipe(text_of(each).rstrip() for each in paragraphs)):
        wanted = [
            (
                tuple(edges),
                *word["tag"].rpartition("|")[::2],
                word["lemma"].lower(),
                word["start"] == 1,
                word["role"],
            )
            for edges, word in zip(offsets_of(gold).tolist(), gold)
        ]
        for name, own in described(predicted_words(doc)).items():
            scores[name].score_set(own, described(wanted)[name])
    return {name: 100 * score.fscore for name, score in scores.items()}


def predicted_words(doc: Doc) -> list[tuple]:
    tokens = [token for token in doc if not token.is_space]
    return [
        ((t.idx, t.idx + len(t)), t.tag_, t.pos_, t.lemma_.lower(), t.is_sent_start, role)
        for t, role in zip(tokens, given_roles(Words([doc])), strict=True)
    ]


def described(words: list[tuple]) -> dict[str, set]:
    columns = {"Penn tags": 1, "Universal tags": 2, "Lemmas": 3}
    return {name: {(word[0], word[place]) for word in words} for name, place in columns.items()} | {
        "Sentence starts": {word[0][0] for word in words[1:] if word[4]},
        "Main verbs": {word[0][0] for word in words if word[5] == MAIN_VERB},
    }


def main(archives: Path, weights: Path, metrics: Path, raw_chunks: str = "") -> None:
    systems = {"spacy_colloc": pipeline_from(weights, "basenp_chunker", "main_verb_finder")}
    if spacy.util.is_package(PEER):
        systems[PEER] = spacy.load(PEER, exclude=["ner"])
    conll = conll_scores(pipeline_from(weights, "basenp_chunker", possessives="split"), archives)
    figures: dict = {"section20": conll}
    sections = [
        "# Scores of the chunker",
        "Written by `spacy project run evaluate`.",
        "## CoNLL-2000 section 20",
        'NP F from the words alone, one Doc for each sentence, with `possessives="split"`. The '
        "first "
        "six columns are the network's own brackets. P, R and F are the component's, which also "
        "mends chunks that hold half a pair of marks.",
        table([*conll], [[*conll.values()]]),
    ]
    if raw_chunks:
        raw = figures["raw"] = {
            n: raw_chunk_scores(nlp, Path(raw_chunks)) for n, nlp in systems.items()
        }
        sections += [
            "## Untouched text",
            "NP F by character offsets, with possessives whole, on WSJ articles 115-164 and GUM "
            "dev. The gold chunks are derived by rule from phrase trees, and GUM's trees come "
            f"from a parser. {PEER} follows another convention, which costs it some of the gap.",
            table(["", *raw["spacy_colloc"]], [[name, *own.values()] for name, own in raw.items()]),
        ]
    for corpus, read in [("GUM", treebanks.gum), ("EWT", treebanks.ewt)]:
        paragraphs = list(map(concatenate, read(archives, "dev")))
        figures[corpus] = {name: word_scores(nlp, paragraphs) for name, nlp in systems.items()}
    rows = [
        [f"{c}: {name}", *own.values()] for c in ("GUM", "EWT") for name, own in figures[c].items()
    ]
    sections += [
        "## Tags, lemmas, sentences and main verbs",
        "F from the raw text of each paragraph of GUM dev and EWT dev. A paragraph's first "
        "sentence start is not counted, and lemmas are compared in lower case. We train on these "
        f"corpora's training parts and {PEER} does not, so their conventions favour us.",
        table(["", *figures["GUM"]["spacy_colloc"]], rows),
    ]
    publish(metrics, "syntax", sections, figures)


if __name__ == "__main__":
    typer.run(main)
