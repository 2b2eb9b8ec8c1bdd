"""Finding ads that an earlier release loaded, which spelt some words otherwise: `colour` is now `color`."""

from collections import defaultdict
from itertools import islice
from weakref import WeakKeyDictionary

from worker.queries.ads import keywords, probes, store
from worker.queries.site import Site

_BATCH = 2000
_known: WeakKeyDictionary[Site, probes.OldNames] = WeakKeyDictionary()


def old_probes(site: Site) -> probes.OldNames:
    """For each probe that some ad holds under an earlier name, those names. Such ads are read once."""
    if site not in _known:
        _known[site] = _read(site)
    return _known[site]


def _read(site: Site) -> probes.OldNames:
    names: defaultdict[str, set[str]] = defaultdict(set)
    query = {"bool": {"must_not": {"term": {probes.FIELD: probes.mark()}}}}
    if not store.search_ads(site, {"query": query, "size": 1}):
        return {}
    store.require_ads(site)
    hits = site.cluster.scan(store.index_name(site), {"query": query}, page_size=_BATCH)
    while batch := [*islice(hits, _BATCH)]:
        ads = [store.decode(site, hit) for hit in batch]
        parsed = iter(keywords.parse([keyword for ad in ads for keyword in ad.keywords], site.extractor))
        for ad, hit in zip(ads, batch, strict=True):
            now = {*map(probes.probe, islice(parsed, len(ad.keywords)))}
            held = {*hit["_source"][probes.FIELD]}
            for probe in now - held:
                names[probe] |= held - now or held
    return dict(names)
