"""The best pages for an ad: the cluster proposes them, and the rule of `match_ads` decides."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from kp_core.errors import InputError
from worker.cluster.layout import WORDS, Layout, scores, value_in
from worker.queries import limits
from worker.queries.ads import keywords as kw
from worker.queries.ads import store
from worker.queries.ads.keywords import Keyword, Kind
from worker.queries.ads.relevance import MOST_PHRASES, Match, indexed_weights, read_pages, relevance
from worker.queries.site import Site

_WORDS_A_SEARCH = 20  # Each word takes up to some 50 clauses, of the 1,024 that a search may have.
_MOST_A_ROUND = 1000
_GAP = 100  # Positions between the values of a text field.
_BY_RANK = ((1, 0.45), (3, 0.33))
_ANY_RANK = 0.2
_BY_REPEAT = ((2, 0.28), (3, 0.3))
"""The cluster cannot look up the weight of a phrase that it knows only a word of. Until the page is read,
usual figures stand in: for the first phrase, the first three or any, and for a second and third phrase."""

_PLURALS = (
    *(
        ("(?<![sxz])$", "s"),
        ("(?<=[sxzho])$", "es"),
        ("(?<![aeiou])y$", "ies"),
        ("fe?$", "ves"),
        ("is$", "es"),
    ),
    *(("man$", "men"), ("child$", "children"), ("person$", "people"), ("oo(?=(t|th|se)$)", "ee")),
    *(("ouse$", "ice"), ("um$", "a"), ("us$", "i")),
)


@dataclass(frozen=True)
class MatchedPage:
    """A page that an ad fits."""

    id: str
    index: str
    title: str
    relevance: float
    matches: list[Match]


@dataclass(frozen=True)
class Reach:
    """The best pages, and on how many in all the ad may show.

    Unless `exact`, there were more candidates than were read, and `reach` is an estimate.
    """

    reach: int
    exact: bool
    pages: list[MatchedPage]


def find_pages(
    site: Site, ad_id: str, *, size: int = limits.SIZE, floor: float | None = None, depth: int = limits.DEPTH
) -> Reach:
    """The best pages for a loaded ad. See `find_pages_for_keywords`."""
    ad = store.get_ad(site, ad_id)
    return find_pages_for_keywords(
        site, ad.keywords, ad.negative_keywords, size=size, floor=floor, depth=depth
    )


def find_pages_for_keywords(
    site: Site,
    keywords: Sequence[str],
    negative_keywords: Sequence[str] = (),
    *,
    size: int = limits.SIZE,
    floor: float | None = None,
    depth: int = limits.DEPTH,
) -> Reach:
    """The best pages for an ad with these keywords. `floor` stands in for the setting `relevance_floor`.

    The `depth` most promising candidates are read, and more if fewer than `size` of them pass.
    """
    if isinstance(keywords, str) or isinstance(negative_keywords, str):
        raise InputError("keywords must be a list")
    limits.check("size", size, 1, limits.MOST_SIZE)
    limits.check("depth", depth, 1, limits.MOST_DEPTH)
    limits.check("the number of keywords", len(keywords), 1, kw.MOST_KEYWORDS)
    limits.check("the number of negative keywords", len(negative_keywords), 0, kw.MOST_KEYWORDS)
    wanted, negatives = kw.parse(keywords, site.extractor), kw.parse(negative_keywords, site.extractor)
    kw.check([*wanted, *negatives])
    floor = site.floor(floor)

    pages: dict[tuple[str, str], MatchedPage] = {}
    reach, exact = 0.0, True
    for group in _groups([*{keyword.typed: keyword for keyword in wanted}.values()]):
        passed: dict[tuple[str, str], MatchedPage] = {}
        read = total = 0
        for hits, total in _candidates(site, group, max(size, depth), with_text=bool(negatives)):  # noqa: B007
            read += len(hits)
            passed |= {(it.index, it.id): it for it in _judge(site, hits, wanted, negatives, floor)}
            if read >= depth and len(passed) >= size:
                break
        # A page that several groups find counts for the one with its best keyword.
        own = {keyword.typed for keyword in group}
        reach += sum(page.matches[0].keyword in own for page in passed.values()) * total / max(read, 1)
        exact &= read >= total
        pages |= passed
    if not pages:
        site.explain_emptiness("phrases", searched_text=bool(negatives))
    best = sorted(pages.values(), key=lambda page: (-page.relevance, page.id, page.index))[:size]
    return Reach(len(pages) if exact else max(len(pages), round(reach)), exact, best)


def _groups(keywords: Sequence[Keyword]) -> Iterator[list[Keyword]]:
    group: list[Keyword] = []
    for keyword in keywords:
        if sum(len(each.terms) for each in (*group, keyword)) > _WORDS_A_SEARCH:
            yield group
            group = []
        group.append(keyword)
    yield group


def _candidates(
    site: Site, keywords: Sequence[Keyword], first: int, *, with_text: bool
) -> Iterator[tuple[list[dict[str, Any]], int]]:
    """Batches of the pages whose keyphrases have the keywords' words, each with how many there are."""
    fields = [*site.members("phrases", "scores", "weights"), *filter(None, [site.config.title_field])]
    if with_text:
        fields += [*site.members("stamp"), *site.config.source_fields]
    spelt = [(keyword, _spellings(site, keyword)) for keyword in keywords]
    body = {
        "query": site.layouts.query(
            lambda it: {"bool": {"should": [_clause(site, it, *pair) for pair in spelt]}}
        ),
        "_source": site.source_filter(fields),
        "track_total_hits": True,
    }
    start, size = 0, first
    while size := min(size, _MOST_A_ROUND, limits.MOST_DEPTH - start):
        found = site.search(body | {"from": start, "size": size})["hits"]
        yield found["hits"], found["total"]["value"]
        if (start := start + size) >= found["total"]["value"]:
            return
        size = first - start if first > start else start


def _clause(site: Site, layout: Layout, keyword: Keyword, spellings: list[str]) -> dict[str, Any]:
    """Finds the pages that a keyword may fit, and scores each with a stored weight or a guess."""
    field, weights = layout.names(WORDS)[0], layout.score_queries(spellings)
    if keyword.kind is Kind.EXACT:
        return {"dis_max": {"queries": weights}}
    needed: list[dict[str, Any]]
    if keyword.kind is Kind.PHRASE:
        needed = [{"bool": {"should": [{"match_phrase": {field: spelling}} for spelling in spellings]}}]
    else:
        needed = [{"match": {field: " ".join(forms)}} for forms in _forms(site, keyword)]
    word = {"span_term": {field: max(keyword.terms, key=len)}}
    weights += [_guess({"span_first": {"match": word, "end": _GAP * rank}}, it) for rank, it in _BY_RANK]
    best = {"dis_max": {"queries": [*weights, _guess({"match_all": {}}, _ANY_RANK)]}}
    repeats = [
        _guess({"span_near": {"clauses": [word] * times, "slop": _GAP * MOST_PHRASES, "in_order": True}}, it)
        for times, it in _BY_REPEAT
    ]
    return {"bool": {"filter": needed, "should": [best, *repeats]}}


def _guess(query: dict[str, Any], score: float) -> dict[str, Any]:
    return {"constant_score": {"filter": query, "boost": score}}


def _spellings(site: Site, keyword: Keyword) -> list[str]:
    """The keys that have the keyword's terms. A key keeps the plural of a name, or before its head."""
    terms = keyword.terms
    plurals = [
        " ".join((*terms[:at], form, *terms[at + 1 :]))
        for at, it in enumerate(terms)
        for form in _plurals(it)
    ]
    keys = site.extractor.keys([keyword.words, keyword.words.title(), " ".join(terms)])
    return sorted({*keys, *plurals} - {""})


def _forms(site: Site, keyword: Keyword) -> list[list[str]]:
    """For each term, the words that may stand for it in a key. A name keeps its British spelling."""
    typed = keyword.words.lower().split()
    terms = site.extractor.terms_many(typed)
    return [
        [term, *_plurals(term), *(word for word, own in zip(typed, terms, strict=True) if own == [term])]
        for term in keyword.terms
    ]


def _plurals(term: str) -> list[str]:
    """What may stand for a term in a key. A wrong guess finds nothing, so it does no harm."""
    forms = [re.sub(ending, plural, term) for ending, plural in _PLURALS if re.search(ending, term)]
    return forms + [f"{form}'s" for form in forms if re.search("en$|people$", form)]


def _judge(
    site: Site, hits: list[dict[str, Any]], wanted: list[Keyword], negatives: list[Keyword], floor: float
) -> Iterator[MatchedPage]:
    weighted = []
    for source in (hit.get("_source", {}) for hit in hits):
        document = site.config.fields.document(source)
        if negatives:
            weighted.append((indexed_weights(site, source, document) or {}, document))
        else:
            weighted.append((scores(value_in(source, site.config)), document))
    for hit, page in zip(hits, read_pages(weighted, site.extractor, floor), strict=True):
        if matches := page.matches(wanted, negatives):
            yield MatchedPage(hit["_id"], hit["_index"], page.document.title, relevance(matches), matches)
