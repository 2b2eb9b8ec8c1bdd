"""Enrichment at write time, `upgrade` and `remove`."""

import time
from collections.abc import Iterator

from elasticsearch import Elasticsearch, helpers

from benchmarks.frame import Bench, Row, best_seconds
from benchmarks.suites._rig import Rig, servers
from tests.support.enrichment import settings_of
from tests.support.release import released
from worker.queries import Site, enrich_actions

Documents = list[dict[str, str]]


def run(bench: Bench) -> Iterator[Row]:
    documents = list(bench.documents(bench.scaled(30_000, 1000)))
    with servers("elasticsearch-9") as rig:
        for some in documents[: len(documents) // 10], documents:
            yield from _rewriting(rig, some)
        with rig.index("write-time") as index:
            rig.kp("setup")
            yield from _write_time(rig, index, documents[: len(documents) // 3])


def _rewriting(rig: Rig, documents: Documents) -> Iterator[Row]:
    with rig.index(f"maintenance-{len(documents)}", documents):
        first = {"PYTHONPATH": released()}
        with rig.worker(**first):
            rig.kp("backfill", env=first)
        for arguments in (["upgrade"], ["remove", "--yes"]):
            started = time.perf_counter()
            rig.kp(*arguments)
            rate = len(documents) / (time.perf_counter() - started)
            yield Row(f"kp-enrich {arguments[0]}, {len(documents):,} documents", rate, "documents/s")


def _write_time(rig: Rig, index: str, documents: Documents) -> Iterator[Row]:
    actions = [{"_id": it["id"], "title": it["title"], "text": it["text"]} for it in documents]
    with Site(settings_of(rig.kp.env)) as site, Elasticsearch(rig.search.url) as client:
        texts = [site.config.fields.document(it) for it in documents]
        jobs = {
            "ours": lambda: list(enrich_actions(site, actions)),
            "bare": lambda: site.extractor.analyze(texts),
        }
        rates = {name: len(actions) / seconds for name, seconds in best_seconds(jobs).items()}
        yield Row("enrich_actions", rates["ours"], "documents/s", "analyze", rates["bare"])
        jobs = {
            "ours": lambda: helpers.bulk(client, enrich_actions(site, actions), index=index),
            "bare": lambda: helpers.bulk(client, actions, index=index),
        }
        rates = {name: len(actions) / it for name, it in best_seconds(jobs, 2, time.perf_counter).items()}
        yield Row("helpers.bulk with enrich_actions", rates["ours"], "documents/s", "without", rates["bare"])
