"""The demo's steps, and what each one prints."""

import textwrap
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import click

from kp_core import Taxonomy
from kp_core.errors import InputError
from worker.cli.output import plain
from worker.cli.tables import table
from worker.cluster.gateway import Cluster, path
from worker.cluster.stored import sensitive as stored_sensitive
from worker.demo import articles
from worker.demo.deployment import INDEX, Deployment
from worker.errors import NotFoundError
from worker.queries import Site, load_ads, read_ads
from worker.queries.ads.store import has_ads
from worker.settings import Settings

_NEW_ID = "new-story"
_NEW_STORY = {
    "title": "Heat pump subsidy doubled",
    "text": "The energy minister has doubled the subsidy for heat pumps, after winter gas prices pushed "
    "household energy bills to a record. Installers say that a heat pump with rooftop solar panels can halve "
    "heating costs, but warn of a shortage of trained electricians.",
}
_BAD_NEWS = "Dozens killed as an airline's flight crashes. Rescuers found bodies in the wreck of the plane."


def heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def load_only(settings: Settings, documents: Iterable[articles.Article]) -> None:
    """Fill the user's own index, but never one that holds anything."""
    cluster, index = Cluster(settings), settings.index().name
    try:
        cluster.request("POST", path(index, "_refresh"))
        if count := cluster.request("GET", path(index, "_count"))["count"]:
            click.echo(f"{index} already holds {count:,} documents, so it is left as it is")
            return
    except NotFoundError:
        articles.create_index(cluster, index)
    click.echo(f"Indexed {articles.load(cluster, index, documents):,} documents into {index}")
    with Site(settings) as site:
        if not has_ads(site):
            click.echo(f"Loaded {load_ads(site, read_ads([articles.SAMPLE_ADS])).added} sample ads")


def enrich(deployment: Deployment, documents: Iterable[articles.Article]) -> None:
    """Index the documents, and enrich them as a user would an index that they already have."""
    cluster = deployment.cluster
    articles.create_index(cluster, INDEX)
    if not (count := articles.load(cluster, INDEX, documents)):
        raise InputError("the files hold no documents")
    click.echo(f"Indexed {count:,} documents into {cluster.engine} at {cluster.address}")
    heading("$ kp-enrich setup")
    deployment.run("setup")
    heading("$ kp-enrich run &")
    deployment.start_workers()
    heading("$ kp-enrich backfill")
    deployment.run("backfill")
    cluster.request("POST", path(INDEX, "_refresh"))


def show_results(deployment: Deployment) -> None:
    """Print some documents' phrases and topics, and a terms facet over all of them."""
    facet = {"terms": {"field": "keyphrases.facet_labels", "size": 12}}
    answer = deployment.cluster.search(INDEX, {"size": 5, "aggs": {"facet": facet}})
    heading("Keyphrases, as stored in the index")
    _show_phrases(answer["hits"]["hits"])
    heading("A sidebar, by a terms aggregation on keyphrases.facet_labels")
    buckets = answer["aggregations"]["facet"]["buckets"]
    click.echo(table(["facet", "documents"], ((it["key"], it["doc_count"]) for it in buckets)), nl=False)


def show_live_write(deployment: Deployment) -> None:
    """Index one more document, tell nobody, and wait for its keyphrases."""
    cluster = deployment.cluster
    target = path(INDEX, "_doc", _NEW_ID)
    cluster.request("PUT", target, _NEW_STORY)
    started = time.monotonic()
    deployment.wait_for(lambda: "_keyphrases" in cluster.request("GET", target)["_source"])
    heading(f"A new document, noticed and enriched {time.monotonic() - started:.1f} s after it was indexed")
    _show_phrases([cluster.request("GET", target)])
    cluster.request("POST", path(INDEX, "_refresh"))


def show_ads(deployment: Deployment) -> None:
    """Load the sample ads, match them in both directions, and show what withholds one."""
    heading(f"$ kp-enrich ads load {articles.SAMPLE_ADS.name}")
    deployment.run("ads", "load", str(articles.SAMPLE_ADS))
    for arguments in (
        ["explain", _NEW_ID],
        ["explain", "--text", _BAD_NEWS],
        ["pages", "tennis-shop", "--size", "3"],
        ["context", _NEW_ID],
    ):
        heading("$ kp-enrich ads " + " ".join(f'"{it}"' if " " in it else it for it in arguments))
        deployment.run("ads", *arguments)


def stay_up(deployment: Deployment, port: int, settings: Settings) -> None:
    """Serve the page until Ctrl-C, behind the token and the size limit of the user's own settings."""
    heading("To try other commands from another terminal")
    click.echo(f"export {' '.join(f'{name}={value}' for name, value in deployment.variables.items())}")
    heading("$ kp-enrich serve    # Ctrl-C stops everything")
    with suppress(KeyboardInterrupt):
        deployment.run(
            "serve",
            "--port",
            str(port),
            KP_SERVE_TOKEN=settings.serve_token.reveal(),
            KP_SERVE_MAX_BYTES=str(settings.serve_max_bytes),
        )


def _show_phrases(hits: Iterable[dict[str, Any]]) -> None:
    for hit in hits:
        source = hit["_source"]
        stored = source["_keyphrases"]
        opening = (source.get("title") or source["text"])[:1000]
        click.secho(plain(textwrap.shorten(opening, 96, placeholder=" ...")), dim=True)
        phrases = ", ".join(stored["phrases"][:6]) or f"(no phrases: {stored['status']})"
        click.echo(f"    {plain(phrases)}")
        click.echo(f"    {_topics(stored)}")


def _topics(value: dict[str, Any]) -> str:
    paths = value["category_names"]
    deepest = [it for it in paths if not any(other.startswith(f"{it} > ") for other in paths)]
    if (sensitive := stored_sensitive(value)) is None:
        return "Categories: none. Sensitive: not checked"
    topics = "; ".join(Taxonomy.sensitive()[it].name for it in sensitive)
    return f"Categories: {'; '.join(deepest) or 'none'}. Sensitive: {topics or 'no'}"
