"""Lets a busy document settle before we write it, since our write can make the owner's next one conflict."""

import time
from collections import OrderedDict
from collections.abc import Iterable

from worker.references import Reference

PROMPT_EVERY_SECONDS = 30
"""A document that never settles still gets its keyphrases this often."""

_MOST_REMEMBERED = 100_000


class Settling:
    """Remembers which documents the watcher has queued lately. Forgetting one only makes it prompt."""

    def __init__(self) -> None:
        self._prompt_at: OrderedDict[int, float] = OrderedDict()

    def sort(self, index: str, references: Iterable[Reference]) -> tuple[list[Reference], list[Reference]]:
        """Those to write at once, and those that have been written before just now, and so should wait."""
        now, times = time.monotonic(), self._prompt_at
        while times and (
            len(times) > _MOST_REMEMBERED or now - next(iter(times.values())) > PROMPT_EVERY_SECONDS
        ):
            times.popitem(last=False)
        prompt: list[Reference] = []
        busy: list[Reference] = []
        for reference in references:
            key = hash((index, reference))
            (busy if key in times else prompt).append(reference)
            times.setdefault(key, now)
        return prompt, busy
