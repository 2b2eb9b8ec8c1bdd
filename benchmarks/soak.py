"""A long run with random faults on a two-node cluster with replicas: `python -m benchmarks.soak`.

One pattern covers a series of indices that rolls over, and an index whose producer has external versions.
Half of the documents are there before set-up and are backfilled. The rest arrive while faults strike, beside
continuous edits and deletions. In the end every document is compared with a fresh extraction, and with what
the application wrote.
"""

import json
import os
import random
import signal
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import click

from tests.support.command import Command
from tests.support.engines import ENGINES, search_server
from tests.support.enrichment import faults, pool_of, settings_of, start_worker, state_of, without_ours
from tests.support.replication import Replicated
from tests.support.search import Search
from tests.support.traffic import Traffic, VersionedTraffic
from tests.support.waiting import wait_until
from worker.local import SearchServer, cluster
from worker.queue.store import Store

PATTERN = "soak-*"
_DEFAULT_TIMES = {"KP_LEASE_SECONDS": None, "KP_WATCH_SECONDS": None, "KP_SETTLE_SECONDS": None}
_SHAPE = {"shards": 2, "settings": {"number_of_replicas": 1}}
_EDITED_IDS = 20_000  # In each index, the application keeps editing and deleting among this many.
_PATIENCE_SECONDS = 3600


class Application(ExitStack):
    """Writes to the newest index of the series, and a fifth of its documents with external versions."""

    def __init__(self, search: Search, seed: int) -> None:
        super().__init__()
        self._search, self._seed, self._next_id = search, seed, _EDITED_IDS
        self.versioned = VersionedTraffic(search, "soak-versioned", ids=_EDITED_IDS, seed=seed)
        search.create(self.versioned.index, **_SHAPE)
        self.series = [self._new_index(1)]

    @property
    def traffic(self) -> list[Traffic]:
        return [self.versioned, *self.series]

    def start_editing(self) -> None:
        self.enter_context(self.versioned)
        self.enter_context(self.series[-1])

    def load(self, count: int, first: int | None = None) -> None:
        """Add documents: by default new ones, which are not edited."""
        if first is None:
            first, self._next_id = self._next_id, self._next_id + count
        for start in range(first, first + count, 1000):
            ids = range(start, min(start + 1000, first + count))
            self.versioned.load(ids[::5])
            self.series[-1].load(it for it in ids if it not in ids[::5])

    def roll_over(self) -> str:
        """Move on to a new index, and return the name of the last."""
        self.close()
        self.series.append(self._new_index(len(self.series) + 1))
        self.start_editing()
        return str(self.series[-2].index)

    def _new_index(self, number: int) -> Traffic:
        self._search.create(f"soak-{number}", **_SHAPE)
        return Traffic(self._search, f"soak-{number}", ids=_EDITED_IDS, seed=self._seed + number)


class Faults:
    """Each public method is a fault."""

    def __init__(
        self, search: Search, node: SearchServer, redis: Replicated, kp: Command, app: Application, seed: int
    ) -> None:
        self._search, self._node, self._redis, self._kp, self._app = search, node, redis, kp, app
        self._random = random.Random(seed)
        self._workers = [start_worker(kp, env=_DEFAULT_TIMES) for _ in range(2)]

    def child_killed(self) -> None:
        os.kill(self._random.choice(pool_of(self._random.choice(self._workers))), signal.SIGKILL)

    def worker_killed(self) -> None:
        self._replace(self._random.randrange(2), signal.SIGKILL)

    def worker_stopped(self) -> None:
        self._replace(self._random.randrange(2), signal.SIGTERM)

    def watcher_killed(self) -> None:
        def watching() -> list[int]:
            found = state_of(self._kp).queues[0].watching
            return [n for n, it in enumerate(self._workers) if found and f":{it.pid}:" in found.worker]

        self._replace(wait_until(watching, 120)[0], signal.SIGKILL)

    def redis_failed_over(self) -> None:
        self._redis.fail_over()

    def redis_frozen(self) -> None:
        """Long enough for Sentinel to promote the replica, so that the old primary wakes up deposed."""
        self._redis.fail_over(freeze=True)

    def redis_wiped(self) -> None:
        Store(settings_of(self._kp.env)).call("FLUSHALL")

    def write_block(self) -> None:
        _set_write_block(self._search, self._app.versioned.index, True)
        time.sleep(self._random.uniform(2, 8))
        _set_write_block(self._search, self._app.versioned.index, False)

    def rolled_over_to_read_only(self) -> None:
        """The old index stays read-only, with its work waiting, until the others are done."""
        _set_write_block(self._search, self._app.roll_over(), True)

    def primary_killed(self) -> None:
        """Kill the second node while it holds a primary, and bring it back."""
        name, index = self._node.settings["node.name"], self._random.choice(self._app.traffic).index

        def primaries() -> list[str]:
            wait_until(lambda: self._search.get("_cluster/health")["status"] == "green", _PATIENCE_SECONDS)
            shards = self._search.get(f"_cat/shards/{index}?format=json")
            return [it["node"] for it in shards if it["prirep"] == "p"]

        if name not in (holders := primaries()):
            # The first node has taken them all. Failing one of them there promotes its replica.
            cancel = {"index": index, "shard": 0, "node": holders[0], "allow_primary": True}
            self._search.post("_cluster/reroute", {"commands": [{"cancel": cancel}]})
        assert name in primaries()
        self._node.kill()
        time.sleep(self._random.uniform(2, 8))
        self._node.start()

    def _replace(self, place: int, how: signal.Signals) -> None:
        self._workers[place].stop() if how == signal.SIGTERM else self._workers[place].kill_group()
        self._workers[place] = start_worker(self._kp, env=_DEFAULT_TIMES)


def _set_write_block(search: Search, index: str, is_on: bool) -> None:
    search.put(f"{index}/_settings", {"index.blocks.write": is_on})


def _wait_until_caught_up(kp: Command) -> None:
    quiet_ms = time.time() * 1000

    def is_caught_up() -> bool:
        state = state_of(kp)
        [queue] = state.queues
        is_backfilling = queue.job and queue.job.state == "running"
        has_read_all = queue.watching and queue.watching.caught_up_ms > quiet_ms
        return bool(has_read_all and not state.backlog and not is_backfilling)

    wait_until(is_caught_up, _PATIENCE_SECONDS, explain=lambda: state_of(kp))


def _verify(search: Search, traffic: Traffic) -> None:
    """Texts repeat, so each pair of a text and what was stored for it is extracted afresh only once."""
    pairs, count = {}, 0
    for count, hit in enumerate(search.hits(traffic.index), 1):  # noqa: B007
        id_, source = hit["_id"], hit["_source"]
        assert without_ours({id_: source})[id_] == traffic.expected.get(id_), f"changed: {hit}"
        if isinstance(traffic, VersionedTraffic):
            assert hit["_version"] == traffic.versions[id_], f"another version: {hit}"
        pairs[json.dumps(source | {"views": 0})] = id_
    assert count == len(traffic.expected), f"{traffic.index} has {count} of {len(traffic.expected)}"
    wrong = faults({id_: json.loads(source) for source, id_ in pairs.items()})
    assert not wrong, f"missing or stale in {traffic.index}: {wrong[:10]}"


@click.command(help=__doc__)
@click.option("--documents", type=click.IntRange(min=2 * _EDITED_IDS), default=1_000_000, show_default=True)
@click.option("--engine", type=click.Choice(list(ENGINES)), default="elasticsearch-9", show_default=True)
@click.option("--rounds", type=click.IntRange(min=1), default=2, show_default=True, help="Times each fault.")
@click.option("--seed", default=0, show_default=True)
def main(documents: int, engine: str, rounds: int, seed: int) -> None:
    def say(text: str) -> None:
        click.echo(f"{time.monotonic() - started:5.0f} s  {text}")

    started, generator = time.monotonic(), random.Random(seed)
    nodes = [search_server(engine, heap_megabytes=1024, full_speed=True) for _ in range(2)]
    with ExitStack() as stack:
        stack.enter_context(cluster(nodes))
        redis, search = stack.enter_context(Replicated()), Search(nodes[0].url)
        kp = Command(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.callback(kp.close)
        kp.env = redis.env | {"KP_ELASTICSEARCH_URL": search.url, "KP_INDEX": PATTERN}
        app = Application(search, seed)
        app.load(_EDITED_IDS, first=0)
        app.load(documents // 2 - _EDITED_IDS)
        troubles = Faults(search, nodes[1], redis, kp, app, seed)
        kp("backfill", "--detach")
        plan = [name for name in vars(Faults) if not name.startswith("_")] * rounds
        generator.shuffle(plan)
        with app, ThreadPoolExecutor(1) as loader:
            app.start_editing()
            for name in plan:
                load = loader.submit(app.load, documents // 2 // len(plan))
                time.sleep(generator.uniform(0.5, 3))
                if name == "rolled_over_to_read_only":
                    load.result()  # The application stops writing to an index before it turns read-only.
                say(f"{name}, {state_of(kp).backlog:,} IDs queued")
                getattr(troubles, name)()
                load.result()
        app.load(max(0, documents - sum(len(it.expected) for it in app.traffic)))  # Makes up for deletions.

        _wait_until_caught_up(kp)
        for traffic in (app.versioned, app.series[-1]):
            _verify(search, traffic)
        say(f"the writable indices are done, while status says:\n{kp('status', status=None).stdout}")
        _set_write_block(search, PATTERN, False)
        time.sleep(65)  # The watcher asks about an idle read-only index once a minute.
        _wait_until_caught_up(kp)
        for traffic in app.traffic:
            _verify(search, traffic)
        assert not state_of(kp).dead_letters, kp("failed").stdout
        assert not app.versioned.refused, app.versioned.refused[:10]
    say(
        f"{engine}: {sum(len(it.expected) for it in app.traffic):,} documents, "
        f"{sum(it.writes for it in app.traffic):,} writes, {len(plan)} faults ({dict(Counter(plan))}). "
        "None missing, stale, revived, changed or set aside, and no version refused."
    )


if __name__ == "__main__":
    main()
