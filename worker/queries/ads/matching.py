"""The best ads for a page, and why others were withheld."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from kp_core import Document, Taxonomy
from worker.cluster.stored import UNCHECKED
from worker.queries import limits
from worker.queries.ads import store
from worker.queries.ads.ad_search import AdSearch, Batches
from worker.queries.ads.inventory import Ad
from worker.queries.ads.page import Page, extracted_pages, indexed_page
from worker.queries.ads.relevance import Fit, Floors, Match, fit, is_literal, relevance, similarity
from worker.queries.ads.suitability import Objection, Reason, negatives_of, text_objection, topic_objection
from worker.queries.ads.targeting import Targeting, read_targeting
from worker.queries.site import Site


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


@dataclass(frozen=True)
class WithheldAd:
    """An ad that may not show. `detail` is a sentence that says why, and `matches` are what drew the ad."""

    id: str
    title: str
    reason: Reason
    detail: str
    matches: list[Match]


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
    return best_ads(site, _page_of_text(site, text, title, alpha), size, Floors.of(site, floor))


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
    return _explain(site, _page_of_text(site, text, title, alpha), size, Floors.of(site, floor), ad_id)


def _page_of_text(site: Site, text: str, title: str, alpha: float | None) -> Page:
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
            best = sorted({ad.id: ad for ad in (*best, *found)}.values(), key=lambda ad: (-ad.score, ad.id))[
                :room
            ]
            if len(best) == room and best[-1].relevance * best[-1].bid >= most_left:
                break
        return best

    first, others = best_of(search.literal(), [], size, literal=True), list[MatchedAd]()
    for batches in search.indirect() if len(first) < size else ():
        others = best_of(batches, others, size - len(first), literal=False)
    return first + others


def _explain(site: Site, page: Page, size: int, floors: Floors, ad_id: str | None) -> Explanation:
    if ad_id is not None:
        shown, withheld = judge(site, page, [store.get_ad(site, ad_id)], floors, with_irrelevant=True)
    else:
        shown, search = (
            best_ads(site, page, size, floors),
            AdSearch(site, page, floors, size, only_suitable=False),
        )
        ads = {
            ad.id: ad
            for it in (search.literal(), *search.indirect())
            for own, _ in islice(it, 1)
            for ad in own
        }
        withheld = judge(site, page, [*ads.values()], floors).withheld
        withheld = sorted(withheld, key=lambda ad: (-relevance(ad.matches) * ads[ad.id].bid, ad.id))[:size]
    topics = (
        None
        if UNCHECKED in page.risks
        else [SensitiveTopic(*Taxonomy.sensitive()[it][:2]) for it in page.risks]
    )
    return Explanation(deepest_categories(page), topics, shown, withheld)


def deepest_categories(page: Page) -> list[PageCategory]:
    """A page's categories without their ancestors, best first."""
    taxonomy = page.extractor.taxonomy
    ancestors = {topic.id for it in page.categories for topic in taxonomy.lineage(it)[:-1]}
    return [
        PageCategory(it, taxonomy[it].name, score)
        for it, score in page.categories.items()
        if it not in ancestors
    ]


class Verdicts(NamedTuple):
    shown: list[MatchedAd]
    withheld: list[WithheldAd]


def judge(
    site: Site, page: Page, ads: Sequence[Ad], floors: Floors, *, with_irrelevant: bool = False
) -> Verdicts:
    """Apply the rule to some ads. Those that nothing drew to the page are left out, unless asked for."""
    verdicts, relevant = Verdicts([], []), list[tuple[Ad, list[Match]]]()
    for targeting in read_targeting(ads, page.extractor):
        found, ad = fit(page, targeting, floors), targeting.ad
        if found.matches:
            relevant.append((ad, found.matches))
        elif found.wrong_senses or with_irrelevant:
            why = topic_objection(page, ad) or _irrelevance(page, targeting, found, floors)
            verdicts.withheld.append(WithheldAd(ad.id, ad.title, *why, found.wrong_senses))
    all_negatives = negatives_of(site, [ad for ad, _ in relevant], page.extractor)
    for (ad, matches), negatives in zip(relevant, all_negatives, strict=True):
        if objection := topic_objection(page, ad) or text_objection(page, negatives):
            verdicts.withheld.append(WithheldAd(ad.id, ad.title, *objection, matches))
        else:
            bid, total = ad.bid_for(matches[0].keyword), relevance(matches)
            verdicts.shown.append(
                MatchedAd(ad.id, ad.title, ad.url, bid, total, float(f"{total * bid:.12g}"), matches)
            )
    return verdicts


def _irrelevance(page: Page, targeting: Targeting, found: Fit, floors: Floors) -> Objection:
    if found.wrong_senses:
        match = found.wrong_senses[0]
        return Objection(Reason.WRONG_SENSE, f"In “{match.phrases[0]}”, {match.keyword} has another sense.")
    detail = "No keyword is among the page's keyphrases"
    if targeting.theme.any() and floors.similarity <= 1:
        detail += (
            f", and their similarity of {similarity(page, targeting):.2f} is under {floors.similarity:g}"
        )
    return Objection(Reason.NO_MATCH, f"{detail}.")
