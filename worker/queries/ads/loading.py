"""Changing a site's ads."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace as with_fields
from itertools import islice
from typing import NamedTuple

import kp_core
from kp_core import Taxonomy
from kp_core.errors import InputError, OptionError
from worker.cluster.stored import UNCHECKED
from worker.queries.ads import keywords, probes, store
from worker.queries.ads.inventory import Ad, Entry, NegativeList, Paused
from worker.queries.site import Site

_BATCH = 1000


class Loaded(NamedTuple):
    """How many ads a load added, wrote over and removed."""

    added: int
    updated: int
    removed: int


def load_ads(site: Site, ads: Iterable[Entry], *, replace: bool = False) -> Loaded:
    """Add ads and lists, or write over those of the same name, and remove paused ads.

    With `replace`, then remove all other ads, and the lists that are neither given nor used.
    Everything is checked before the first write, so a fault changes nothing. Safe to repeat.
    """
    exists, load = store.has_ads(site), _Load(site.extractor)
    entries = iter(ads)
    while batch := [*islice(entries, _BATCH)]:
        load.add(batch)
    if not (load.ads or load.lists or load.paused):
        raise InputError("there are no ads to load")
    if replace and not (load.ads or load.paused):
        raise InputError("there are only lists to load, so replacing would remove every ad")
    wanted = [name for name in load.users if store.list_id(name) not in load.lists]
    for name in sorted({*wanted} - store.get_lists(site, wanted if exists else ()).keys()):
        raise load.users[name].error(f"no list is named {name!r}: load it before the ad, or with it")

    if not exists:
        store.create(site)
    store.put(site, load.lists)  # First, so that no ad is ever without its lists.
    added = len(store.put(site, load.ads))
    unwanted = load.paused - load.ads.keys()
    unused_lists: set[str] = set()
    if replace:
        kept = {*load.ads, *load.lists, *map(store.list_id, load.users)}
        for hit in site.cluster.scan(store.index_name(site), {"_source": False}, page_size=5000):
            if hit["_id"] not in kept:
                (unused_lists if hit["_id"].startswith(store.list_id("")) else unwanted).add(hit["_id"])
    removed = len(store.delete(site, unwanted))
    store.delete(site, unused_lists)
    return Loaded(added, len(load.ads) - added, removed)


def remove_ads(site: Site, ad_ids: Sequence[str]) -> list[str]:
    """Remove ads, and return the IDs of those that were there."""
    store.require_ads(site)
    ids = dict.fromkeys([ad_ids] if isinstance(ad_ids, str) else ad_ids)
    return store.delete(site, [id_ for id_ in ids if not id_.startswith(store.list_id(""))])


class _Load:
    """Checks what is to be loaded, and keeps it encoded, by `_id`."""

    def __init__(self, extractor: "kp_core.Extractor") -> None:
        self._extractor, self._token = extractor, secrets.token_hex(4)
        self.ads: dict[str, bytes] = {}
        self.lists: dict[str, bytes] = {}
        self.paused: set[str] = set()
        self.users: dict[str, Ad] = {}
        """An ad that uses each list."""

    def add(self, entries: Sequence[Entry]) -> None:
        self.paused |= {it.id for it in entries if isinstance(it, Paused)}
        for shared in (it for it in entries if isinstance(it, NegativeList)):
            check_keywords([shared], self._extractor)
            if (id_ := store.list_id(shared.name)) in self.lists:
                raise shared.error(f"an earlier list is named {shared.name!r} too")
            self.lists[id_] = store.encode_list(shared)
        ads = [with_topic_ids(it, self._extractor.taxonomy) for it in entries if isinstance(it, Ad)]
        check_keywords(ads, self._extractor)
        for ad, own in zip(ads, probes.of_ads(ads, self._extractor), strict=True):
            if ad.id in self.ads:
                raise ad.error(
                    f"an earlier ad has the id {ad.id!r} too: give each ad once, with all keywords"
                )
            self.ads[ad.id] = store.encode(ad, own, self._token)
            for name in ad.negative_lists:
                self.users.setdefault(name, ad)


def check_keywords(entries: Sequence[Ad | NegativeList], extractor: "kp_core.Extractor") -> None:
    """Refuse a keyword that could never match, and name its ad or list."""
    typed = [keyword for it in entries for keyword in (*getattr(it, "keywords", ()), *it.negative_keywords)]
    try:
        keywords.check(keywords.parse(typed, extractor))
    except InputError as error:
        if len(entries) == 1:
            raise entries[0].error(error) from None
        for entry in entries:
            check_keywords([entry], extractor)


def with_topic_ids(ad: Ad, taxonomy: Taxonomy) -> Ad:
    """The ad with an ID for each category and sensitive topic that it names."""
    if not (ad.categories or ad.excluded_categories or ad.allow_sensitive):
        return ad
    try:
        return with_fields(
            ad,
            categories=_ids(ad.categories, taxonomy),
            excluded_categories=_ids(ad.excluded_categories, taxonomy),
            allow_sensitive=_allowed(ad.allow_sensitive),
        )
    except OptionError as error:
        raise ad.error(error) from None


def _ids(names: Iterable[str], taxonomy: Taxonomy) -> list[str]:
    return [*dict.fromkeys(taxonomy.find(name).id for name in names)]


def _allowed(names: Sequence[str]) -> list[str]:
    """A sensitive topic has a long name, so a word of it will do if no other has it, such as "crime"."""
    topics, found = Taxonomy.sensitive(), list[str]()
    for name in names:
        word = name.strip().lower()
        having = [it.id for it in topics if word in it.name.lower().replace(",", "").split()]
        if word in ("all", UNCHECKED):
            found += [UNCHECKED, *(it.id for it in topics if word == "all")]
        else:
            found += having if len(having) == 1 else [topics.find(name).id]
    return [*dict.fromkeys(found)]
