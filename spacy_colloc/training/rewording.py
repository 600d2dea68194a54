"""Rewrites of a labelled passage into the forms that users' text takes. Labels stay true."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random

import numpy as np

from ..arrays import cover
from ..encoder.spelling import TREEBANK_ESCAPES
from ..syntax.clauses import MAIN_VERB, SUBJECT
from ..syntax.lemmas import Lemmatizer
from .passages import Passage, as_sentence, concatenate, new_passage

_INSIDE, _OPENS, _CLOSES = range(3)
_ESCAPES = {bracket: escape for escape, bracket in TREEBANK_ESCAPES.items()}
_DOUBLE_QUOTES = {'"', "“", "”"}
QUOTE_STYLES = ['""', "“”", "“”", "''", "‘’", "«»", "„“", ("``", "''")]
_SMALL_WORDS = {"a", "an", "the", "of", "in", "on", "to", "for", "and", "at", "by", "as"}
_GIVING = set(
    """
        give gives gave given giving send sends sent sending offer offers offered offering sell
        sells sold pay pays paid lend lent hand handed show showed bring brought grant granted
        award awarded promised owed teach taught buy bought
    """.split()
)
_OPENING_PREPOSITIONS = {"in", "on", "at", "after", "during", "under", "since", "before"}
_PREFIXES = ["re", "de", "co", "pre", "non", "anti", "ex", "self", "post", "sub"]
_PREFIXABLE = ("NN|", "NNS", "JJ|", "VBG")
_ARTICLES = {"a", "an", "the"}


def sentences_of(passage: Passage) -> list[Passage]:
    """Cut a passage at its sentence starts."""
    return np.split(passage, (passage["start"][1:] == 1).nonzero()[0] + 1)


def title_case(word: str, small_words_too: bool) -> str:
    """Capitalize a word as headlines do."""
    if word == "n't" or (word in _SMALL_WORDS and not small_words_too):
        return word
    return word[:1].upper() + word[1:]


class Reworder:
    """Picks and applies rewrites at random."""

    def __init__(self, random: Random, lemmatizer: Lemmatizer) -> None:
        self.random, self.lemmatizer = random, lemmatizer
        forms = lemmatizer.state["base_forms"]
        self._nouns_and_verbs = sorted(set(forms["NN"]) & set(forms["VB"]))
        self._rewrites: list[tuple[float, Callable[[Passage], Passage]]] = [
            (0.60, self.dative_shift),
            (0.25, self.skeleton),
            (0.03, self.prefixed),
            (0.10, self.present_tense),
            (0.08, self.without_commas),
            (0.02, self.scare_quotes),
            (0.20, self.other_quotes),
            (0.02, self.pictographs_and_addresses),
            (0.03, self.unpunctuated),
            (0.06, lambda passage: _respell(passage, str.lower)),
            (0.04, lambda passage: _respell(passage, str.upper)),
            (0.12, self.hard_wrapped),
        ]

    def __call__(self, passage: Passage, *, is_news: bool) -> Passage:
        """Return a new passage, most often an unchanged copy."""
        passage, roll = passage.copy(), self.random.random()
        if roll < 0.08:
            return self.headline(passage)
        if roll < 0.13:
            return self.fragment(passage)
        if roll > (0.80 if is_news else 0.97):
            return treebank_tokens(passage)
        for share, rewrite in self._rewrites:
            if self.random.random() < share:
                passage = rewrite(passage)
        return passage

    def dative_shift(self, passage: Passage) -> Passage:
        """Turn "gave money to the poor" into "gave the poor money", where two chunks touch."""
        if _GIVING.isdisjoint(passage["word"]):
            return passage
        for (start, end), (other, stop) in pairwise(_chunks(passage)):
            words = passage["word"]
            is_dative = other == end + 1 and words[end] in ("to", "for") and start > 0
            if is_dative and words[start - 1] in _GIVING:
                gift, taker = passage[start:end].copy(), passage[other:stop].copy()
                gift["gap"][-1], taker["gap"][-1] = taker["gap"][-1], " "
                gift = _without_articles(gift) if gift["tag"][-1].startswith("NNS") else gift
                return concatenate([passage[:start], taker, gift, passage[stop:]])
        return passage

    def skeleton(self, passage: Passage) -> Passage:
        """Keep a subject, its verb and a complement, since news has few short sentences.

        Some get an opening phrase with no comma, where two chunks touch: "In May prices fell."
        """
        sentence = self.random.choice(sentences_of(passage))
        chunks, tags = _chunks(sentence), sentence["tag"]
        verb, head = ((sentence["role"] == role).argmax() for role in (MAIN_VERB, SUBJECT))
        subjects = [(start, end) for start, end in chunks if start <= head < end <= verb]
        ends = [end for start, end in chunks if verb < start][: self.random.randint(1, 2)]
        if not subjects or not ends or sentence["role"][head] != SUBJECT:
            return passage
        if any(tag.endswith(("PUNCT", "CONJ")) for tag in tags[verb : ends[-1]]):
            return passage
        while tags[verb - 1].endswith(("AUX", "PART")) and verb > subjects[0][1]:
            verb -= 1
        parts = [sentence[slice(*subjects[0])].copy(), sentence[verb : ends[-1]].copy()]
        openers = [
            passage[start - 1 : end].copy()
            for start, end in _chunks(passage)
            if start and passage["word"][start - 1].lower() in _OPENING_PREPOSITIONS
        ]
        if openers and self.random.random() < 0.3:
            subject = _without_articles(parts[0]) if tags[head].startswith("NNS") else parts[0]
            if not subject["tag"][0].startswith("NNP"):
                subject["word"][0] = subject["word"][0].lower()
            parts[:1] = [self.random.choice(openers), subject]
            parts[0]["role"] = 0
        for part in parts:
            part["gap"][-1] = "" if part is parts[-1] else " "
        result = as_sentence(concatenate([*parts, _outsiders(["."], ".|PUNCT")]))
        result["word"][0] = title_case(result["word"][0], True)
        if self.random.random() < 0.5:
            return result
        return self.present_tense(result, with_any_verb=self.random.random() < 0.5)

    def prefixed(self, passage: Passage) -> Passage:
        """Give the first word of a chunk a prefix and a hyphen, which are three tokens to spaCy."""
        starts = [
            start for start, _ in _chunks(passage) if passage["tag"][start][:3] in _PREFIXABLE
        ]
        if not starts:
            return passage
        start = starts[0] if self.random.random() < 0.5 else self.random.choice(starts)
        word, prefix = passage[start], self.random.choice(_PREFIXES)
        added = _outsiders(
            [prefix.title() if word["start"] else prefix, "-"], ["AFX|X", "HYPH|PUNCT"]
        )
        added["gap"], added["chunk"][:, _INSIDE] = "", 1
        added["start"][0], added["chunk"][0, _OPENS] = word["start"], 1
        word["word"], word["start"], word["chunk"][_OPENS] = word["word"].lower(), 0, 0
        return concatenate([passage[:start], added, passage[start:]])

    def without_commas(self, passage: Passage) -> Passage:
        """Drop the commas between chunks, as in "By then prices had doubled"."""
        dropped = (passage["word"] == ",") & (passage["chunk"][:, _INSIDE] < 0.1)
        dropped &= (passage["gap"] == " ") & (passage["start"] != 1)
        # Only up to the first subject: in a list or an apposition, nothing else would tell.
        dropped[max((passage["role"] == SUBJECT).argmax(), 1) :] = dropped[0] = False
        passage["gap"][:-1][dropped[1:]] = " "
        return passage[~dropped]

    def present_tense(self, passage: Passage, *, with_any_verb: bool = False) -> Passage:
        """Put past main verbs into the present, where they look like nouns."""
        for sentence in sentences_of(passage):
            verbs = sentence[sentence["role"] == MAIN_VERB]
            subjects = sentence["tag"][sentence["role"] == SUBJECT]
            if len(verbs) == len(subjects) == 1 and verbs["tag"][0] == "VBD|VERB":
                base = self.lemmatizer.lemma(verbs["word"][0], "VBD")
                if subjects[0].startswith("NN") and base not in ("be", "have"):
                    base = (
                        self.random.choice(self._nouns_and_verbs or [base])
                        if with_any_verb
                        else base
                    )
                    singular = not subjects[0].partition("|")[0].endswith("S")
                    stem = re.sub(r"(?<=[^aeiou])y$", "i", base)
                    ending = "es" if re.search(r"(s|x|z|ch|sh|o|[^s]i)$", stem) else "s"
                    place = sentence["role"] == MAIN_VERB
                    sentence["word"][place] = stem + ending if singular else base
                    sentence["tag"][place] = "VBZ|VERB" if singular else "VBP|VERB"
        return passage

    def headline(self, passage: Passage) -> Passage:
        """Keep the shortest sentence, with no full stop and often with no articles."""
        sentence = self.present_tense(min(sentences_of(passage), key=len))
        sentence = self.unpunctuated(sentence)
        if self.random.random() < 0.6:
            sentence = _without_articles(sentence)
        every_word = self.random.random() < 0.5
        case = self.random.choices(
            [lambda word: title_case(word, every_word), str.upper, str], [6, 1, 2]
        )[0]
        sentence["word"][0] = title_case(sentence["word"][0], True)
        return as_sentence(_respell(sentence, case))

    def fragment(self, passage: Passage) -> Passage:
        """Keep a stretch between chunks, or list some chunks, as queries and notes do."""
        chunks = _chunks(passage)
        if not chunks:
            return passage
        if self.random.random() < 0.35:
            picked = self.random.sample(chunks, min(len(chunks), self.random.randint(2, 4)))
            comma = _outsiders([","], ",|PUNCT")
            parts = [part for start, end in picked for part in (passage[start:end].copy(), comma)]
            for part in parts[::2]:
                part["gap"][-1] = ""
            result = concatenate(parts[:-1])
        else:
            first = self.random.randrange(len(chunks))
            start, end = chunks[first]
            for _, further in chunks[first + 1 : first + self.random.randint(1, 3)]:
                between = passage["tag"][end:further]
                if not any(tag.endswith(("PUNCT", "AUX", "VERB", "SCONJ")) for tag in between):
                    end = further
            result = passage[start:end].copy()
        result["role"] = 0
        if self.random.random() < 0.7:
            result = _without_articles(result)
        return as_sentence(_respell(result, str.lower) if self.random.random() < 0.6 else result)

    def unpunctuated(self, passage: Passage) -> Passage:
        """Drop the last full stop."""
        return passage[:-1] if len(passage) > 1 and passage["word"][-1] == "." else passage

    def hard_wrapped(self, passage: Passage) -> Passage:
        """Break lines at a fixed width."""
        width, column = self.random.randint(20, 80), 0
        for index, (word, gap) in enumerate(zip(passage["word"][:-1], passage["gap"])):
            column += len(word) + len(gap)
            if column > width and gap:
                passage["gap"][index], column = "\n", 0
        return passage

    def other_quotes(self, passage: Passage) -> Passage:
        """Print double quotation marks in another style."""
        opening, closing = self.random.choice(QUOTE_STYLES)
        for index, (word, tag) in enumerate(zip(passage["word"], passage["tag"])):
            if word in _DOUBLE_QUOTES:
                passage["word"][index] = opening if tag.startswith("``") else closing
        return passage

    def scare_quotes(self, passage: Passage) -> Passage:
        """Put one modifier inside a chunk in quotation marks."""
        inner = (passage["chunk"] > 0.5).tolist()
        places = [
            index
            for index, membership in enumerate(inner)
            if membership == [True, False, False] and passage["tag"][index][:2] in ("JJ", "NN")
        ]
        if not places:
            return passage
        index = self.random.choice(places)
        marks = _outsiders(['"', '"'], ["``|PUNCT", "''|PUNCT"])
        marks["chunk"][:, _INSIDE], marks["gap"] = 1, ["", passage["gap"][index]]
        passage["gap"][index] = ""
        parts = [passage[:index], marks[:1], passage[index : index + 1], marks[1:]]
        return concatenate([*parts, passage[index + 1 :]])

    def pictographs_and_addresses(self, passage: Passage) -> Passage:
        """Put emoji or a web address before, after or within the passage, outside any chunk."""
        if self.random.random() < 0.6:
            emoji = chr(self.random.randint(0x1F300, 0x1F64F))
            extra = _outsiders([emoji] * self.random.randint(1, 3), "NFP|SYM")
            extra["gap"][:-1] = ""
        else:
            extra = _outsiders([f"https://example.com/{self.random.randrange(999)}"], "ADD|X")
        passage = self.unpunctuated(passage) if self.random.random() < 0.7 else passage
        after_chunks = [end for _, end in _chunks(passage) if passage["gap"][end - 1]]
        place = self.random.choice([0, len(passage), len(passage), *after_chunks[:2]])
        if place:
            passage["gap"][place - 1] = " "
        else:
            extra["start"][0], passage["start"][0] = 1, 0
        return concatenate([passage[:place], extra, passage[place:]])


def treebank_tokens(passage: Passage) -> Passage:
    """Tokenize as the Penn Treebank does: hyphenated words whole, and every token spaced."""
    words, glued = passage["word"], passage["gap"] == ""
    joiners = (((words == "-") | (words == "/"))[1:-1] & glued[:-2] & glued[1:-1]).nonzero()[0] + 1
    continues = cover(joiners, joiners + 2, len(passage))
    for index in continues.nonzero()[0]:
        part, whole = passage[index], passage[index - 1]
        part["word"], part["start"] = whole["word"] + part["word"], whole["start"]
        part["chunk"][_OPENS] = min(whole["chunk"][_OPENS], part["chunk"][_INSIDE])
        part["role"] = max(part["role"], whole["role"])
        part["tag"] = part["tag"] if part["chunk"][_CLOSES] > 0.5 else "JJ|ADJ"
    passage = passage[~np.append(continues[1:], False)]
    passage["word"] = [
        ("``" if tag.startswith("``") else "''")
        if word in _DOUBLE_QUOTES
        else _ESCAPES.get(word, word).replace("’", "'").replace("—", "--")
        for word, tag in zip(passage["word"], passage["tag"])
    ]
    passage["gap"] = " "
    return passage


def _respell(passage: Passage, spell: Callable[[str], str]) -> Passage:
    passage["word"] = list(map(spell, passage["word"]))
    return passage


def _outsiders(words: Sequence[str], tags: str | Sequence[str]) -> Passage:
    passage = new_passage(words)
    passage["tag"] = tags
    passage["start"] = passage["role"] = passage["chunk"] = 0
    return passage


def _chunks(passage: Passage) -> list[tuple[int, int]]:
    """List the chunks that the labels are sure of, less those that open with a possessive."""
    opens, closes = ((passage["chunk"][:, side] > 0.5).nonzero()[0] for side in (_OPENS, _CLOSES))
    if len(opens) != len(closes) or (closes < opens).any():
        return []
    pairs = zip(opens.tolist(), (closes + 1).tolist(), strict=True)
    return [pair for pair in pairs if passage["tag"][pair[0]][:3] not in ("POS", "WDT", "PRP")]


def _without_articles(passage: Passage) -> Passage:
    dropped = np.array([word.lower() in _ARTICLES for word in passage["word"]])
    dropped &= (passage["gap"] == " ") & (passage["chunk"][:, _CLOSES] < 0.5)
    dropped[-1] = False
    for index in dropped.nonzero()[0]:
        article, after = passage["chunk"][index], passage["chunk"][index + 1]
        after[_OPENS] = min(max(article[_OPENS], after[_OPENS]), after[_INSIDE])
    return passage[~dropped]
