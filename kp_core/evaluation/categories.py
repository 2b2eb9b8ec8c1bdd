"""Whether documents get the categories that people gave them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kp_core.categories import Taxonomy


class CategoryQuality(NamedTuple):
    """Shares of the documents. A category is right if it is one of a document's labels, or lies under one."""

    first_right: float
    any_right: float
    uncategorized: float


def category_quality(
    documents: Iterable[tuple[Iterable[str], Sequence[str]]], taxonomy: Taxonomy
) -> CategoryQuality:
    """Score documents, each given as its labels and the IDs of its categories, best first.

    A label is an ID, a name or a path. Raises OptionError for one that the taxonomy lacks.
    """
    verdicts = []
    for labels, found in documents:
        wanted = {*map(taxonomy.find, labels)}
        verdicts.append([not wanted.isdisjoint(taxonomy.lineage(category)) for category in found])
    counts = sum(any(own[:1]) for own in verdicts), sum(map(any, verdicts)), verdicts.count([])
    return CategoryQuality(*(count / max(len(verdicts), 1) for count in counts))
