"""What a process holds in memory of some ads, which their probes would find less well or not at all.

Of a small inventory it holds every ad's theme, which makes the search by meaning exact. Of a large one it
holds only the ads whose probes are outdated, because another release, model or list of synonyms made them.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

import kp_core
from worker.queries.ads import probes, store
from worker.queries.ads.page import Page
from worker.queries.ads.relevance import INDIRECT
from worker.queries.ads.targeting import read_targeting
from worker.queries.ads.vectors import Vectors
from worker.queries.site import Site

SMALL_INVENTORY = 20_000
_BATCH = 2000
_ROUNDING = 1e-4

Scored = list[tuple[str, float]]
"""The IDs of ads with their scores, highest first."""


def related(ids: Sequence[str], themes: Vectors, bids: NDArray[Any], page: Page, floor: float) -> Scored:
    """Which of some ads are close enough to a page in meaning. This is far quicker than the whole rule."""
    if not ids or page.vector is None:
        return []
    found = themes @ page.vector
    rows = np.flatnonzero(found >= floor - _ROUNDING)
    relevances = (INDIRECT * found[rows].round(4).astype(float)).round(4)  # As the rule rounds.
    pairs = zip(map(ids.__getitem__, rows.tolist()), (relevances * bids[rows]).tolist(), strict=True)
    return sorted(pairs, key=lambda it: (-it[1], it[0]))


class HeldAds:
    """Read in one pass. `version` is that of a small inventory, and None for a large one."""

    def __init__(self, site: Site, extractor: "kp_core.Extractor", version: object) -> None:
        store.require_ads(site)
        self.mark, self.version = probes.mark(extractor), version
        self.old_names: defaultdict[str, set[str]] = defaultdict(set)
        """For each probe that some ad holds under an earlier name, those names: `~color` was `~colour`."""
        self.has_category_ads = not version
        """Whether there may be an ad without keywords."""
        self._ids: list[str] = []
        bids: list[float] = []
        themes: dict[str, list[Any]] = {language: [] for language in extractor.languages}
        current = [] if version else [probes.any_of([self.mark])]
        query = {"bool": {"filter": {"exists": {"field": "id"}}, "must_not": current}}
        hits = site.cluster.scan(store.index_name(site), {"query": query}, page_size=_BATCH)
        while batch := [*islice(hits, _BATCH)]:
            ads = [store.decode(site, hit) for hit in batch]
            self._ids += [ad.id for ad in ads]
            self.has_category_ads |= not all(ad.keywords for ad in ads)
            bids += [ad.bid for ad in ads]
            for language, own in themes.items():
                read = read_targeting(ads, extractor.only(language))
                own.append(np.array([targeting.theme for targeting in read]))
                for targeting, hit in zip(read, batch, strict=True):
                    for now in probes.of_keywords(targeting.keywords):
                        self._compare(now, hit["_source"][store.PROBES])
        self._bids = np.array(bids)
        self._themes = {language: np.concatenate(own) for language, own in themes.items() if own}

    def related(self, page: Page, floor: float) -> Scored:
        """Those that are close enough to a page in meaning."""
        return related(self._ids, self._themes[page.language], self._bids, page, floor) if self._ids else []

    def _compare(self, now: set[str], stored: list[str]) -> None:
        if missing := now.difference(stored):
            held = {probe for probe in stored if probe[0] in '="~+&'}
            for probe in missing:
                self.old_names[probe] |= held - now or held


_held: WeakKeyDictionary[Site, HeldAds] = WeakKeyDictionary()
_reading = Lock()


def held_ads(site: Site) -> HeldAds:
    """A small inventory is read again whenever it has changed, and the outdated ads of a large one once."""
    extractor, version = site.extractor, store.version(site, SMALL_INVENTORY)
    state = probes.mark(extractor), version
    with _reading:
        held = _held.get(site)
        if held is None or (held.mark, held.version) != state:
            held = _held[site] = HeldAds(site, extractor, version)
    return held
