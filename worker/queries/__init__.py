"""What the stored fields are for: search with facets, and contextual ads. docs/queries.md has examples.

Each query is one function that takes a `Site`. The commands and the HTTP endpoints call these.
"""

from worker.queries.ads.explaining import Explanation, explain_ads, explain_ads_for_text
from worker.queries.ads.files import read_ads
from worker.queries.ads.inventory import Ad, NegativeList, Paused
from worker.queries.ads.loading import load_ads, remove_ads
from worker.queries.ads.matching import match_ads, match_ads_to_text
from worker.queries.ads.openrtb import PageContext, page_context, page_context_at
from worker.queries.ads.reach import MatchedPage, Reach, find_pages, find_pages_for_keywords
from worker.queries.ads.relevance import Match
from worker.queries.ads.verdicts import MatchedAd, WithheldAd
from worker.queries.browsing import Results, search
from worker.queries.categories import CategoryCount, find_categories
from worker.queries.facets import Facet, find_facets
from worker.queries.filters import Filter, find_filters
from worker.queries.hits import Hit
from worker.queries.reading import Reading, read_document, read_text
from worker.queries.related import Related, find_related
from worker.queries.site import Site, connect
from worker.queries.trending import Trend, Trends, find_trending
from worker.queries.write_time import enrich_actions, stored_members

__all__ = [
    "Ad",
    "CategoryCount",
    "Explanation",
    "Facet",
    "Filter",
    "Hit",
    "Match",
    "MatchedAd",
    "MatchedPage",
    "NegativeList",
    "PageContext",
    "Paused",
    "Reach",
    "Reading",
    "Related",
    "Results",
    "Site",
    "Trend",
    "Trends",
    "WithheldAd",
    "connect",
    "enrich_actions",
    "explain_ads",
    "explain_ads_for_text",
    "find_categories",
    "find_facets",
    "find_filters",
    "find_pages",
    "find_pages_for_keywords",
    "find_related",
    "find_trending",
    "load_ads",
    "match_ads",
    "match_ads_to_text",
    "page_context",
    "page_context_at",
    "read_ads",
    "read_document",
    "read_text",
    "remove_ads",
    "search",
    "stored_members",
]
