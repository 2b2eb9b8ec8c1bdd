"""Follows backfills to their end, through an outage of either server: bars on a terminal, lines elsewhere."""

import time

from rich import progress

from worker.backfilling.control import Control
from worker.cli.output import plain
from worker.cli.progress import LINE_SECONDS, progress_bars
from worker.errors import RetryError
from worker.queue.jobs import Job

_PATIENCE_SECONDS = 60


def no_worker(job: Job) -> str:
    return f"No worker is running for {job.queue}: the backfill waits until you start `kp-enrich run`."


def follow(control: Control, jobs: list[Job]) -> list[Job]:
    """The jobs as they ended. Ctrl-C cancels them."""
    bars = progress_bars()
    followers = [_Follower(control, job, bars) for job in jobs]
    try:
        with bars:
            while running := [it for it in followers if it.job.state == "running"]:
                time.sleep(0.1)
                for follower in running:
                    follower.update()
    except KeyboardInterrupt:
        for job in jobs:
            control.cancel(control.config_of(job))
        bars.console.print("Cancelled. Continue with `kp-enrich backfill --resume`.")
        raise
    return [it.job for it in followers]


class _Follower:
    def __init__(self, control: Control, job: Job, bars: progress.Progress) -> None:
        self.job, self._control, self._bars = job, control, bars
        bars.add_task(job.queue, total=job.total, completed=job.done, rate="")
        self._task, self._note = bars.tasks[-1], ""
        self._served_at = self._line_at = time.monotonic()

    def update(self) -> None:
        note, job, console = self._poll(), self.job, self._bars.console
        rate = f"{self._task.speed or 0:,.0f}/s"
        self._bars.update(self._task.id, completed=job.done, total=job.total, rate=rate)
        if note and note != self._note:
            console.print(plain(note))
            self._note = note
        if not note and not console.is_terminal and time.monotonic() - self._line_at > LINE_SECONDS:
            left = f", {self._task.time_remaining:,.0f} s left" if self._task.time_remaining else ""
            console.print(f"{job.queue}: {job.done:,} of {job.total:,}, {rate}{left}")
            self._line_at = time.monotonic()

    def _poll(self) -> str:
        """Read the job again, and return what it is waiting for."""
        try:
            self.job, trouble = self._control.poll(self.job)
            is_served = self.job.state != "running" or self._control.has_workers(self.job)
        except RetryError as error:
            trouble, is_served = str(error), True
        if is_served:
            self._served_at = time.monotonic()
            return trouble and f"Waiting: {trouble}"
        if time.monotonic() - self._served_at > _PATIENCE_SECONDS:
            raise RetryError(
                f"no worker has started for {self.job.queue}; the backfill goes on when one does"
            )
        return no_worker(self.job)
