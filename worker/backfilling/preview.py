"""What a backfill would do, worked out from a sample without writing anything."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from worker.backfilling.control import writable
from worker.cluster import stored
from worker.cluster.documents import Fetcher, Found
from worker.cluster.gateway import Cluster
from worker.cluster.layout import Layout, value_in
from worker.cluster.sequence import START, Query, Shard
from worker.enriching.due import Need, assess
from worker.enriching.extractors import Extractors
from worker.settings import IndexSettings, Settings

_SAMPLE_SIZE = 1000
_SHOWN = 5


class SampledChange(NamedTuple):
    index: str  # type: ignore[assignment]
    id: str
    before: list[str]
    after: list[str]
    status: str


class Preview(NamedTuple):
    """`due` of the `sampled` documents would be written; `total` match."""

    total: int
    sampled: int
    due: int
    changes: list[SampledChange]
    left_out: list[str]


def preview(settings: Settings, config: IndexSettings, query: Query | None, force: bool) -> Preview:
    cluster, queries = Cluster(settings), [query] if query else []
    usable, left_out = writable(cluster, config)
    active = Extractors(settings).current(cluster, config, fresh=True)
    shards = [Shard(cluster, index, number) for index in usable for number in index.shards]
    extents = [shard.extent(queries, count=True) for shard in shards]
    total, fetcher = sum(count for _, count in extents), Fetcher(cluster, settings.batch_bytes)
    sampled, due, changes = 0, 0, list[SampledChange]()
    for shard, (top, count) in zip(shards, extents, strict=True):
        share = -(-count * _SAMPLE_SIZE // max(total, _SAMPLE_SIZE))
        layout = Layout.of(shard.index, config)
        for found in islice(_documents(shard, top, share, queries, fetcher), share):
            each = assess(found, config, layout, active.recipe, "all" if force else "stale")
            sampled += 1
            if each.need is Need.DUE:
                due += 1
                if len(changes) < _SHOWN:
                    after = stored.encode(active.extractor.analyze([each.document])[0], "")
                    before = value_in(found.source, config).get("phrases") or []
                    changes.append(
                        SampledChange(
                            shard.index.name, found.reference.id, before, after["phrases"], after["status"]
                        )
                    )
    return Preview(total, sampled, due, changes, left_out)


def _documents(shard: Shard, top: int, size: int, queries: list[Query], fetcher: Fetcher) -> Iterator[Found]:
    position = START
    while position < top:
        references, position = shard.page(position, top, size, queries)
        for piece in fetcher.fetch(shard.index, references):
            yield from piece.found
