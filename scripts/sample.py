"""The smoke workflow: pack the sample as tiny archives, and stand in for the teachers."""

import hashlib
import re
import shutil
import zipfile
from pathlib import Path
from typing import NamedTuple

import srsly
import typer

from spacy_colloc.training.archives import archive_digest
from spacy_colloc.training.plain_text import PLAIN_TEXT

UNIVERSAL = {"NNP": "PROPN", "NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "DT": "DET", "IN": "ADP"}
UNIVERSAL |= {"PRP": "PRON", "CD": "NUM", "TO": "PART", "POS": "PART", "": "PUNCT"}
app = typer.Typer()


class Sentence(NamedTuple):
    label: str
    text: str
    attribution: list[str]
    conll: str
    conllu: str
    tree: str


def parse(line: str) -> Sentence:
    label, marked, *attribution = line.split(" | ")
    words = [(*item.split("/"), "")[:3] for item in marked.split() if item not in "[]"]
    verb = next(n for n, (form, _, _) in enumerate(words, 1) if form[0] == "*")
    clings = [tag in (".", ",", "''", "POS") for _, tag, _ in words[1:]] + [False]
    chunk_tags = ["O"]
    for item in marked.split():
        if item in "[]":
            chunk_tags[-1] = "B-NP" if item == "[" else "O"
        else:
            chunk_tags.append("O" if chunk_tags[-1] == "O" else "I-NP")
    text, conll, conllu = "", "", ""
    for number, (written, tag, lemma) in enumerate(words, 1):
        form, is_glued = written.lstrip("*^"), tag == "``" or clings[number - 1]
        universal = next(name for start, name in UNIVERSAL.items() if tag.startswith(start))
        head, relation = (0, "root") if number == verb else (verb, "dep")
        cells = [number, form, lemma or form.lower(), universal, tag, "_", head]
        cells += [
            "nsubj" if written[0] == "^" else relation,
            "_",
            "SpaceAfter=No" * is_glued or "_",
        ]
        text += form + " " * (not is_glued)
        conll += f"{form} {tag} {chunk_tags[number - 1]}\n"
        conllu += "\t".join(map(str, cells)) + "\n"
    leaves = re.sub(r"[*^]?(\S+?)/([^/\s]+)\S*", r"(\2 \1)", marked)
    tree = f"(ROOT (S {leaves.replace('[', '(NP').replace(' ]', ')')}))\n"
    conllu = f"# newpar\n# text = {text.strip()}\n{conllu}\n"
    return Sentence(label, text.strip(), attribution, conll + "\n", conllu, tree)


@app.command()
def pack(sample: Path, folder: Path) -> None:
    lines = sample.read_text(encoding="utf-8").splitlines()
    sentences = [parse(line) for line in lines if not line.startswith("#")]
    text = "\n\n".join(sentence.text for sentence in sentences)
    conll, conllu, trees = ("".join(column) for column in list(zip(*sentences))[3:])
    labels, brat = [], ""
    for n, sentence in enumerate(sentences):
        start = text.index(sentence.text)
        edges = [(at := text.index(part, start), at + len(part)) for part in sentence.attribution]
        end, cue = start + len(sentence.text), edges[1] if edges else None
        labels.append({"start": start, "end": end, "label": sentence.label, "cue": cue})
        for part, (role, (low, high)) in enumerate(zip(["Source", "Cue", "Content"], edges)):
            brat += f"T{n}{part}\t{role} {low} {high}\t{text[low:high]}\n"
        brat += f"E{n}\tAttribution:T Source:T{n}0 Cue:T{n}1 Content:T{n}2\n" * bool(edges)

    parts = ("train", "dev")
    archives = {
        "conll2000": {"train.txt": conll, "test.txt": conll},
        "ewt": {f"en_ewt-ud-{part}.conllu": conllu for part in parts},
        "gum": {"splits.md": "".join(f"\n## {part}\nGUM_news_{part}" for part in parts)}
        | {f"dep/GUM_news_{part}.conllu": conllu for part in parts}
        | {f"const/GUM_news_{part}.ptb": trees for part in parts},
        "polnear": {f"data/{part}/text/{part}.txt": text for part in parts}
        | {f"data/{part}/attributions/{part}_a.ann": brat for part in parts},
        "treebank": {"raw/wsj_0001": text},
        "abc": {"rural.txt": text},
        "reuters": {"training/1": "HEADLINE\n" + text},
        "masc_tagged": {"written/sample.txt": "Boats_NNS sail_VBP ._."},
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, members in archives.items():
        with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
            for member, content in members.items():
                archive.writestr(f"{name}/{member}", content)
    srsly.write_json(
        folder / "digests.json", {name: archive_digest(folder, name) for name in archives}
    )
    digest = hashlib.sha256(text.encode()).hexdigest()
    for part in parts:
        article = {"corpus": "polnear", "doc": part, "sha256": digest, "sentences": labels}
        srsly.write_jsonl(folder / f"events-{part}.jsonl", [article])


@app.command()
def label(corpus: Path) -> None:
    """Put the fully labelled sample wherever a teacher's labels would go."""
    (corpus / "labelled").mkdir(exist_ok=True)
    for name in ("conll", "conll-tokens", "gum", "ewt", *PLAIN_TEXT):
        shutil.copy(corpus / "gum.passages", corpus / "labelled" / f"{name}.passages")
    shutil.copy(corpus / "articles/events-train.jsonl", corpus / "articles/events-teacher.jsonl")


if __name__ == "__main__":
    app()
