"""A user's chunks, from CoNLL columns or a DocBin, as training examples."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from spacy import attrs
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from spacy.vocab import Vocab

from ..chunking.brackets import memberships
from ..chunking.model import stored_phrases
from ..encoder.stored import CHUNKS, store
from ..encoder.words import Words
from .passages import detokenize, join_up_to, new_passage, retokenize
from .syntax_corpus import to_doc

_CHUNK_TAG = re.compile(r"(?i)O|([BIESLU])(?:-(\w+))?")
_COMMENT = re.compile(r"# [\w.]+ = |-DOCSTART-")
_PRINTED_WORDS = 60


class DataError(ValueError):
    """Training data cannot be read. The message names the file and the line."""


class Columns(NamedTuple):
    """Column numbers, from 1; -1 is the last. A `tag` of None guesses, and 0 is none."""

    word: int = 1
    tag: int | None = None
    chunk: int = -1


def read_chunks(path: Path, vocab: Vocab, columns: Columns) -> list[Doc]:
    """Read Docs with `doc.spans["basenp"]`."""
    if not path.is_file():
        raise DataError(
            f"{path} is not a file. Give CoNLL columns, or a DocBin that ends in .spacy."
        )
    is_docbin = path.suffix.lower() == ".spacy"
    docs = list(_read_docbin(path, vocab) if is_docbin else _read_conll(path, vocab, columns))
    if not any(doc.spans[CHUNKS] for doc in docs):
        where = f'in doc.spans["{CHUNKS}"], or as NP entities' if is_docbin else "as B-NP and I-NP"
        raise DataError(f"{path} marks no noun phrase. Mark them {where}, or set chunk_column.")
    return docs


def _read_docbin(path: Path, vocab: Vocab) -> Iterator[Doc]:
    for number, doc in enumerate(DocBin().from_disk(path).get_docs(vocab), 1):
        if CHUNKS not in doc.spans:  # As `spacy convert` writes chunks.
            doc.spans[CHUNKS] = [span for span in doc.ents if span.label_ == "NP"]
        try:
            stored_phrases(Words([doc]))
        except ValueError as error:
            raise DataError(f"{path}, Doc {number}: {error}") from None
        yield doc


def _read_conll(path: Path, vocab: Vocab, columns: Columns) -> Iterator[Doc]:
    lines = path.read_text("utf-8-sig", "replace").split("\n")
    rows = [(n, line.split()) for n, line in enumerate(lines, 1) if not _COMMENT.match(line)]
    widths = Counter(len(cells) for _, cells in rows if cells)
    width = max(widths, key=widths.__getitem__, default=0)
    tag_column = (2 if width > 2 else 0) if columns.tag is None else columns.tag
    for number, cells in rows:
        if "\ufffd" in "".join(cells):
            raise DataError(f"{path}:{number}: this line is not UTF-8. Save the file as UTF-8.")
        if cells and (
            len(cells) != width
            or width < max(2, *map(abs, (columns.word, tag_column, columns.chunk)))
        ):
            raise DataError(
                f"{path}:{number}: this line has {len(cells)} column(s), and most have {width}. "
                f"Each needs the word (column {columns.word}) and the chunk tag (column "
                f"{columns.chunk}), parted by spaces or tabs."
            )

    def cell(cells: list[str], column: int) -> str:
        return cells[column - 1 if column > 0 else column]

    for is_sentence, group in groupby(rows, lambda row: bool(row[1])):
        if not is_sentence:
            continue
        sentence = list(group)
        words = [cell(cells, columns.word) for _, cells in sentence]
        tags = [cell(cells, tag_column) for _, cells in sentence] if tag_column else None
        doc = Doc(vocab, words, tags=tags, sent_starts=[n == 0 for n in range(len(words))])
        labels = [(f"{path}:{number}", cell(cells, columns.chunk)) for number, cells in sentence]
        store(doc, CHUNKS, [Span(doc, start, end, "NP") for start, end in _noun_phrases(labels)])
        yield doc


def _noun_phrases(labels: list[tuple[str, str]]) -> list[list[int]]:
    """Read tags of any IOB, IOE or BILOU scheme. Chunks of other types are left out."""
    phrases: list[list[int]] = []
    is_open = False
    for place, (origin, label) in enumerate(labels):
        found = _CHUNK_TAG.fullmatch(label)
        if not found:
            raise DataError(
                f"{origin}: {label!r} is not a chunk tag. Use O, or B, I, E, S, L or U with or "
                "without a type, as in B-NP. If this is the wrong column, set chunk_column."
            )
        letter = (found[1] or "O").upper() if (found[2] or "NP").upper() == "NP" else "O"
        if letter in "IEL" and is_open:
            phrases[-1][1] += 1
        elif letter != "O":
            phrases.append([place, place + 1])
        is_open = letter in "BI"
    return phrases


def _printed_copies(docs: list[Doc], nlp: Language) -> Iterator[Doc]:
    """Respace sentences of treebank tokens as running text, which is what a network will meet."""
    sentences = []
    for doc in docs:
        words = Words([doc])
        if len(words) == len(doc) > 0 and words.column(attrs.SPACY)[:-1].all():
            passage = new_passage(words.texts())
            passage["chunk"] = memberships(stored_phrases(words), len(words))
            sentences.append(detokenize(passage))
    for passage in join_up_to(sentences, _PRINTED_WORDS):
        yield to_doc(retokenize(passage, nlp.tokenizer), nlp.vocab)


def create_reader(path: str, printed: bool = False) -> Callable[[Language], Iterator[Example]]:
    """Read a DocBin of chunks (`spacy_colloc.Chunks.v1`).

    Unlike spaCy's own reader, it gives the pipeline the gold tokens, tags and sentences, which
    the paper's learners need. With `printed`, it adds copies that are spaced as running text.
    """
    examples: list[Example] = []

    def read(nlp: Language) -> Iterator[Example]:
        if not examples or examples[0].reference.vocab is not nlp.vocab:
            docs = read_chunks(Path(path), nlp.vocab, Columns())
            docs += list(_printed_copies(docs, nlp)) if printed else []
            examples[:] = (Example(_without_chunks(doc), doc) for doc in docs)
        return iter(examples)

    return read


def _without_chunks(doc: Doc) -> Doc:
    bare = Doc(doc.vocab, [token.text for token in doc], [bool(token.whitespace_) for token in doc])
    kept = [attrs.TAG, attrs.SENT_START]
    return bare.from_array(kept, doc.to_array(kept)) if len(doc) else bare
