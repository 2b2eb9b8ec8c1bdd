"""Offsets of keyphrases in a document as it was given, markup and all."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby

from kp_core.compiled import Array
from kp_core.documents import Document
from kp_core.results import Keyphrase, Span
from kp_core.text.cleaning import original_spans
from kp_core.text.edits import BREAK


def trace_spans(
    document: Document, plain: Sequence[str], offset: int, mentions: Array, found: Sequence[Keyphrase]
) -> list[Span]:
    """The spans of some mentions, by start and then by end.

    The mentions are rows of `pipeline.SPAN`. They count in a batch where the `plain` title and parts of the
    document stand joined from `offset` on.
    """
    ordered = sorted(mentions[["start", "end", "keyphrase"]].tolist())
    originals = [document.title, *(document.parts or ())]
    plain_starts, original_starts = _starts(plain, offset), [0, *_starts(originals[1:], 0)]
    spans = []
    for part, group in groupby(ordered, lambda mention: bisect_right(plain_starts, mention[0]) - 1):
        inside, shift, base = [*group], plain_starts[part], original_starts[part]
        traced = original_spans(originals[part], [(start - shift, end - shift) for start, end, _ in inside])
        for (_, _, place), (start, end) in zip(inside, traced, strict=True):
            spans.append(Span(found[place].key, "text" if part else "title", base + start, base + end))
    return spans


def _starts(parts: Sequence[str], first: int) -> list[int]:
    return [*accumulate((len(part) + len(BREAK) for part in parts), initial=first)]
