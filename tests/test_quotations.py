import pytest

from spacy_colloc.encoder.words import Words
from spacy_colloc.events.quotations import Quotations
from spacy_colloc.syntax.analysis import Analysis, Analyzer


def quoted(chunker, text, only_speech=False):
    doc = chunker.make_doc(text)
    words = Words([doc])
    found = Quotations(Analysis(words, Analyzer.from_folder(None)))
    return [
        doc[words.positions[start] : words.positions[end - 1] + 1].text
        for start, end, is_speech in zip(found.starts, found.ends, found.are_speech)
        if is_speech or not only_speech
    ]


@pytest.mark.parametrize(
    "opening, closing",
    [
        '""',
        "“”",
        "''",
        "‘’",
        "„“",
        "‚‘",
        "«»",
        "»«",
        "‹›",
        "””",
        ("``", "''"),
        ("''", "''"),
        ("‘‘", "’’"),
        ("« ", " »"),
    ],
)
def test_styles(chunker, opening, closing):
    speech = f"{opening}We don't need it,{closing}"
    assert quoted(chunker, f"Then he spoke. {speech} he said. It rained.") == [speech]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("\"He said, 'Go,' so I left,\" she said.", ["\"He said, 'Go,' so I left,\""]),
        ("\"'Go' is all he said,\" she said.", ["\"'Go' is all he said,\""]),
        ("“He said “go” and left,” she said.", ["“He said “go” and left,”"]),
        ('"The 27" screen broke," he said.', ['"The 27" screen broke,"']),
        ("'The boys' bus is late,' he said.", ["'The boys' bus is late,'"]),
        ('He said: "One.\n\n"Two."\n\nThree.', ['"One.', '"Two."']),
        ('He said: "We won.\n"We rest."\nIt rained.', ['"We won.', '"We rest."']),
        ('He said: "We won.\n\nWe rest." It rained.', ['"We won.', 'We rest."']),
        ('"We won.\nWe rest," he said.', ['"We won.\nWe rest,"']),
        ('He said:"We won."', ['said:"We won."']),
        ("The players' bus didn't reach the fans' hotel.", []),
        ("In the '90s they played rock 'n' roll.", []),
        ('The gate is 6\' 2" high and 4" thick.', []),
    ],
)
def test_pairing(chunker, text, expected):
    assert quoted(chunker, text) == expected


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\r\n\r\n"])
@pytest.mark.parametrize("stray", ['"It was odd.', 'It was odd."', "It was “odd.", "It was ' odd."])
def test_a_stray_mark_spoils_one_paragraph_at_most(chunker, stray, gap):
    found = quoted(chunker, gap.join([stray, "Prices fell.", 'Then Venn said, "We won."']))
    assert found[-1] == '"We won."'
    assert not any("Prices" in each for each in found)


def test_titles_and_scare_quotes_are_not_speech(chunker):
    text = 'She read "Gone With the Wind" on a "smart" phone. "Stop!" he said.'
    assert quoted(chunker, text, only_speech=True) == ['"Stop!"']
