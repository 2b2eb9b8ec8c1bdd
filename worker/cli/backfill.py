"""`backfill`."""

from typing import TYPE_CHECKING, Any

import click

from worker import jsonio
from worker.cli.flags import CLUSTER, EXTRACTION, FIELDS, REDIS, with_settings
from worker.cli.output import plain, print_json
from worker.errors import ExitCode, SettingsError
from worker.settings import IndexSettings, Settings

if TYPE_CHECKING:
    from worker.backfilling.control import Control
    from worker.queue.jobs import Job


def _parse_query(_context: click.Context, _parameter: click.Parameter, text: str | None) -> Any:
    if text is None or not text.lstrip().startswith("{"):
        return text and {"query_string": {"query": text}}
    try:
        query = jsonio.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"it starts like JSON, but is not: {error}") from None
    return query.get("query", query)


@click.command()
@click.option("--query", callback=_parse_query, help="Only what matches: JSON query DSL, or a query string.")
@click.option("--force", is_flag=True, help="Extract again even where the stamp is current.")
@click.option("--rate", type=click.FloatRange(min=0), default=0, metavar="N", help="Most documents a second.")
@click.option(
    "--dry-run",
    is_flag=True,
    help="Show sample changes and the sidebar, by this command's settings; write nothing.",
)
@click.option("--detach", is_flag=True, help="Return at once; the workers carry on.")
@click.option("--cancel", is_flag=True, help="Stop the running backfill.")
@click.option("--resume", is_flag=True, help="Follow the last backfill, continuing it if it was cancelled.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each index.")
@with_settings(*CLUSTER, *REDIS, *FIELDS, *EXTRACTION)
def backfill(
    settings: Settings,
    query: dict[str, Any] | None,
    force: bool,
    rate: float,
    dry_run: bool,
    detach: bool,
    cancel: bool,
    resume: bool,
    as_json: bool,
) -> None:
    """Enrich the documents that are missing keyphrases or have stale ones.

    The running workers do the work, with their own settings. Ctrl-C cancels; --resume continues.
    """
    from worker.backfilling.control import Control
    from worker.cli.backfill_progress import follow, no_worker

    if dry_run + cancel + resume > 1 or ((cancel or resume) and (query or force)):
        raise click.UsageError("--cancel and --resume go without each other, --dry-run, --query and --force.")
    configs = settings.required_indices()
    if dry_run:
        for config in configs:
            _show_preview(settings, config, query, force, as_json)
        return
    control = Control(settings)
    if cancel:
        for config in configs:
            click.echo(
                f"{config.name}: {'cancelled' if control.cancel(config) else 'no backfill is running'}"
            )
        return
    if not resume:
        jobs = [_start(control, config, query, force, rate) for config in configs]
    elif not (jobs := [job for config in configs if (job := control.resume(config, rate))]):
        raise SettingsError("there is no backfill to resume: start one with `kp-enrich backfill`")
    if not detach:
        jobs = follow(control, jobs)
    for job in jobs:
        _show_counts(job, as_json)
        if job.state == "running" and not control.has_workers(job):
            click.echo(no_worker(job), err=True)
    if not detach and any(job.state != "done" or job.counts["failed"] for job in jobs):
        raise SystemExit(ExitCode.INCOMPLETE)


def _start(control: "Control", config: IndexSettings, query: Any, force: bool, rate: float) -> "Job":
    if names := ", ".join(control.overruled(config)):
        click.echo(f"The workers' settings apply, and theirs differ from this command's: {names}.", err=True)
    job, left_out = control.start(config, query, force, rate)
    for reason in left_out:
        click.echo(f"Left out: {plain(reason)}", err=True)
    return job


def _show_counts(job: "Job", as_json: bool) -> None:
    if as_json:
        print_json(
            {"index": job.queue, "state": job.state, "total": job.total, **job.counts, "changed": job.changed}
        )
    elif job.state == "running":
        click.echo(
            f"{job.queue}: backfilling {job.total:,} documents. Follow it with `kp-enrich backfill --resume`."
        )
    else:
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in job.counts.items())
        changed = f", {job.changed:,} written or deleted before their turn" if job.changed else ""
        ending = {
            "done": f"in {(job.ended_ms - job.started_ms) / 1000:,.1f} s",
            "parked": "so far. The rest is in a blocked index, and follows when the block is lifted",
            "cancelled": "when cancelled",
        }[job.state]
        advice = " See `kp-enrich failed`." if job.counts["failed"] else ""
        click.echo(f"{job.queue}: {counts}{changed} {ending}.{advice}")


def _show_preview(settings: Settings, config: IndexSettings, query: Any, force: bool, as_json: bool) -> None:
    from worker.backfilling.preview import preview
    from worker.cli.tables import table

    found = preview(settings, config, query, force)
    if as_json:
        lists = {name: [it._asdict() for it in getattr(found, name)] for name in ("changes", "sidebar")}
        print_json({"index": config.name, **found._asdict(), **lists})
        return
    rows = [
        (it.id, "; ".join(map(str, it.before)), "; ".join(it.after) or f"({it.status})")
        for it in found.changes
    ]
    if rows:
        click.echo(table(("ID", "Now", "After a backfill"), rows), nl=False)
    if found.sidebar:
        about = "" if found.sampled == found.total else ", estimated"
        values = ((it.label, it.value, f"{it.documents:,}") for it in found.sidebar)
        click.echo(table(("Sidebar after a backfill", "Value", f"Documents{about}"), values), nl=False)
    for reason in found.left_out:
        click.echo(f"Left out: {plain(reason)}")
    click.echo(
        f"{config.name}: {found.total:,} documents match. Of {found.sampled:,} looked at, "
        f"{found.due:,} would be written. Nothing was written."
    )
