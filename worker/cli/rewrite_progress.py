"""Shows how far `upgrade` or `remove` has got: a bar on a terminal, lines elsewhere."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from worker.cli.output import plain

_LINE_SECONDS = 10


class _Bar:
    def __init__(self, bars: progress.Progress) -> None:
        self._bars, self._task = bars, bars.add_task("", visible=False)
        self._line_at = time.monotonic()

    def begin(self, description: str, total: int) -> None:
        self._bars.reset(self._task, description=plain(description), total=total, visible=True)
        self._print_line()

    def advance(self, documents: int) -> None:
        self._bars.advance(self._task, documents)
        if time.monotonic() - self._line_at > _LINE_SECONDS:
            self._print_line()

    def _print_line(self) -> None:
        [task], console, self._line_at = self._bars.tasks, self._bars.console, time.monotonic()
        if not console.is_terminal:
            console.print(f"{task.description}, {task.completed:,.0f} of {task.total:,.0f}")


@contextmanager
def shown(command: str) -> Iterator[_Bar]:
    """On Ctrl-C, it says that this command resumes the work."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    name = progress.TextColumn("{task.description}", markup=False)
    columns = name, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    try:
        with progress.Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        ) as bars:
            yield _Bar(bars)
    except KeyboardInterrupt:
        console.print(f"Interrupted. Run `kp-enrich {command}` again to go on.")
        raise
