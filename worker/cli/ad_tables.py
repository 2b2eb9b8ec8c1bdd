"""What `kp-enrich ads` prints for people to read."""

from collections.abc import Sequence

from worker.cli.output import plain
from worker.cli.tables import table
from worker.queries import Explanation, Match, MatchedAd, Reach
from worker.queries.ads.keywords import Kind


def ads_table(ads: Sequence[MatchedAd]) -> str:
    rows = (
        (ad.id, ad.title, f"{ad.score:.2f}", f"{ad.relevance:.2f}", f"{ad.bid:g}", _why(ad.matches))
        for ad in ads
    )
    return table(["Ad", "Title", "Score", "Relevance", "Bid", "Matched"], rows)


def explanation(found: Explanation) -> str:
    categories = "; ".join(f"{it.name} ({it.score:.2f})" for it in found.categories) or "none"
    topics = (
        "not checked" if found.sensitive is None else "; ".join(it.name for it in found.sensitive) or "no"
    )
    text = f"Categories: {plain(categories)}\nSensitive: {topics}\n"
    text += ads_table(found.shown) if found.shown else "No ad shows.\n"
    if found.withheld:
        rows = ((ad.id, _why(ad.matches), ad.detail) for ad in found.withheld)
        text += table(["Withheld", "Matched", "Why"], rows)
    return text


def pages_table(found: Reach) -> str:
    rows = ((it.id, it.title, f"{it.relevance:.2f}", _why(it.matches)) for it in found.pages)
    return table(["Page", "Title", "Relevance", "Matched"], rows)


def reach_line(found: Reach) -> str:
    count = f"{found.reach:,} page{'' if found.reach == 1 else 's'}"
    if found.exact:
        return f"Reach: {count}"
    bounds = f"{found.at_least:,} to {found.at_most:,} with 95% confidence"
    return f"Reach: about {count} ({bounds}; --depth reads more)"


def _why(matches: Sequence[Match]) -> str:
    """An arrow stands for a literal match, and ≈ for one in meaning."""
    met: dict[str, list[str]] = {}
    for it in matches:
        if it.kind is Kind.CATEGORY:
            return f"the category {it.keyword}"
        if it.kind is Kind.RELATED:
            return f"{it.keyword} ≈ {', '.join(it.phrases)}"
        met.setdefault(it.keyword, []).append(" + ".join(it.phrases))
    return "; ".join(f"{keyword} → {', '.join(phrases)}" for keyword, phrases in met.items())
