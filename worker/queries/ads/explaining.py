"""What a page is about, and why each ad was shown or withheld."""

from dataclasses import dataclass
from itertools import islice

from kp_core import Taxonomy
from worker.cluster.stored import UNCHECKED
from worker.queries import limits
from worker.queries.ads import store
from worker.queries.ads.ad_search import AdSearch
from worker.queries.ads.inventory import Ad
from worker.queries.ads.matching import best_ads, page_of_text
from worker.queries.ads.page import Page, indexed_page
from worker.queries.ads.relevance import Floors, relevance
from worker.queries.ads.verdicts import MatchedAd, WithheldAd, judge
from worker.queries.site import Site


@dataclass(frozen=True)
class PageCategory:
    id: str
    name: str
    score: float


@dataclass(frozen=True)
class SensitiveTopic:
    id: str
    name: str


@dataclass(frozen=True)
class Explanation:
    """What a page is about, its ads, and the best of those that were withheld."""

    categories: list[PageCategory]
    sensitive: list[SensitiveTopic] | None
    """None if the page could not be checked, which is never safe."""
    shown: list[MatchedAd]
    withheld: list[WithheldAd]


def explain_ads(
    site: Site,
    document_id: str,
    *,
    size: int = limits.SIZE,
    floor: float | None = None,
    in_index: str | None = None,
    ad_id: str | None = None,
) -> Explanation:
    """`match_ads` with the page's topics and the ads that were withheld. `ad_id` asks about one ad alone."""
    page = indexed_page(site, site.document(document_id, in_index)["_source"])
    return _explain(site, page, size, Floors.of(site, floor), ad_id)


def explain_ads_for_text(
    site: Site,
    text: str,
    title: str = "",
    *,
    size: int = limits.SIZE,
    floor: float | None = None,
    alpha: float | None = None,
    ad_id: str | None = None,
) -> Explanation:
    """`explain_ads` for a text that is not in the index."""
    return _explain(site, page_of_text(site, text, title, alpha), size, Floors.of(site, floor), ad_id)


def _explain(site: Site, page: Page, size: int, floors: Floors, ad_id: str | None) -> Explanation:
    if ad_id is None:
        shown, withheld = best_ads(site, page, size, floors), _best_withheld(site, page, size, floors)
    else:
        shown, withheld = judge(site, page, [store.get_ad(site, ad_id)], floors, with_irrelevant=True)
    return Explanation(_deepest_categories(page), _sensitive_topics(page), shown, withheld)


def _best_withheld(site: Site, page: Page, size: int, floors: Floors) -> list[WithheldAd]:
    """Among the first candidates of each search, those that would have scored highest."""
    search, ads = AdSearch(site, page, floors, size, only_suitable=False), dict[str, Ad]()
    for batches in (search.literal(), *search.indirect()):
        ads |= {ad.id: ad for batch, _ in islice(batches, 1) for ad in batch}
    withheld = judge(site, page, [*ads.values()], floors).withheld
    return sorted(withheld, key=lambda ad: (-relevance(ad.matches) * ads[ad.id].bid, ad.id))[:size]


def _sensitive_topics(page: Page) -> list[SensitiveTopic] | None:
    if UNCHECKED in page.risks:
        return None
    return [SensitiveTopic(it, Taxonomy.sensitive()[it].name) for it in page.risks]


def _deepest_categories(page: Page) -> list[PageCategory]:
    """A page's categories without their ancestors, best first."""
    taxonomy = page.extractor.taxonomy
    ancestors = {topic.id for it in page.categories for topic in taxonomy.lineage(it)[:-1]}
    return [
        PageCategory(it, taxonomy[it].name, score)
        for it, score in page.categories.items()
        if it not in ancestors
    ]
