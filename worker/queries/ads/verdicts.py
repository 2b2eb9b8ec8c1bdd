"""The whole rule, applied to some ads and one page: each ad shows, or is withheld for a reason."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from worker.queries.ads.inventory import Ad
from worker.queries.ads.page import Page
from worker.queries.ads.relevance import Fit, Floors, Match, fit, relevance, similarity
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
