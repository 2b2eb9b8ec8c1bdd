"""Finding a page by its address, as a browser has it."""

from typing import Any
from urllib.parse import quote, unquote, urlsplit

from kp_core import Fields
from kp_core.errors import InputError
from worker.errors import NotFoundError, SettingsError
from worker.queries.site import Site

_LONGEST_URL = 8000
_MOST_CANDIDATES = 20
_TRACKING = ("utm_", "gclid=", "gbraid=", "wbraid=", "dclid=", "fbclid=", "msclkid=", "mc_cid=", "mc_eid=")


def document_at(site: Site, url: str) -> dict[str, Any]:
    """A hit like `Site.document`'s. The field may be a keyword or text, and may hold several addresses."""
    if not (field := site.config.url_field):
        raise SettingsError("name the field that holds each page's address with --url-field or KP_URL_FIELD")
    spellings = _spellings(url.strip())
    clauses: list[dict[str, Any]] = [
        {"terms": {name: spellings, "boost": 1e6}} for name in (field, f"{field}.keyword")
    ]
    clauses += [{"match_phrase": {field: it}} for it in spellings]
    body = {
        "query": {"bool": {"should": clauses}},
        "_source": site.source_filter([field]),
        "size": _MOST_CANDIDATES,
    }
    # A text field also finds longer addresses, so each hit is checked.
    found = [
        (spellings.index(own), hit["_index"], hit["_id"])
        for hit in site.search(body)["hits"]["hits"]
        for own in Fields([field], None).document(hit.get("_source", {})).parts or ()
        if own in spellings
    ]
    if not found:
        raise NotFoundError(f"{site.config.name} has no document with this address in {field}", 404, "")
    _, index, document_id = max(found, key=lambda it: (-it[0], it[1:]))
    return site.document(document_id, index)


def _spellings(url: str) -> list[str]:
    """The ways in which the index may hold an address, the most faithful first."""
    if not 0 < len(url) <= _LONGEST_URL:
        raise InputError(f"an address must have from 1 to {_LONGEST_URL:,} characters")
    try:
        scheme, host, path, query, _ = urlsplit(url)
    except ValueError:
        raise InputError("this is not a page's address") from None
    query = "&".join(it for it in query.split("&") if not it.startswith(_TRACKING))
    host, bare = host.lower(), path.removesuffix("/")
    starts = [f"{it}://{host}" for it in (scheme or "https", "https", "http") if host]
    escaped = quote(bare, safe="/%:@!$&'()*+,;=", errors="replace")
    paths = [path, *(it + slash for it in (bare, unquote(bare), escaped) for slash in ("", "/"))]
    spellings = (start + it + (query and f"?{query}") for start in (*starts, "") for it in paths)
    return [*dict.fromkeys(filter(None, [url, *spellings]))]
