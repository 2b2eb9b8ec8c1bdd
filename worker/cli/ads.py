"""`kp-enrich ads`."""

import sys
from typing import Any

import click

from worker.cli.flags import ADS, CLUSTER, FIELDS, Command, with_settings
from worker.cli.output import plain, print_json
from worker.cli.reading import file_options, files_or_input
from worker.errors import ExitCode
from worker.settings import Settings

_STORE = (*CLUSTER, "ads_index")
_WORDS = ("model", "synonyms", "keep", "taxonomy")


def _ranking_options(command: Command) -> Command:
    command = with_settings(*CLUSTER, *FIELDS, *_WORDS, *ADS)(command)
    click.option("--json", "as_json", is_flag=True, help="Print JSON.")(command)
    return click.option("--size", default=10, show_default=True, help="Most rows to list.")(command)


def _page_options(command: Command) -> Command:
    click.option("--title", default="", help="The title of that text.")(command)
    click.option("--text", help="Match this text instead; - reads standard input.")(command)
    return click.argument("document_id", required=False)(command)


def _text(document_id: str | None, text: str | None) -> str:
    if (document_id is None) == (text is None):
        raise click.UsageError("Give either a document's ID or --text.")
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text or ""


@click.group()
def ads() -> None:
    """Load contextual ads, and match them with pages."""


@ads.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option("--replace", is_flag=True, help="Then remove every ad that the files do not list.")
@file_options
@with_settings(*_STORE, *_WORDS)
def load(
    files: tuple[str, ...], replace: bool, format: str | None, encoding: str, settings: Settings
) -> None:
    """Add or update the ads of JSON Lines or CSV files, or of a Google Ads Editor export.

    An ad has an id and keywords, written [exact], "phrase" or broad. It may have negative_keywords,
    negative_lists, categories, excluded_categories, allow_sensitive, a bid, a title and a url. In a CSV cell,
    put semicolons between keywords. A fault anywhere in the files changes nothing.
    """
    paths = files_or_input(files)

    from worker.queries import Site, load_ads, read_ads

    with Site(settings) as site:
        done = load_ads(site, read_ads(paths, format=format, encoding=encoding), replace=replace)
    click.echo(f"Ads: {done.added:,} added, {done.updated:,} updated, {done.removed:,} removed.")


@ads.command()
@click.argument("ad_ids", nargs=-1, required=True)
@with_settings(*_STORE)
def remove(ad_ids: tuple[str, ...], settings: Settings) -> None:
    """Remove ads by their IDs."""
    from worker.queries import Site, remove_ads

    with Site(settings) as site:
        removed = remove_ads(site, ad_ids)
    click.echo(f"Ads: {len(removed):,} removed.")
    if unknown := sorted({*ad_ids} - {*removed}):
        click.echo(plain(f"error: no ad has the ID {', '.join(map(repr, unknown[:20]))}"), err=True)
        raise SystemExit(ExitCode.INCOMPLETE)


@ads.command()
@_page_options
@_ranking_options
def match(
    document_id: str | None, text: str | None, title: str, size: int, as_json: bool, settings: Settings
) -> None:
    """Rank the ads for an indexed page, or for a text: literal matches first, then by relevance times bid."""
    text = _text(document_id, text)

    from worker.cli.ad_tables import ads_table
    from worker.queries import Site, match_ads, match_ads_to_text

    with Site(settings) as site:
        if document_id is not None:
            found = match_ads(site, document_id, size=size)
        else:
            found = match_ads_to_text(site, text, title, size=size)
    if as_json:
        print_json(found)
    elif found:
        click.echo(ads_table(found), nl=False)
    else:
        click.echo("No ad fits. `kp-enrich ads explain` says why.", err=True)


@ads.command()
@_page_options
@click.option("--ad", "ad_id", help="Ask about this ad alone.")
@_ranking_options
def explain(
    document_id: str | None,
    text: str | None,
    title: str,
    ad_id: str | None,
    size: int,
    as_json: bool,
    settings: Settings,
) -> None:
    """Show a page's categories and sensitive topics, its ads, and why others were withheld."""
    text = _text(document_id, text)

    from worker.cli.ad_tables import explanation
    from worker.queries import Site, explain_ads, explain_ads_for_text

    with Site(settings) as site:
        if document_id is not None:
            found = explain_ads(site, document_id, size=size, ad_id=ad_id)
        else:
            found = explain_ads_for_text(site, text, title, size=size, ad_id=ad_id)
    if as_json:
        print_json(found)
    else:
        click.echo(explanation(found), nl=False)


@ads.command()
@click.argument("ad_id", required=False)
@click.option("--keyword", "-k", "keywords", multiple=True, help="A keyword, in place of an ad; repeatable.")
@click.option("--category", "categories", multiple=True, help="A category to keep to, in place of an ad.")
@click.option("--negative", "negative_keywords", multiple=True, help="A negative keyword to go with those.")
@click.option("--exclude", "excluded_categories", multiple=True, help="A category to keep out of.")
@click.option("--allow", "allow_sensitive", multiple=True, help="A sensitive topic to allow.")
@click.option(
    "--depth", type=int, help="Read this many candidates of each kind, or else a sample this large."
)
@click.option("--reach", "only_reach", is_flag=True, help="Print only the number of pages.")
@_ranking_options
def pages(
    ad_id: str | None,
    depth: int | None,
    only_reach: bool,
    size: int,
    as_json: bool,
    settings: Settings,
    **trial: Any,
) -> None:
    """Rank the pages for an ad, or for keywords, and count its reach."""
    is_trial = bool(trial["keywords"] or trial["categories"])
    if (ad_id is None) != is_trial or (any(trial.values()) and not is_trial):
        raise click.UsageError(
            "Give either an ad's ID, or --keyword or --category with any --negative, --exclude and --allow."
        )

    from worker.cli.ad_tables import pages_table, reach_line
    from worker.queries import Site, find_pages, find_pages_for_keywords, limits

    depth = limits.DEPTH if depth is None else depth
    with Site(settings) as site:
        if ad_id is not None:
            found = find_pages(site, ad_id, size=size, depth=depth)
        else:
            found = find_pages_for_keywords(site, **trial, size=size, depth=depth)
    if only_reach:
        click.echo(found.reach)
    elif as_json:
        print_json(found.pages)
    elif found.pages:
        click.echo(pages_table(found))
    if not (only_reach and found.exact):
        click.echo(reach_line(found), err=as_json or only_reach)


@ads.command()
@click.argument("document_id", required=False)
@click.option("--url", help="Find the page by this address, in the field that --url-field names.")
@with_settings(*CLUSTER, *FIELDS, *_WORDS, "url_field", "relevance_floor")
def context(document_id: str | None, url: str | None, settings: Settings) -> None:
    """Print a page's OpenRTB site fields, and key-values for an ad server, as JSON."""
    if (document_id is None) == (url is None):
        raise click.UsageError("Give either a document's ID or --url.")

    from worker.queries import Site, page_context, page_context_at

    with Site(settings) as site:
        print_json(
            page_context_at(site, url or "") if document_id is None else page_context(site, document_id)
        )
