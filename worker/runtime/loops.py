"""Background threads that repeat a step until the worker stops, and back off while it fails."""

import logging
import threading
import time
from collections.abc import Callable

from kp_core import KpError
from worker.errors import backoff_seconds

log = logging.getLogger(__name__)

POLL_SECONDS = 0.05
"""The pause of a loop that has found nothing to do, and must notice new work at once."""

Step = Callable[[], float]
"""Does a little, and returns how many seconds to pause."""


class Loops:
    """The loops of one worker."""

    def __init__(self) -> None:
        self._stopped = threading.Event()
        self._next_step_at: dict[str, float] = {}

    def start(self, name: str, step: Step) -> threading.Thread:
        self._next_step_at[name] = time.monotonic()
        thread = threading.Thread(target=self._repeat, args=(name, step), name=name, daemon=True)
        thread.start()
        return thread

    def stop(self) -> None:
        """Each loop ends after the step that it is taking."""
        self._stopped.set()

    def stalled_seconds(self) -> float:
        """How long the slowest loop has been in its present step."""
        now = time.monotonic()
        return now - min([now, *self._next_step_at.values()])

    def _repeat(self, name: str, step: Step) -> None:
        pause, failures = 0.0, 0
        while not self._stopped.wait(pause):
            try:
                pause = step()
                if failures:
                    log.info("The %s has resumed", name)
                failures = 0
            except Exception as error:
                if not failures:
                    log.warning("The %s waits: %s", name, error, exc_info=not isinstance(error, KpError))
                pause, failures = backoff_seconds(min(failures, 5)), failures + 1
            self._next_step_at[name] = time.monotonic() + pause
