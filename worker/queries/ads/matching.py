"""The best ads for a page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from kp_core import Document
from worker.queries import limits
from worker.queries.ads import keywords, probes, store
from worker.queries.ads.inventory import Ad
from worker.queries.ads.relevance import (
    Match,
    Page,
    extracted_weights,
    indexed_weights,
    read_pages,
    relevance,
)
from worker.queries.ads.renaming import old_probes
from worker.queries.site import Site

_MOST_A_ROUND = 2000
_FLOAT_ERROR = 1e-6  # The cluster scores in single precision.


@dataclass(frozen=True)
class MatchedAd:
    """An ad that fits a page. `score` is `relevance` times `bid`. `url` is as the advertiser gave it."""

    id: str
    title: str
    url: str
    bid: float
    relevance: float
    score: float
    matches: list[Match]


def match_ads(
    site: Site, document_id: str, *, size: int = limits.SIZE, floor: float | None = None
) -> list[MatchedAd]:
    """The ads for an indexed page, best first. `floor` stands in for the setting `relevance_floor`."""
    source = site.document(document_id)["_source"]
    document = site.config.fields.document(source)
    if (weights := indexed_weights(site, source, document)) is None:
        raise site.wrong_fields()
    return _best_ads(site, weights, document, size, floor)


def match_ads_to_text(
    site: Site, text: str, title: str = "", *, size: int = limits.SIZE, floor: float | None = None
) -> list[MatchedAd]:
    """`match_ads` for a text that is not in the index."""
    document = Document.of(text, title)
    return _best_ads(site, extracted_weights(site.extractor, document), document, size, floor)


def _best_ads(
    site: Site, weights: Mapping[str, float], document: Document, size: int, floor: float | None
) -> list[MatchedAd]:
    """Read candidates by falling upper bound, until none of the rest could get in (Fagin's threshold)."""
    limits.check("size", size, 1, limits.MOST_SIZE)
    [page] = read_pages([(weights, document)], site.extractor, site.floor(floor))
    best: dict[str, MatchedAd] = {}
    for ads, most_left in _candidates(site, page, size):
        found = best | {ad.id: ad for ad in _judge(site, page, ads)}
        best = {ad.id: ad for ad in sorted(found.values(), key=lambda ad: (-ad.score, ad.id))[:size]}
        if len(best) == size and min(ad.relevance * ad.bid for ad in best.values()) >= most_left:
            break
    return [*best.values()]


def _candidates(site: Site, page: Page, size: int) -> Iterator[tuple[list[Ad], float]]:
    """Growing batches of ads, each with the most that a later ad can score."""
    if not (query := probes.upper_bound_query(page, old_probes(site))):
        store.require_ads(site)
        return
    body: dict[str, Any] = {
        "query": {"function_score": {"query": query, "field_value_factor": {"field": "bid"}}},
        "sort": ["_score", "id"],
        "size": 2 * size + 10,
    }
    while hits := store.search_ads(site, body):
        yield [store.decode(site, hit) for hit in hits], hits[-1]["sort"][0] * (1 - _FLOAT_ERROR)
        if len(hits) < body["size"]:
            return
        body |= {"search_after": hits[-1]["sort"], "size": min(4 * body["size"], _MOST_A_ROUND)}


def _judge(site: Site, page: Page, ads: Sequence[Ad]) -> Iterator[MatchedAd]:
    typed = [keyword for ad in ads for keyword in (*ad.keywords, *ad.negative_keywords)]
    parsed = iter(keywords.parse(typed, site.extractor))
    for ad in ads:
        wanted, negatives = [*islice(parsed, len(ad.keywords))], [*islice(parsed, len(ad.negative_keywords))]
        if matches := page.matches(wanted, negatives):
            fit = relevance(matches)
            yield MatchedAd(ad.id, ad.title, ad.url, ad.bid, fit, float(f"{fit * ad.bid:.12g}"), matches)
