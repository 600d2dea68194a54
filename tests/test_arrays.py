"""The array operations against their plain definitions."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_colloc import arrays
from spacy_colloc.chunking.tagged import numbered

masks = st.lists(st.booleans(), max_size=20)
hashes = st.lists(st.sampled_from([0, 1, 2**63, 2**64 - 1, *range(5, 30)]), max_size=25)


@given(masks)
def test_nearest_marks(marks):
    marked, places = np.array(marks, dtype=bool), [n for n, mark in enumerate(marks) if mark]
    items = range(len(marks))
    before = [max((p for p in places if p <= n), default=-1) for n in items]
    after = [min((p for p in places if p >= n), default=len(marks)) for n in items]
    assert (arrays.latest(marked).tolist(), arrays.upcoming(marked).tolist()) == (before, after)


@given(hashes, hashes)
def test_finding_hashes(values, wanted):
    known = sorted(set(wanted))
    keys, table = (np.array(each, dtype=np.uint64) for each in (values, known))
    assert arrays.among(keys, table).tolist() == [value in known for value in values]
    numbers = [known.index(value) + 1 if value in known else 0 for value in values]
    assert numbered(keys, table).tolist() == numbers
    assert arrays.Lookup(table, np.arange(len(known)) + 1)(keys).tolist() == numbers
