"""Fill and precision of each page's best ad, and how often a keyword in the wrong sense is turned away.

The campaigns, the sections that each one wants, and `_senses.tsv` are model-written.
"""

import csv
import random
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.frame import Bench, Row
from kp_core import Extractor, Fields
from kp_core.compiled import Array
from worker.files import read_records
from worker.queries import Ad
from worker.queries.ads.page import Page, extracted_pages
from worker.queries.ads.relevance import Floors, fit, is_literal, relevance
from worker.queries.ads.suitability import topic_objection
from worker.queries.ads.targeting import Targeting, read_targeting
from worker.queries.ads.vectors import unit
from worker.settings import Settings

DEFAULTS = Floors(Settings.relevance_floor, Settings.similarity_floor, Settings.sense_floor)
TARGETS = {
    "headlines": (0.4, 0.8),
    "articles": (0.6, 0.85),
    "articles but for health and science": (0.6, 0.85),
}
"""The least fill and precision. Those two feeds mix diet, medicine and parenting."""
SENSES = ("in the right sense", "in a wrong sense", "beside keywords drawn at random")

_SECTIONS = {"art_and_culture": "entertainment", "fashion": "style & beauty", "health": "wellness"}
"""The section of each of 500N's feeds that does not have its name."""

Labelled = list[tuple[Page, str]]
"""Pages with their sections."""
Quality = dict[str, tuple[float, float]]
"""For each set of pages: right ads over the pages that some campaign wants, and over all ads that show."""


class Campaigns:
    """The campaigns of the data folder, and the pages of one split that they are tried on."""

    def __init__(self, bench: Bench, extractor: Extractor, split: str) -> None:
        records = [record.data for record in read_records([bench.data / "campaigns.jsonl"], ["keywords"])]
        self._wants = {it["id"]: it["sections"] for it in records}
        self.targeting = read_targeting([Ad(it["id"], it["keywords"]) for it in records], extractor)
        short, full = bench.corpus("sections", split), bench.corpus("500n", split)
        articles = _labelled(full, [_SECTIONS.get(it["category"], it["category"]) for it in full], extractor)
        sets = (
            _labelled(short, [it["section"] for it in short], extractor),
            articles,
            [(page, section) for page, section in articles if section not in ("wellness", "science")],
        )
        self.pages = dict(zip(TARGETS, sets, strict=True))

    def quality(self, floors: Floors) -> Quality:
        pages = self.pages.items()
        return self.score(
            {name: [best_ad(it, self.targeting, floors) for it, _ in own] for name, own in pages}
        )

    def score(self, best: Mapping[str, Sequence[str | None]]) -> Quality:
        """Given each page's best ad, if it has one."""
        return {
            name: fill_and_precision(best[name], [section for _, section in pages], self._wants)
            for name, pages in self.pages.items()
        }


def best_ad(page: Page, targeting: Sequence[Targeting], floors: Floors) -> str | None:
    """All bids are equal, and no campaign has negative keywords."""
    fitting = [
        (not is_literal(matches), -relevance(matches), it.ad.id)
        for it in targeting
        if not topic_objection(page, it.ad) and (matches := fit(page, it, floors).matches)
    ]
    return min(fitting)[-1] if fitting else None


def fill_and_precision(
    best: Sequence[str | None], sections: Sequence[str], wants: Mapping[str, Sequence[str]]
) -> tuple[float, float]:
    """Given each page's best ad and its section, and the sections that each ad wants."""
    shown = [section in wants[ad] for section, ad in zip(sections, best, strict=True) if ad]
    wanted = sum(any(section in own for own in wants.values()) for section in sections)
    return sum(shown) / wanted, sum(shown) / max(len(shown), 1)


class Senses:
    """Ads whose first keyword has several senses, on the stories of `wire` that have that word.

    A story's section says which sense it means.
    """

    def __init__(self, bench: Bench, extractor: Extractor, split: str) -> None:
        records = [it for it in bench.corpus("wire") if zlib.crc32(it["id"].encode()) % 2 == (split == "dev")]
        pages = _labelled(records, [it["subjects"][0] for it in records], extractor)
        with Path(__file__).with_name("_senses.tsv").open(encoding="utf-8") as file:
            rows = [*csv.DictReader(file, delimiter="\t", restval="")]
        chance, typed = random.Random(0), [row["keywords"].split("; ") for row in rows]
        self._uses: dict[str, list[tuple[Page, Targeting]]] = {kind: [] for kind in SENSES}
        for row, keywords in zip(rows, typed, strict=True):
            [ad] = read_targeting([Ad("ad", keywords)], extractor)
            for page, section in pages:
                if _matches(page, ad, DEFAULTS._replace(sense=-1)):
                    strangers = [own[-1] for own in chance.sample(typed, 2)]
                    [mixed] = read_targeting([Ad("ad", [keywords[0], *strangers])], extractor)
                    for kind, column, targeting in zip(
                        SENSES, ("right", "wrong", "right"), (ad, ad, mixed), strict=True
                    ):
                        self._uses[kind] += [(page, targeting)] if section in row[column].split() else []

    def quality(self, floors: Floors) -> dict[str, float]:
        """The share of each kind of literal match that still counts."""
        return {
            kind: sum(_matches(*it, floors) for it in uses) / len(uses) for kind, uses in self._uses.items()
        }


def margin(found: Quality) -> float:
    """By how much the worst figure beats its target, but for that of all articles, which no floor meets."""
    pairs = (
        pair for name in found if name != "articles" for pair in zip(found[name], TARGETS[name], strict=True)
    )
    return min(value - target for value, target in pairs)


def rows(bench: Bench, extractor: Extractor) -> Iterator[Row]:
    campaigns = Campaigns(bench, extractor, "test")
    ours = campaigns.quality(DEFAULTS)
    for name, kind, value, target in _figures(ours, TARGETS):
        yield Row(name, value, kind, at_least=target)
    for name, kind, value, literal in _figures(ours, campaigns.quality(DEFAULTS._replace(similarity=2))):
        yield Row(name, value, kind, "literal matches alone", literal)
    for kind, share in Senses(bench, extractor, "test").quality(DEFAULTS).items():
        yield Row(f"One-word keywords that still match, {kind}", share, "share")


def encoder_rows(
    bench: Bench, extractor: Extractor, peer: str, encode: Callable[[list[Any]], Array]
) -> Iterator[Row]:
    """Beside a sentence encoder, which keeps off the same sensitive pages and has its floor from `dev`."""

    def by_floor(campaigns: Campaigns) -> dict[int, Quality]:
        ads = [it.ad for it in campaigns.targeting]
        themes = unit(
            np.array([encode([{"title": "", "text": it} for it in ad.keywords]).sum(axis=0) for ad in ads])
        )
        cosines = {}
        for name, own in campaigns.pages.items():
            vectors = encode([{"title": page.document.title, "text": page.document.text} for page, _ in own])
            cosines[name] = 100 * vectors @ themes.T * np.array([[not page.risks] for page, _ in own])
        return {
            floor: campaigns.score(
                {
                    name: [ads[it.argmax()].id if it.max() >= floor else None for it in own]
                    for name, own in cosines.items()
                }
            )
            for floor in range(10, 50)
        }

    dev, test = by_floor(Campaigns(bench, extractor, "dev")), Campaigns(bench, extractor, "test")
    theirs = by_floor(test)[max(dev, key=lambda floor: margin(dev[floor]))]
    for name, kind, value, baseline in _figures(test.quality(DEFAULTS), theirs):
        yield Row(name, value, kind, peer, baseline)


def _figures(
    ours: Quality, others: Mapping[str, tuple[float, float]]
) -> Iterator[tuple[str, str, float, float]]:
    for name, own in ours.items():
        for kind, value, other in zip(("fill", "precision"), own, others[name], strict=True):
            yield f"Ads on {name}", kind, value, other


def _matches(page: Page, targeting: Targeting, floors: Floors) -> bool:
    """Whether the first keyword matches literally."""
    found = fit(page, targeting, floors).matches
    return any(it.keyword == targeting.ad.keywords[0] and is_literal([it]) for it in found)


def _labelled(records: Sequence[dict[str, str]], sections: Sequence[str], extractor: Extractor) -> Labelled:
    return [*zip(extracted_pages([*map(Fields().document, records)], extractor), sections, strict=True)]
