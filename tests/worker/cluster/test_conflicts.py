"""Our write keeps out of the way of the owner's."""

import pytest

from tests.support.enrichment import article, articles, faults
from tests.support.waiting import wait_until


def test_a_busy_document_is_written_once_it_has_settled(search, index, stages):
    search.create(index)
    pipeline = stages(settle_seconds=0.3).set_up()
    search.put(f"{index}/_doc/busy", article(0))
    pipeline.catch_up()
    for number in range(1, 5):
        search.put(f"{index}/_doc/busy", article(number))
        pipeline.watcher.poll()
    search.put(f"{index}/_doc/busy", article(5))
    pipeline.work()
    assert pipeline.queue.documents["enriched"] == 1
    pipeline.catch_up()
    assert pipeline.queue.documents["enriched"] == 2 and not faults(search.sources(index))


def test_a_small_batch_is_searchable_as_soon_as_it_is_written(search, index, stages):
    search.create(index)
    pipeline = stages().set_up()
    search.load(index, articles(3))
    pipeline.watcher.poll()
    pipeline.work()
    assert search.post(f"{index}/_count?q=keyphrases.status:ok")["count"] == 3


@pytest.mark.all_engines
@pytest.mark.engines("opensearch")
@pytest.mark.parametrize("kind", ["update", "delete"])
def test_a_by_query_task_is_left_to_finish(search, index, stages, kind):
    search.create(index, aliases={f"{index}-alias": {}})
    search.create(f"{index}-other", articles(3))
    pipeline, other = stages().set_up(), stages(index=f"{index}-other").set_up()
    search.load(index, articles(10))
    slowly = "wait_for_completion=false&scroll_size=2&requests_per_second=0.01"
    task = search.post(f"{index}-alias/_{kind}_by_query?{slowly}&q=views:[0+TO+5]")["task"]
    wait_until(lambda: search.get(f"_tasks/{task}")["task"]["status"]["batches"])
    pipeline.watcher.poll()
    assert pipeline.consumer.attempt(pipeline.queues) and "by-query task" in pipeline.queue.waiting_on
    assert other.backfill().counts["enriched"] == 3

    search.post(f"_{kind}_by_query/{task}/_rethrottle?requests_per_second=-1")
    done = search.get(f"_tasks/{task}?wait_for_completion=true")["response"]
    assert (done[f"{kind}d"], done["version_conflicts"]) == (6, 0)
    pipeline.catch_up()
    assert not faults(search.sources(index))
