"""Search: a page of hits, with the facet values of all that it finds."""

from dataclasses import dataclass
from typing import Unpack

from kp_core.errors import OptionError
from worker.queries import limits
from worker.queries.facets import Facet, Sidebar
from worker.queries.hits import Hit, hit_fields
from worker.queries.limits import Order
from worker.queries.narrowing import Narrowing, select
from worker.queries.paging import first_page, later_page
from worker.queries.site import Site


@dataclass(frozen=True)
class Results:
    """One page of hits, best first, and the facet values of all `total` of them."""

    total: int
    hits: list[Hit]
    facets: list[Facet]
    chosen: list[str]
    """The label of each chosen value."""
    next: str | None
    """The `cursor` of the next page; None on the last."""


def search(
    site: Site,
    query: str = "",
    *,
    prefix: str = "",
    order: Order = "frequent",
    size: int = limits.SIZE,
    offset: int = 0,
    cursor: str | None = None,
    facets: int = limits.SIZE,
    **narrowing: Unpack[Narrowing],
) -> Results:
    """The documents that hold every word of `query`, and pass each keyword of `Narrowing`.

    The query may have "quoted phrases" and -excluded words. Only facet values with a word that starts with
    `prefix` are listed. The order `distinctive` puts first those that are far more common in the best hits
    than in the index; for the whole index there is nothing to compare, and it is `frequent`.

    To page on, repeat the search with its `next` as `cursor`. `offset` jumps to a place instead.
    """
    limits.check("the number of hits", size, 1 if cursor else 0, limits.MOST_SIZE)
    limits.check("offset", offset, 0, limits.MOST_OFFSET)
    if cursor and offset:
        raise OptionError("give either offset or cursor")
    selection = select(site, query, narrowing)
    sidebar = Sidebar(site, selection, prefix, order, facets)
    body = {
        "query": selection.query,
        "track_total_hits": True,
        "_source": hit_fields(site),
        "aggs": sidebar.aggregations(),
    }
    page = later_page(site, body, size, cursor) if cursor else first_page(site, body, size, offset)
    found = sidebar.read(page.answer)
    if not found and not page.hits:
        site.explain_emptiness("facets", searched_text=bool(query.strip()))
    hits, total = [Hit.of(site, hit) for hit in page.hits], page.answer["hits"]["total"]["value"]
    labels = site.facet_values.labels(selection.chosen)
    return Results(total, hits, found, [labels[value] for value in selection.chosen], page.next)
