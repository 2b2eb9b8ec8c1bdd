"""The commands that query documents: `search`, `facets`, `categories`, `trending` and `related`."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from worker.cli.flags import CLUSTER, FIELDS, Command, with_settings
from worker.cli.output import print_json
from worker.settings import Settings

if TYPE_CHECKING:
    from worker.queries import Site

_NARROWING = {
    ("--with", "chosen", "VALUE"): "Drill down to a facet value; repeatable.",
    ("--phrase", "phrases", "KEY"): "Keep the documents with this keyphrase; repeatable.",
    ("--filter", "filters", "FIELD:VALUE"): "Such as section:sport or date:2024-03..2024-06; repeatable.",
}


def _query(command: Command) -> Command:
    """Give a command the options that all share, and call it with a site and the keywords of its query."""

    @functools.wraps(command)
    def call(settings: Settings, filters: tuple[str, ...], **given: Any) -> None:
        from worker.queries import Site
        from worker.queries.filters import parse_filters

        with Site(settings) as site:
            command(site, filters=parse_filters(filters), **given)

    decorated = with_settings(*CLUSTER, *FIELDS, "filter_fields", "model", "curation", "taxonomy")(call)
    click.option("--json", "as_json", is_flag=True, help="Print JSON.")(decorated)
    click.option("--size", type=click.IntRange(1), default=20, show_default=True, help="Most rows.")(
        decorated
    )
    click.option("--category", default="", metavar="NAME", help="Drill down to a category.")(decorated)
    for (flag, name, metavar), meaning in reversed(_NARROWING.items()):
        click.option(flag, name, multiple=True, metavar=metavar, help=meaning)(decorated)
    return decorated


_words = click.argument("query", nargs=-1, callback=lambda _, __, words: " ".join(words))


@click.command()
@_words
@click.option("--cursor", help="Go on from the page that printed this.")
@_query
def search(site: "Site", as_json: bool, **asked: Any) -> None:
    """List the documents that hold every word of QUERY."""
    from worker import queries

    found = queries.search(site, **asked)
    if as_json:
        print_json(found)
        return
    _print(["ID", "Document"], [(it.id, it.title or it.snippet) for it in found.hits], "No documents match.")
    if found.next:
        click.echo(f"{found.total:,} in all. For more, add --cursor {found.next}", err=True)


@click.command()
@_words
@click.option("--prefix", default="", help="List only the values with a word that starts this way.")
@click.option("--distinctive", is_flag=True, help="Put first what sets these documents apart from the index.")
@_query
def facets(site: "Site", distinctive: bool, as_json: bool, **asked: Any) -> None:
    """List the facet values of the documents that hold every word of QUERY, or of all documents."""
    from worker.queries import find_facets

    found = find_facets(site, order="distinctive" if distinctive else "frequent", **asked)
    if as_json:
        print_json(found)
        return
    _print(["Facet", "Documents"], [(it.label, f"{it.count:,}") for it in found], "No facet values match.")


@click.command()
@_words
@click.option("--period", default="", help="Such as 2024-03 or now-7d..  [default: the last seven days]")
@click.option("--before", default="", help="The period to compare with.  [default: the one just before]")
@click.option("--date-field", default="", help="One of --filter-fields.  [default: the first date]")
@_query
def trending(site: "Site", as_json: bool, **asked: Any) -> None:
    """List the facet values that rose between two periods, among the documents of QUERY or all."""
    from worker.queries import find_trending

    found = find_trending(site, **asked)
    if as_json:
        print_json(found)
        return
    rows = [(it.label, f"{it.count:,}", f"{it.count_before:,}") for it in found.values]
    totals = ("All documents", f"{found.total:,}", f"{found.total_before:,}")
    _print(["Facet", found.period, found.before], [*rows, totals])
    if not rows:
        click.echo("No value rose by more than chance.", err=True)


@click.command()
@_words
@_query
def categories(site: "Site", as_json: bool, **asked: Any) -> None:
    """List the categories of the documents of QUERY, or of all: those at the top, or under --category."""
    from worker.queries import find_categories

    found = find_categories(site, **asked)
    if as_json:
        print_json(found)
        return
    _print(["Category", "Documents"], [(it.path, f"{it.count:,}") for it in found], "No categories match.")


@click.command()
@click.argument("document_id", metavar="ID")
@click.option("--in-index", metavar="INDEX", help="The concrete index, if several have this ID.")
@_query
def related(site: "Site", as_json: bool, **asked: Any) -> None:
    """List the documents most like the one with this ID, and the phrases that they share."""
    from worker.queries import find_related

    found = find_related(site, **asked)
    if as_json:
        print_json(found)
        return
    rows = [(it.id, it.title or it.snippet, ", ".join(it.shared)) for it in found]
    _print(["ID", "Document", "Shares"], rows, "No document shares a phrase with it.")


def _print(columns: Sequence[str], rows: Sequence[Sequence[object]], if_none: str = "") -> None:
    from worker.cli.tables import table

    if rows:
        click.echo(table(columns, rows), nl=False)
    else:
        click.echo(if_none, err=True)
