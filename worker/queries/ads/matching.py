"""The best ads for a page."""

from kp_core import Document
from worker.queries import limits
from worker.queries.ads.ad_search import AdSearch, Batches
from worker.queries.ads.page import Page, extracted_pages, indexed_page
from worker.queries.ads.relevance import Floors, is_literal
from worker.queries.ads.verdicts import MatchedAd, judge
from worker.queries.site import Site


def match_ads(
    site: Site,
    document_id: str,
    *,
    size: int = limits.SIZE,
    floor: float | None = None,
    in_index: str | None = None,
) -> list[MatchedAd]:
    """The ads for an indexed page, best first. `floor` stands in for the setting `relevance_floor`."""
    page = indexed_page(site, site.document(document_id, in_index)["_source"])
    return best_ads(site, page, size, Floors.of(site, floor))


def match_ads_to_text(
    site: Site,
    text: str,
    title: str = "",
    *,
    size: int = limits.SIZE,
    floor: float | None = None,
    alpha: float | None = None,
) -> list[MatchedAd]:
    """`match_ads` for a text that is not in the index."""
    return best_ads(site, page_of_text(site, text, title, alpha), size, Floors.of(site, floor))


def page_of_text(site: Site, text: str, title: str, alpha: float | None) -> Page:
    extractor = site.extractor if alpha is None else site.extractor.replace(alpha=alpha)
    return extracted_pages([Document.of(text, title)], extractor)[0]


def best_ads(site: Site, page: Page, size: int, floors: Floors) -> list[MatchedAd]:
    """The literal matches, and after them any others that there is room for."""
    limits.check("size", size, 1, limits.MOST_SIZE)
    search = AdSearch(site, page, floors, size, only_suitable=True)

    def best_of(batches: Batches, best: list[MatchedAd], room: int, *, literal: bool) -> list[MatchedAd]:
        """Read candidates by falling upper bound, until none of the rest could get in (Fagin's threshold)."""
        for ads, most_left in batches:
            found = [ad for ad in judge(site, page, ads, floors).shown if is_literal(ad.matches) == literal]
            distinct = {ad.id: ad for ad in (*best, *found)}
            best = sorted(distinct.values(), key=lambda ad: (-ad.score, ad.id))[:room]
            if len(best) == room and best[-1].relevance * best[-1].bid >= most_left:
                break
        return best

    first, others = best_of(search.literal(), [], size, literal=True), list[MatchedAd]()
    for batches in search.indirect() if len(first) < size else ():
        others = best_of(batches, others, size - len(first), literal=False)
    return first + others
