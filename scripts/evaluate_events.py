"""Score event classes, attributions and speakers."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import srsly
import typer
from reporting import publish, table
from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example

from spacy_colloc.events.profile import EVENT_LABELS
from spacy_colloc.training import scorers
from spacy_colloc.training.archives import gum_splits, read_archive
from spacy_colloc.training.article_corpus import scored_example
from spacy_colloc.training.articles import gum_text
from spacy_colloc.training.pipelines import pipeline_from
from spacy_colloc.training.treebanks import read_conllu

CALIBRATION_BINS = 10


def annotated(nlp: Language, path: Path) -> list[tuple[str, Example]]:
    pairs = [
        (article["corpus"], scored_example(article, nlp)) for article in srsly.read_jsonl(path)
    ]
    for _, example in pairs:
        example.predicted = nlp(example.predicted)
    return pairs


def class_sections(pairs: list[tuple[str, Example]], figures: dict) -> Iterator[str]:
    corpora = {name: [e for corpus, e in pairs if corpus == name] for name in sorted(dict(pairs))}
    corpora["all"] = examples = [example for _, example in pairs]
    scores = figures["classes"] = {name: scorers.score_events(own) for name, own in corpora.items()}
    confusions = Counter(pair for e in examples for pair in scorers.class_pairs(e.x, e.y))
    yield "## Event classes"
    yield (
        "On the dev documents, from raw text: each labelled sentence takes the class of the "
        "predicted sentence that overlaps it most. The labels are model-labelled. The dev "
        "documents also served to choose settings and the temperature."
    )
    yield table(
        ["Corpus", "Accuracy", "Macro F"],
        [[n, 100 * s["event_acc"], 100 * s["event_macro_f"]] for n, s in scores.items()],
    )
    per_class = scores["all"]["event_per_type"]
    rows = [
        [
            gold,
            *(100.0 * per_class[gold][key] for key in "prf"),
            *(confusions[gold, guess] for guess in EVENT_LABELS),
        ]
        for gold in EVENT_LABELS
        if gold in per_class
    ]
    yield "Each row is a labelled class. The last six columns count what was predicted for it."
    yield table(["Class", "P", "R", "F", *EVENT_LABELS], rows)

    sureness, right, cues = [], [], []
    for example in examples:
        gold_cues = {cue.start_char for cue in example.y.spans["event_cue"]}
        for gold in example.y.spans["event_class"]:
            own = example.x[gold.start : gold.end]
            sureness.append(max(own._.event_scores.values()))
            right.append(own._.event_class == gold.label_)
            if right[-1] and any(gold.start_char <= cue < gold.end_char for cue in gold_cues):
                cues.append(own._.event_cue is not None and own._.event_cue.idx in gold_cues)
    bins = (np.array(sureness) * CALIBRATION_BINS).astype(int).clip(max=CALIBRATION_BINS - 1)
    error = np.abs(np.bincount(bins, np.subtract(sureness, right))).sum() / len(right)
    figures |= {"calibration_error": error, "cue_accuracy": sum(cues) / max(len(cues), 1)}
    yield (
        f"The expected calibration error, over {CALIBRATION_BINS} bins, is {error:.1%}. Where the "
        "class is right and a cue is labelled, `event_cue` is that word "
        f"{figures['cue_accuracy']:.1%} of the time."
    )


def attribution_sections(examples: list[Example], figures: dict) -> Iterator[str]:
    scores = figures["attributions"] = scorers.score_attributions(examples)
    names = {
        "source": "Sources",
        "cue": "Cues",
        "content": "Content",
        "attribution": "Whole records",
    }
    yield "## Attributions"
    yield (
        "On PolNeAR dev, which people annotated. Sources, cues and content are scored by "
        "characters. A record is right if its content has half of the union in common with a "
        "gold one's, and their sources overlap or both have none."
    )
    yield table(
        ["", "P", "R", "F"],
        [[title, *(100 * scores[f"{n}_{k}"] for k in "prf")] for n, title in names.items()],
    )

    counts: Counter[tuple[str, bool]] = Counter()
    for example in examples:
        marked = set().union(
            *(r["cue"] | r["content"] for r in scorers.attribution_parts(example.y))
        )
        for span in example.x.spans["event_class"]:
            group = "speech" if span.label_.endswith("speech") else span.label_
            counts[group, not marked.isdisjoint(range(span.start_char, span.end_char))] += 1
    total = sum(count for (_, is_marked), count in counts.items() if is_marked)
    rows = [
        [
            group,
            size,
            100 * counts[group, True] / max(size, 1),
            100 * counts[group, True] / max(total, 1),
        ]
        for group in ("speech", "private_state", "borderline", "other")
        for size in [counts[group, True] + counts[group, False]]
    ]
    figures["against_polnear"] = rows
    yield "## Our classes against people's labels"
    yield (
        "The sentences of PolNeAR dev by our class, and whether they hold a cue or content that "
        "its annotators marked. PolNeAR also marks attributions outside the main clause, which "
        "are `other` here."
    )
    yield table(
        ["Our class", "Sentences", "% of these that are marked", "% of all marked sentences"], rows
    )


def mentions(conllu: bytes, text: str) -> list[tuple[int, int, str]]:
    """Read GUM's coreference as (start, end, entity), in characters."""
    found, waiting, end = [], [], 0
    for sentence in read_conllu(conllu):
        for row in sentence.rows:
            start = max(text.find(row[1], end, end + 50), end)
            end = start + len(row[1]) * text.startswith(row[1], start)
            brackets = "".join(re.findall(r"Entity=([^|]*)", row[9]))
            for opened, is_whole, closed in re.findall(r"\((\d+)[^()]*(\)?)|(\d+)\)", brackets):
                waiting += [(start, opened)] * bool(opened)
                if is_whole or closed:
                    place = max(
                        n for n, each in enumerate(waiting) if each[1] == (opened or closed)
                    )
                    found.append((waiting.pop(place)[0], end, opened or closed))
    return found


def outcome(source: Span, speaker: Span | None, gold: list[tuple[int, int, str]]) -> str:
    """Say whether a link is right, wrong or missed. It is "" where there is nothing to link."""
    low, high = source.start_char, source.start_char + len(source.text.rstrip(","))
    own = {
        e for start, end, e in gold if low <= start < end <= high and (start == low or end == high)
    }
    mentioned = [(start, end) for start, end, entity in gold if entity in own]
    if speaker is None:
        ends = {end for _, end in mentioned}
        names = (token for token in source.doc[: source.start] if token.tag_ == "NNP")
        is_linkable = source.text.lower() in ("he", "she") or source[0].tag_ != "PRP"
        return "missed" * (is_linkable and any(name.idx + len(name) in ends for name in names))
    if not own or speaker.end > source.start:
        return ""
    is_right = any(
        start <= speaker.start_char < speaker.end_char <= end for start, end in mentioned
    )
    return "right" if is_right else "wrong"


def speaker_sections(nlp: Language, archives: Path, figures: dict) -> Iterator[str]:
    members, rows = read_archive(archives, "gum"), []
    for part in ("dev", "train"):
        counts: Counter[tuple[str, str]] = Counter()
        for name in gum_splits(members)[part]:
            text = gum_text(members[f"dep/{name}.conllu"])
            doc, gold = nlp(text), mentions(members[f"dep/{name}.conllu"], text)
            for source, _, _, _, speaker in doc._.attributions:
                if source is not None:
                    is_pronoun = source.text.lower() in ("he", "she")
                    kind = "he, she" if is_pronoun else "names and descriptions"
                    counts[kind, outcome(source, speaker, gold)] += 1
        for kind in ("he, she", "names and descriptions"):
            right, wrong, missed = (counts[kind, each] for each in ("right", "wrong", "missed"))
            rows.append([part, kind, right, wrong, missed, 100 * right / max(right + wrong, 1)])
    figures["speakers"] = rows
    yield "## Speakers"
    yield (
        "Links from our sources to an earlier name, against GUM's coreference. No model is "
        "trained on that coreference. A link is missed if `speaker` is None and the entity was "
        "named before."
    )
    yield table(["GUM part", "Source", "Right", "Wrong", "Missed", "Precision"], rows)


def main(archives: Path, articles: Path, weights: Path, metrics: Path) -> None:
    nlp, figures = pipeline_from(weights, "event_categorizer", "source_attributor"), {}
    polnear = [example for _, example in annotated(nlp, articles / "polnear-dev.jsonl")]
    sections = [
        "# Scores of the categorizer and the attributor",
        "Written by `spacy project run evaluate`.",
        *class_sections(annotated(nlp, articles / "events-dev.jsonl"), figures),
        *attribution_sections(polnear, figures),
        *speaker_sections(nlp, archives, figures),
    ]
    publish(metrics, "events", sections, figures)


if __name__ == "__main__":
    typer.run(main)
