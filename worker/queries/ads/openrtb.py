"""What a page tells the rest of the ad stack: OpenRTB's `site` fields, and key-values for an ad server."""

import re
from dataclasses import dataclass
from typing import Any

from worker.cluster.stored import UNCHECKED
from worker.queries.ads.addresses import document_at
from worker.queries.ads.page import Page, indexed_page
from worker.queries.site import Site

IAB_CONTENT_3_1 = 9
"""Its number in AdCOM's list of category taxonomies, which both `cattax` and `segtax` use."""

_PROVIDER = "kp-enrich"
_MOST_KEYWORDS = 10
_LONGEST_VALUE = 40  # Google Ad Manager's limit.


@dataclass(frozen=True)
class PageContext:
    """`site` merges into a bid request's `site`, and `key_values` into the ad server's page targeting."""

    id: str
    site: dict[str, Any]
    key_values: dict[str, list[str]]


def page_context(site: Site, document_id: str, *, in_index: str | None = None) -> PageContext:
    """The context of an indexed page."""
    return _context(site, site.document(document_id, in_index))


def page_context_at(site: Site, url: str) -> PageContext:
    """The context of the page that has this address in the setting `url_field`."""
    return _context(site, document_at(site, url))


def _context(site: Site, hit: dict[str, Any]) -> PageContext:
    page = indexed_page(site, hit["_source"])
    floor = site.settings.relevance_floor
    keywords = [phrase.key for phrase in page.phrases if phrase.weight >= floor][:_MOST_KEYWORDS]
    key_values = {
        "kp_keyword": _values(keywords),
        "kp_category": _values([*page.categories]),
        "kp_sensitive": _values(page.risks),
        "kp_safe": ["no" if page.risks else "yes"],
    }
    return PageContext(hit["_id"], _site_fields(page, keywords, key_values), key_values)


def _site_fields(page: Page, keywords: list[str], key_values: dict[str, list[str]]) -> dict[str, Any]:
    """Sensitive topics are categories of IAB's taxonomy too, which is how buyers come to avoid them."""
    is_iab, risks = page.extractor.taxonomy.is_iab, [it for it in page.risks if it != UNCHECKED]
    standard = [*(page.categories if is_iab else ()), *risks]
    fields: dict[str, Any] = {}
    content: dict[str, Any] = {}
    if keywords:  # Commas stand between them.
        fields["keywords"] = content["keywords"] = ",".join(it.replace(",", "") for it in keywords)
    if standard:
        fields |= {"cattax": IAB_CONTENT_3_1, "pagecat": standard}
        content |= {"cattax": IAB_CONTENT_3_1, "cat": standard}
        content["data"] = [_segments(standard) | {"ext": {"segtax": IAB_CONTENT_3_1}}]
    if page.categories and not is_iab:  # Segments without a `segtax` are the publisher's own.
        content.setdefault("data", []).append(_segments([*page.categories]))
    safety = {name: key_values[name] for name in ("kp_safe", "kp_sensitive")}
    return fields | ({"content": content} if content else {}) | {"ext": {"data": safety}}


def _segments(ids: list[str]) -> dict[str, Any]:
    return {"name": _PROVIDER, "segment": [{"id": it} for it in ids]}


def _values(texts: list[str]) -> list[str]:
    """Ad servers reserve most punctuation, and ignore case. Of a long value the end says most."""
    values = (
        "_".join(re.sub(r"[\s\-/:-@\[-`{-~!-&(-,.]", " ", it.replace("'", "")).lower().split())
        for it in texts
    )
    return [*dict.fromkeys(value[-_LONGEST_VALUE:].lstrip("_") for value in values if value)]
