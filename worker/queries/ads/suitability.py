"""Why an ad that is relevant to a page may still not show there."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import kp_core
from kp_core import Taxonomy
from worker.cluster.stored import UNCHECKED
from worker.queries.ads import probes, store
from worker.queries.ads.inventory import Ad
from worker.queries.ads.negatives import Negatives, read_negatives
from worker.queries.ads.page import Page
from worker.queries.site import Site

_MOST_REMEMBERED_LISTS = 200

_read_lists: dict[tuple[str, ...], Negatives] = {}
"""By the mark of the extractor that read a list, and then its keywords."""


class Reason(StrEnum):
    SENSITIVE = "sensitive"
    UNCHECKED = "unchecked"
    EXCLUDED_CATEGORY = "excluded_category"
    OTHER_CATEGORY = "other_category"
    NEGATIVE_KEYWORD = "negative_keyword"
    WRONG_SENSE = "wrong_sense"
    NO_MATCH = "no_match"


class Objection(NamedTuple):
    reason: Reason
    detail: str
    """A sentence to show."""


AllNegatives = Mapping[str, Negatives | None]
"""An ad's own under the empty name, and each of its lists by name; None for one that is not loaded."""


def topic_objection(page: Page, ad: Ad) -> Objection | None:
    """What the page's sensitive topics and categories have against an ad."""
    if risks := [it for it in page.risks if it not in ad.allow_sensitive]:
        if UNCHECKED in risks:
            return Objection(Reason.UNCHECKED, "The page could not be checked for sensitive topics.")
        names = "; ".join(Taxonomy.sensitive()[it].name for it in risks)
        return Objection(Reason.SENSITIVE, f"The page is sensitive: {names}.")
    taxonomy = page.extractor.taxonomy
    for category in ad.excluded_categories:
        if category not in taxonomy:
            return Objection(Reason.EXCLUDED_CATEGORY, f"The ad excludes {category}, of another taxonomy.")
        if category in page.categories:
            return Objection(Reason.EXCLUDED_CATEGORY, f"The ad excludes {taxonomy[category].path}.")
    if ad.categories and page.categories.keys().isdisjoint(ad.categories):
        names = "; ".join(taxonomy[it].path if it in taxonomy else it for it in ad.categories[:5])
        return Objection(Reason.OTHER_CATEGORY, f"The page is not in the ad's categories: {names}.")
    return None


def text_objection(page: Page, negatives: AllNegatives) -> Objection | None:
    """What the page's whole text has against an ad."""
    for name, own in negatives.items():
        if own is None:
            return Objection(Reason.NEGATIVE_KEYWORD, f"The list “{name}” is not loaded.")
        if keyword := own.found_in(page.text):
            source = f", of the list “{name}”" if name else ""
            return Objection(Reason.NEGATIVE_KEYWORD, f"The page has the negative keyword {keyword}{source}.")
    return None


def negatives_of(site: Site, ads: Sequence[Ad], extractor: "kp_core.Extractor") -> list[AllNegatives]:
    """Lists are fetched each time, so that a change counts at once, but read only if they have changed."""
    fetched = store.get_lists(site, {name for ad in ads for name in ad.negative_lists})
    lists = {name: _read_list(typed, extractor) for name, typed in fetched.items()}
    return [
        ({"": own} if ad.negative_keywords else {}) | {name: lists.get(name) for name in ad.negative_lists}
        for ad, own in zip(ads, read_negatives([ad.negative_keywords for ad in ads], extractor), strict=True)
    ]


def _read_list(typed: Sequence[str], extractor: "kp_core.Extractor") -> Negatives:
    key = (probes.mark(extractor), *typed)
    if (found := _read_lists.get(key)) is None:
        if len(_read_lists) >= _MOST_REMEMBERED_LISTS:
            _read_lists.clear()
        found = _read_lists[key] = read_negatives([typed], extractor)[0]
    return found
