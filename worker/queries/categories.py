"""The categories of a search, one level of the taxonomy at a time."""

from dataclasses import dataclass
from typing import Unpack

from worker.queries import limits
from worker.queries.facets import counts
from worker.queries.narrowing import Narrowing, select
from worker.queries.site import Site


@dataclass(frozen=True)
class CategoryCount:
    """A category, and how many of the search's documents are in it or below it."""

    id: str
    name: str
    path: str
    count: int


def find_categories(
    site: Site, query: str = "", *, size: int = limits.SIZE, **narrowing: Unpack[Narrowing]
) -> list[CategoryCount]:
    """The categories directly under `category`, or else those at the top, the most frequent first."""
    limits.check("size", size, 1, limits.MOST_SIZE)
    selection, taxonomy = select(site, query, narrowing), site.taxonomy
    if not (below := [topic.id for topic in taxonomy.children(selection.category)]):
        return []
    terms = {"field": site.field("categories"), "include": below, "size": size, "shard_size": len(below)}
    found = counts(site.search({"size": 0, "query": selection.query, "aggs": {"values": {"terms": terms}}}))
    if not found:
        site.explain_emptiness("categories", searched_text=bool(query.strip()))
    return [CategoryCount(*taxonomy[topic_id], count) for topic_id, count in found.items()]
