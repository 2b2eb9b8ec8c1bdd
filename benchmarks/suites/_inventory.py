"""Enriched pages, and a made-up inventory of ads that bid on their phrases."""

import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from kp_core import Document
from worker.cluster import mapping, stored
from worker.cluster.gateway import path
from worker.queries import Ad, Site

_SHOP_WORDS = ("deals", "online", "cheap", "sale", "tickets", "gifts", "courses", "reviews")


def load_pages(site: Site, documents: Iterable[dict[str, str]]) -> list[str]:
    """Index documents with the fields that a worker would give them. Returns every page's every key."""
    cluster, extractor, keys = site.cluster, site.extractor, []
    cluster.request("PUT", path(site.config.name, "_mapping"), mapping.whole(cluster.engine, site.config))
    recipe, remaining = stored.recipe(extractor.fingerprint), iter(documents)
    while batch := list(itertools.islice(remaining, 1000)):
        texts = [Document.of(it["text"], it["title"]) for it in batch]
        lines = []
        for it, text, found in zip(batch, texts, extractor.analyze(texts), strict=True):
            value = stored.encode(found, stored.stamp(recipe, text))
            lines += [
                {"index": {"_id": it["id"]}},
                {name: it[name] for name in it if name != "id"} | {"_keyphrases": value},
            ]
            keys += value["phrases"]
        assert not any("error" in item for item in cluster.bulk(lines, site.config.name))
    cluster.request("POST", path(site.config.name, "_refresh"))
    return keys


def inventory(keys: Sequence[str], count: int, first: int = 0) -> Iterator[Ad]:
    """Ads of one to eight keywords, drawn as often as pages have them; a third have negative keywords."""
    for number in range(first, first + count):
        chance = random.Random(number)
        keywords = [_keyword(chance, keys) for _ in range(chance.randint(1, 8))]
        negatives = [chance.choice(keys).split()[-1] for _ in range(chance.choice([0, 0, 3]))]
        bid = round(chance.lognormvariate(0, 0.7) + 0.01, 2)
        yield Ad(str(number), keywords, negatives, bid, f"Ad {number}", f"https://example.com/{number}")


def themed_inventory(keys: Sequence[str], count: int) -> Iterator[Ad]:
    """Those ads with other keywords: broad ones from about one page, each with a word that shops add."""
    for ad in inventory(keys, count):
        chance = random.Random(ad.id)
        first = chance.randrange(len(keys))
        phrases = (" ".join(key.split()[-3:]) for key in keys[first : first + len(ad.keywords)])
        yield replace(ad, keywords=[f"{it} {chance.choice(_SHOP_WORDS)}" for it in phrases])


def _keyword(chance: random.Random, keys: Sequence[str]) -> str:
    words = chance.choice(keys).split()[-8:]
    part = " ".join(words[-chance.randint(1, len(words)) :])
    return chance.choice([f"[{' '.join(words)}]", f'"{part}"', part, " ".join(words)])
