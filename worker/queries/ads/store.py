"""The hidden index that holds a site's ads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import kp_core
from kp_core.errors import InputError
from worker import jsonio
from worker.cluster.gateway import failure, path
from worker.cluster.hidden import HiddenIndex
from worker.errors import NotFoundError, RequestError, SettingsError
from worker.queries.ads import keywords, probes
from worker.queries.ads.inventory import Ad
from worker.queries.site import Site

FORMAT = 1
"""Kept in the mapping and in each ad. A release refuses a higher one."""

_FIELDS = ("id", "keywords", "negative_keywords", "bid", "title", "url")
SOURCE = ["format", *_FIELDS]
_BATCH = 1000
_BULK_BYTES = 900_000  # Under the 1 MB that proxies often allow.
_INDEX = HiddenIndex(
    description="an index of ads",
    setting="KP_ADS_INDEX",
    mark="kp_enrich_ads_format",
    format=FORMAT,
    properties={
        "id": {"type": "keyword"},
        "bid": {"type": "double"},
        probes.FIELD: {"type": "keyword", "doc_values": False},
    },
)


class Loaded(NamedTuple):
    """How many ads a load added, wrote over and removed."""

    added: int
    updated: int
    removed: int


def index_name(site: Site) -> str:
    """Each configured index has its own ads, unless `ads_index` names one to share."""
    name = site.settings.ads_index or f"kp-enrich-ads-{site.config.name.lower().replace('*', '')[:200]}"
    if "*" in name or not site.config.is_name(name):
        raise SettingsError(f"ads_index must be the name of one index, not {name!r}")
    return name


def load_ads(site: Site, ads: Iterable[Ad], *, replace: bool = False) -> Loaded:
    """Add ads, or write over those with the same ID. With `replace`, then remove all others.

    Every ad is checked before the first is written, so a bad one changes nothing. Safe to repeat.
    """
    exists = has_ads(site)
    sources = _encode_all(ads, site.extractor)
    if not sources:
        raise InputError("there are no ads to load")
    if not exists:
        _INDEX.create(site.cluster, index_name(site))
    results = _write(site, ((jsonio.dumps({"index": {"_id": id_}}), body) for id_, body in sources.items()))
    added = results.count("created")
    others = []
    if replace:
        hits = site.cluster.scan(index_name(site), {"_source": False}, page_size=5000)
        others = [hit["_id"] for hit in hits if hit["_id"] not in sources]
    return Loaded(added, len(results) - added, len(remove_ads(site, others)) if others else 0)


def remove_ads(site: Site, ad_ids: Sequence[str]) -> list[str]:
    """Remove ads, and return the IDs of those that were there."""
    ids = [*dict.fromkeys([ad_ids] if isinstance(ad_ids, str) else ad_ids)]
    if not has_ads(site):
        raise _no_ads(site)
    results = _write(site, ((jsonio.dumps({"delete": {"_id": id_}}),) for id_ in ids))
    return [id_ for id_, result in zip(ids, results, strict=True) if result == "deleted"]


def get_ad(site: Site, ad_id: str) -> Ad:
    for hit in search_ads(site, {"query": {"term": {"id": ad_id}}}):
        return decode(site, hit)
    raise NotFoundError(f"no ad has the ID {ad_id[:80]!r}", 404, "")


def search_ads(site: Site, body: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The hits of a search for ads. It looks at the index itself only when there are none."""
    try:
        answer = site.cluster.search(index_name(site), {**body, "_source": SOURCE, "track_total_hits": False})
    except RequestError:
        require_ads(site)
        raise
    if not (hits := answer["hits"]["hits"]):
        require_ads(site)
    return list(hits)


def require_ads(site: Site) -> None:
    if not has_ads(site):
        raise _no_ads(site)


def decode(site: Site, hit: Mapping[str, Any]) -> Ad:
    source = hit.get("_source", {})
    _INDEX.check_format(index_name(site), source.get("format"))
    return Ad(**{name: source[name] for name in _FIELDS})


def _encode_all(ads: Iterable[Ad], extractor: "kp_core.Extractor") -> dict[str, bytes]:
    sources: dict[str, bytes] = {}
    ads = iter(ads)
    while batch := list(islice(ads, _BATCH)):
        try:
            typed = [keyword for ad in batch for keyword in (*ad.keywords, *ad.negative_keywords)]
            parsed = iter(keywords.parse(typed, extractor))
        except InputError:
            parsed = None  # Each ad is parsed by itself, to name the one at fault.
        for ad in batch:
            typed = [*ad.keywords, *ad.negative_keywords]
            try:
                own = [*islice(parsed, len(typed))] if parsed else keywords.parse(typed, extractor)
                keywords.check(own)
            except InputError as error:
                raise ad.error(error) from None
            if ad.id in sources:
                raise ad.error(
                    f"an earlier ad has the id {ad.id!r} too: give each ad once, with all keywords"
                )
            source = {"format": FORMAT} | {name: getattr(ad, name) for name in _FIELDS}
            source[probes.FIELD] = sorted({probes.mark(), *map(probes.probe, own[: len(ad.keywords)])})
            sources[ad.id] = jsonio.dumps(source)
    return sources


def _write(site: Site, actions: Iterable[Sequence[bytes]]) -> list[str]:
    """Send bulk actions, make them searchable, and return each one's result."""
    name, results = index_name(site), []
    for lines in _bulks(actions):
        for item in site.cluster.bulk(lines, name, filter_path="items.*.result,items.*.status,items.*.error"):
            if "error" in item:
                raise failure(item["status"], item["error"], f"a write to {name}")
            results.append(item["result"])
    site.cluster.request("POST", path(name, "_refresh"))
    return results


def _bulks(actions: Iterable[Sequence[bytes]]) -> Iterator[list[bytes]]:
    lines: list[bytes] = []
    size = 0
    for action in actions:
        if (size := size + (needed := sum(map(len, action)))) > _BULK_BYTES and lines:
            yield lines
            lines, size = [], needed
        lines += action
    yield lines


def has_ads(site: Site) -> bool:
    """Whether ads were ever loaded. Refuses an index that is not ours, or is too new."""
    return _INDEX.exists(site.cluster, index_name(site))


def _no_ads(site: Site) -> NotFoundError:
    return NotFoundError(f"{site.config.name} has no ads yet: run `kp-enrich ads load FILE`", 404, "")
