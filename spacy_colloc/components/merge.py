"""The `merge_basenps` pipe."""

from spacy.tokens import Doc

from ..encoder.stored import CHUNKS, columns_of, kept_aligned, stored

# The retokenizer checks each merge against a list of the earlier ones, which is quadratic.
_MERGES_AT_ONCE = 3000


def merge_chunks(doc: Doc) -> Doc:
    """Merge each chunk into one token with its head's tags, and realign our span groups."""
    group = stored(doc, CHUNKS)
    if group is None:
        raise ValueError("This Doc has no chunks to merge. Add `basenp_chunker` before this pipe.")
    edges = sorted((start, end) for start, end, _ in zip(*columns_of(group)) if end - start > 1)
    with kept_aligned(doc):
        # From the end, so that the token numbers of what is still to merge stay right.
        for stop in range(len(edges), 0, -_MERGES_AT_ONCE):
            with doc.retokenize() as retokenizer:
                for start, end in edges[max(stop - _MERGES_AT_ONCE, 0) : stop]:
                    head = (chunk := doc[start:end]).root
                    retokenizer.merge(chunk, attrs={"TAG": head.tag, "POS": head.pos})
    return doc
