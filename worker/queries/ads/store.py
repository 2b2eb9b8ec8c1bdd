"""The hidden index that holds a site's ads, and the lists of negative keywords that they share."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

from worker import jsonio
from worker.cluster.gateway import failure, path
from worker.cluster.hidden import HiddenIndex
from worker.errors import NotFoundError, RequestError, SettingsError
from worker.queries.ads.inventory import Ad, NegativeList
from worker.queries.site import Site

FORMAT = 2
"""Kept in the mapping and in each ad. A release refuses a higher one.

Format 1 has the same mapping, and its ads lack only the fields that are optional.
"""
PROBES = "probes"
"""The field by which pages find ads."""

_FIELDS = [field.name for field in fields(Ad) if field.name != "origin"]
_ALWAYS_STORED = ("keywords", "negative_keywords", "bid", "title", "url")
_BULK_BYTES = 900_000  # Under the 1 MB that proxies often allow.
_INDEX = HiddenIndex(
    description="an index of ads",
    setting="KP_ADS_INDEX",
    mark="kp_enrich_ads_format",
    format=FORMAT,
    properties={
        "id": {"type": "keyword"},
        "bid": {"type": "double"},
        PROBES: {"type": "keyword", "doc_values": False},
    },
)


def index_name(site: Site) -> str:
    """Each configured index has its own ads, unless `ads_index` names one to share."""
    name = site.settings.ads_index or f"kp-enrich-ads-{site.config.name.lower().replace('*', '')[:200]}"
    if "*" in name or not site.config.is_name(name):
        raise SettingsError(f"ads_index must be the name of one index, not {name!r}")
    return name


def has_ads(site: Site) -> bool:
    """Whether ads were ever loaded. Refuses an index that is not ours, or is too new."""
    return _INDEX.exists(site.cluster, index_name(site))


def require_ads(site: Site) -> None:
    if not has_ads(site):
        raise NotFoundError(f"{site.config.name} has no ads yet: run `kp-enrich ads load FILE`", 404, "")


def create(site: Site) -> None:
    _INDEX.create(site.cluster, index_name(site))


def encode(ad: Ad, probes: Iterable[str], load: str) -> bytes:
    """`load` is random, and tells one load from another."""
    source = {name: value for name in _FIELDS if (value := getattr(ad, name)) or name in _ALWAYS_STORED}
    return jsonio.dumps({"format": FORMAT, **source, "load": load, PROBES: sorted(probes)})


def decode(site: Site, hit: Mapping[str, Any]) -> Ad:
    source = hit.get("_source", {})
    _INDEX.check_format(index_name(site), source.get("format"))
    return Ad(**{name: source[name] for name in _FIELDS if name in source})


def list_id(name: str) -> str:
    """The `_id` of a list. No ad's ID holds a null character."""
    return f"\0{name}"


def encode_list(shared: NegativeList) -> bytes:
    source = {"format": FORMAT, "list": shared.name, "negative_keywords": [*shared.negative_keywords]}
    return jsonio.dumps(source)


def get_ad(site: Site, ad_id: str) -> Ad:
    for hit in search_ads(site, {"query": {"term": {"id": ad_id}}}):
        return decode(site, hit)
    require_ads(site)
    raise NotFoundError(f"no ad has the ID {ad_id[:80]!r}", 404, "")


def get_lists(site: Site, names: Collection[str]) -> dict[str, list[str]]:
    """The negative keywords of those of these lists that are loaded."""
    if not names:
        return {}
    body = {"query": {"ids": {"values": [*map(list_id, names)]}}}
    is_few = len(names) <= 1000
    hits = (
        search_ads(site, body | {"size": len(names)}) if is_few else site.cluster.scan(index_name(site), body)
    )
    return {hit["_source"]["list"]: hit["_source"]["negative_keywords"] for hit in hits}


def search_ads(site: Site, body: Mapping[str, Any]) -> list[dict[str, Any]]:
    return list(_search(site, {**body, "track_total_hits": False})["hits"])


def version(site: Site, most: int) -> object:
    """What differs after any change to the ads; None if there are more than `most`.

    The cluster answers from its cache while nothing changes. Raises NotFoundError if there are no ads.
    """
    body = {
        "size": 1,
        "sort": {"_seq_no": "desc"},
        "_source": ["format", "load"],
        "track_total_hits": most + 1,
    }
    found = _search(site, body, request_cache=True)
    return (found["total"]["value"], found["hits"]) if found["total"]["value"] <= most else None


def put(site: Site, sources: Mapping[str, bytes]) -> list[str]:
    """Write sources by their `_id`, and return the IDs that are new."""
    results = _write(site, ((jsonio.dumps({"index": {"_id": id_}}), body) for id_, body in sources.items()))
    return [id_ for id_, result in zip(sources, results, strict=True) if result == "created"]


def delete(site: Site, ids: Collection[str]) -> list[str]:
    """Delete by `_id`, and return the IDs that were there."""
    results = _write(site, ((jsonio.dumps({"delete": {"_id": id_}}),) for id_ in ids))
    return [id_ for id_, result in zip(ids, results, strict=True) if result == "deleted"]


def _search(site: Site, body: Mapping[str, Any], **parameters: Any) -> Any:
    try:
        return site.cluster.search(index_name(site), body, **parameters)["hits"]
    except RequestError:
        require_ads(site)
        raise


def _write(site: Site, actions: Iterable[Sequence[bytes]]) -> list[str]:
    """Send bulk actions, make them searchable, and return each one's result."""
    name, results = index_name(site), []
    for lines in _bulks(actions):
        for item in site.cluster.bulk(lines, name, filter_path="items.*.result,items.*.status,items.*.error"):
            if "error" in item:
                raise failure(item["status"], item["error"], f"a write to {name}")
            results.append(item["result"])
    if results:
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
