"""Progress on standard error: bars on a terminal, and elsewhere a line now and then."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from worker.cli.output import plain

LINE_SECONDS = 10


def progress_bars() -> progress.Progress:
    """Bars that show only on a terminal. Each task needs a field `rate`."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[rate]}"),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )


class StepProgress:
    """One bar, for steps that follow each other."""

    def __init__(self, bars: progress.Progress) -> None:
        self._bars = bars
        bars.add_task("", visible=False, rate="")
        self._task, self._line_at = bars.tasks[-1], time.monotonic()

    def begin(self, description: str, total: int) -> None:
        self._bars.reset(self._task.id, description=plain(description), total=total, visible=True, rate="")
        self._print_line()

    def advance(self, documents: int) -> None:
        self._bars.update(self._task.id, advance=documents, rate=f"{self._task.speed or 0:,.0f}/s")
        if time.monotonic() - self._line_at > LINE_SECONDS:
            self._print_line()

    def _print_line(self) -> None:
        task, console, self._line_at = self._task, self._bars.console, time.monotonic()
        if not console.is_terminal:
            console.print(f"{task.description}, {task.completed:,.0f} of {task.total:,.0f}")


@contextmanager
def resumable(command: str) -> Iterator[StepProgress]:
    """On Ctrl-C, it says that this command resumes the work."""
    try:
        with (bars := progress_bars()):
            yield StepProgress(bars)
    except KeyboardInterrupt:
        bars.console.print(f"Interrupted. Run `kp-enrich {command}` again to go on.")
        raise
