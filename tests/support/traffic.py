"""An application that never stops writing, and that knows what the index should hold."""

import random
import threading
from collections import Counter

import urllib3

from tests.support.enrichment import article, wait_for_enrichment, without_ours
from tests.support.waiting import wait_until


class Traffic:
    """Within `with`, it indexes, edits and deletes documents, repeating each write until it is taken."""

    def __init__(self, search, index, *, ids=400, seed=0, document=article):
        self.search, self.index, self.expected = search, index, {}
        self.writes = 0
        self._ids, self._random, self._document = ids, random.Random(seed), document
        self._stop = threading.Event()

    def __enter__(self):
        self._stop.clear()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join(120)
        assert not self._thread.is_alive(), "the cluster never took the last writes"

    def load(self, ids):
        self._send({id_: self._put(id_) for id_ in map(str, ids)})

    def wait_for_more(self, writes=60):
        goal = self.writes + writes
        wait_until(lambda: self.writes >= goal)

    def verify(self, timeout_seconds=60):
        """Every document gets what a fresh extraction gives, and all else is exactly as it was written."""
        found = without_ours(wait_for_enrichment(self.search, self.index, timeout_seconds))
        differing = [
            id_ for id_ in found.keys() | self.expected.keys() if found.get(id_) != self.expected.get(id_)
        ]
        assert not differing, (
            f"{len(differing)} documents are not as the application left them: {differing[:10]}"
        )

    def _run(self):
        while not self._stop.wait(0.1):
            self._send(
                {id_: self._change(id_) for id_ in map(str, self._random.sample(range(self._ids), 20))}
            )

    def _put(self, id_):
        self.expected[id_] = self._document(self._random.randrange(10**6))
        return [{"index": {"_id": id_}}, self.expected[id_]]

    def _change(self, id_):
        kind = self._random.choice(["put", "text", "views", "delete"]) if id_ in self.expected else "put"
        if kind == "put":
            return self._put(id_)
        if kind == "delete":
            del self.expected[id_]
            return [{"delete": {"_id": id_}}]
        edit = {kind: self._document(self._random.randrange(10**6))[kind]}
        self.expected[id_] = self.expected[id_] | edit
        return [{"update": {"_id": id_}}, {"doc": edit}]

    def _is_taken(self, result):
        return "error" not in result

    def _send(self, pending):
        def is_taken():
            try:
                lines = [line for lines in pending.values() for line in lines]
                answer = self.search.post(f"{self.index}/_bulk", lines, allow=range(400, 600))
            except urllib3.exceptions.HTTPError:
                return False
            for item in answer.get("items", ()):
                [result] = item.values()
                if self._is_taken(result):
                    del pending[result["_id"]]
                    self.writes += 1
            return not pending

        wait_until(is_taken, 600)


class VersionedTraffic(Traffic):
    """The same from a producer that numbers each document's writes 1, 2, 3 with `version_type=external`."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.versions, self.refused = Counter(), []

    def _put(self, id_):
        return [self._action("index", id_), super()._put(id_)[1]]

    def _change(self, id_):
        if id_ not in self.expected or self._random.random() < 0.75:
            return self._put(id_)
        del self.expected[id_]
        return [self._action("delete", id_)]

    def _action(self, name, id_):
        self.versions[id_] += 1
        return {name: {"_id": id_, "version": self.versions[id_], "version_type": "external"}}

    def _is_taken(self, result):
        """After a failover, a repeated write may conflict with itself. Any other conflict is ours."""
        if result["status"] != 409:
            return super()._is_taken(result)
        id_ = result["_id"]
        now = self.search.get(f"{self.index}/_doc/{id_}", allow=range(400, 600))
        if "found" in now and without_ours({id_: now.get("_source", {})})[id_] != self.expected.get(id_, {}):
            self.refused.append(result)
        return "found" in now
