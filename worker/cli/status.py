"""`kp-enrich status`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from worker.cli.flags import CLUSTER, REDIS, with_settings
from worker.cli.output import plain, print_json
from worker.settings import Settings

if TYPE_CHECKING:
    from worker.monitoring.status import IndexStatus, StatusReport

_COLUMNS = ("index", "documents", "coverage", "missing", "stale", "queued", "oldest", "watcher lag")


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@with_settings(*CLUSTER, *REDIS)
@click.pass_context
def status(context: click.Context, settings: Settings, as_json: bool) -> None:
    """Tell whether it is working, and what to do if not.

    The exit code is 0 only if there is no problem.
    """
    from worker.cluster.gateway import Cluster
    from worker.monitoring.status import read_status
    from worker.queue.store import Store

    found = read_status(settings, Cluster(settings), Store(settings))
    if as_json:
        print_json(found.as_json())
    else:
        click.echo("\n".join(_lines(found)))
    context.exit(found.exit_code)


def _lines(found: "StatusReport") -> Iterator[str]:
    from worker.cli.tables import table

    yield f"Cluster  {found.cluster} ({found.engine or 'no answer'})"
    queue = "no answer" if found.queued is None else f"{found.queued:,} queued, {found.failed:,} failed"
    yield f"Redis    {found.redis} ({queue})"
    for worker in found.workers:
        up = _duration(worker.uptime_seconds)
        yield plain(f"Worker   {worker.host}, pid {worker.pid}, concurrency {worker.concurrency}, up {up}")
    yield ""
    if found.indices:
        yield table(_COLUMNS, map(_row, found.indices))
    for index in found.indices:
        if index.coverage and (
            skipped := [f"{n:,} {it}" for it, n in index.coverage.statuses.items() if it != "ok"]
        ):
            yield plain(f"note: {index.name} has documents that gave no phrases: {', '.join(skipped)}")
        if index.backfill and index.backfill.state in ("running", "cancelled"):
            job = index.backfill
            yield f"note: the backfill of {index.name} is {job.state}, at {job.done:,} of {job.total:,}"
    yield from (f"note: {plain(note)}" for note in found.notes)
    yield from (f"{click.style('problem:', fg='red')} {plain(problem)}" for problem in found.problems)
    if not found.problems:
        yield click.style("Working.", fg="green")


def _row(index: "IndexStatus") -> list[str]:
    counts = ["-"] * 4
    if it := index.coverage:
        # Rounded down, so that 100% means all.
        permille = 1000 * (it.documents - it.missing) // it.documents if it.documents else 1000
        counts = [_number(it.documents), f"{permille / 10:g}%", _number(it.missing), _number(it.stale)]
    times = map(_duration, (index.oldest_seconds or None, index.watcher_lag_seconds))
    return [index.name, *counts, _number(index.queued), *times]


def _number(count: int | None) -> str:
    return "-" if count is None else f"{count:,}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    size, unit = next(it for it in ((86400, "d"), (3600, "h"), (60, "min"), (0, "s")) if seconds >= 2 * it[0])
    return f"{seconds / (size or 1):.0f} {unit}"
