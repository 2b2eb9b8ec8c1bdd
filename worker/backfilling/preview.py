"""What a backfill would do, worked out from a random sample without writing anything."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from worker.backfilling.control import writable
from worker.cluster import stored
from worker.cluster.documents import Fetcher, Found
from worker.cluster.gateway import Cluster
from worker.cluster.layout import Layout, value_in
from worker.cluster.sequence import START, Query, Shard
from worker.enriching.due import Need, assess
from worker.enriching.extractors import Extractors
from worker.models.sampling import random_share
from worker.settings import IndexSettings, Settings

_SAMPLE_SIZE = 2000
_PAGE = 500
_SIDEBAR = 50
_SHOWN = 5


class SampledChange(NamedTuple):
    index: str  # type: ignore[assignment]
    id: str
    before: list[str]
    after: list[str]
    status: str


class SampledFacet(NamedTuple):
    """A value that so many `sampled` documents would get, and so about this many `documents` in all."""

    value: str
    label: str
    sampled: int
    documents: int


class Preview(NamedTuple):
    """`due` of the `sampled` documents would be written; `total` match."""

    total: int
    sampled: int
    due: int
    changes: list[SampledChange]
    left_out: list[str]
    sidebar: list[SampledFacet]


def preview(settings: Settings, config: IndexSettings, query: Query | None, force: bool) -> Preview:
    cluster, queries = Cluster(settings), [query] if query else []
    usable, left_out = writable(cluster, config)
    active = Extractors(settings).current(cluster, config, fresh=True)
    shards = [Shard(cluster, index, number) for index in usable for number in index.shards]
    extents = [shard.extent(queries, count=True) for shard in shards]
    total, fetcher = sum(count for _, count in extents), Fetcher(cluster, settings.batch_bytes)
    drawn = [random_share(query or {"match_all": {}}, _SAMPLE_SIZE / max(total, 1), 0)]
    sampled, due, changes, values = 0, 0, list[SampledChange](), Counter[tuple[str, str]]()
    for shard, (top, _) in zip(shards, extents, strict=True):
        layout = Layout.of(shard.index, config)
        for found in _documents(shard, top, drawn, fetcher):
            each = assess(found, config, layout, active.recipe, "all" if force else "stale")
            [result] = active.extractor.analyze([each.document])
            values.update(zip(result.facets, result.facet_labels, strict=True))
            sampled, due = sampled + 1, due + (each.need is Need.DUE)
            if each.need is Need.DUE and len(changes) < _SHOWN:
                before, after = value_in(found.source, config).get("phrases") or [], stored.encode(result, "")
                changes.append(
                    SampledChange(
                        shard.index.name, found.reference.id, before, after["phrases"], after["status"]
                    )
                )
    commonest = sorted(values.items(), key=lambda it: (-it[1], it[0]))[:_SIDEBAR]
    sidebar = [SampledFacet(*names, count, round(count * total / sampled)) for names, count in commonest]
    return Preview(total, sampled, due, changes, left_out, sidebar)


def _documents(shard: Shard, top: int, queries: Sequence[Query], fetcher: Fetcher) -> Iterator[Found]:
    position = START
    while position < top:
        references, position = shard.page(position, top, _PAGE, queries)
        for piece in fetcher.fetch(shard.index, references):
            yield from piece.found
