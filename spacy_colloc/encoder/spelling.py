"""What the encoder reads from the spelling of a word."""

import re

from spacy.lang.lex_attrs import word_shape

TREEBANK_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}
PRINTED = TREEBANK_ESCAPES | {"``": "“", "''": "”", "`": "‘"}
_VARIANTS = {escape.lower(): bracket for escape, bracket in TREEBANK_ESCAPES.items()} | {
    **dict.fromkeys(["``", "«", "„", "‟", "‘‘"], "“"),
    **dict.fromkeys(["''", "»", "’’"], "”"),
    **dict.fromkeys(["`", "‹", "‚"], "‘"),
    **dict.fromkeys(["—", "―", "---"], "--"),
    "›": "'",
    "…": "...",
}
_DIGIT = re.compile(r"\d")
_JOINER = re.compile(r"(?<=\w)(?:-|\\?/)(?=\w)")
_ADDRESS = re.compile(r"https?://|www\.")
_LETTER_SHAPES = [[f"{case}{length}" for length in range(6)] for case in ("x", "Xx", "X", "xX")]
_FIRST_PICTOGRAPH = "\u2190"

FEATURE_COUNT = 6


def normal_form(text: str) -> str:
    """Fold case, digits, apostrophes and the spellings of quotation marks and brackets."""
    lower = text.lower()
    if lower.isalpha():
        return lower
    return _VARIANTS.get(lower) or _DIGIT.sub("0", lower).replace("’", "'")


def spelling_features(text: str) -> tuple[str, ...]:
    """Name the rows whose sum is a word's vector. The first names the word itself.

    A treebank token such as "family-owned" counts as its last part, with its first part in
    place of a prefix, so that it is known whenever its parts are.
    """
    form = normal_form(text)
    opening = "<" + form[:3]
    if form.isalpha():
        case = 0 if text.islower() else 1 if text.istitle() else 2 if text.isupper() else 3
        shape = _LETTER_SHAPES[case][len(form) if len(form) < 5 else 5]
    elif not any(map(str.isalnum, form)):
        shape = "mark" if form < _FIRST_PICTOGRAPH else "pictograph"
    elif _ADDRESS.match(form):
        form, opening, shape = "http://", "<htt", "address"
    else:
        shape = word_shape(text)
        if len(parts := _JOINER.split(form)) > 1:
            form, opening = parts[-1], "-" + parts[0]
    return ("=" + form, opening, ">" + form[-2:], "}" + form[-3:], "]" + form[-4:], "#" + shape)
