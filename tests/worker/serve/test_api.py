import json
from dataclasses import asdict

import pytest
import urllib3

from tests.support.enrichment import settings_of
from tests.support.site import PAGES
from worker import queries
from worker.local.server import free_port

pytestmark = pytest.mark.engines("elasticsearch")


def ask(server, target, body=None, *, status=200, method=None, **options):
    if body is not None:
        options |= {"body": json.dumps(body), "headers": {"content-type": "application/json"}}
    method = method or ("POST" if "body" in options else "GET")
    answer = urllib3.request(method, server.url + target, retries=False, timeout=60, **options)
    assert answer.status == status, answer.data
    return answer.json()


def test_each_endpoint_returns_what_its_function_does(server, site_env):
    site, text = queries.Site(settings_of(site_env)), PAGES["pumps"]["text"]
    for target, body, expected in [
        (
            "search?q=fire&facet=sydney&offset=1",
            None,
            queries.search(site, "fire", chosen=["sydney"], offset=1),
        ),
        (
            "trending?filter=section:home&filter=section:world&size=3",
            None,
            queries.find_trending(site, filters={"section": ["home", "world"]}, size=3),
        ),
        (
            "related?id=3&filter=section:home",
            None,
            queries.find_related(site, "3", filters={"section": "home"}),
        ),
        ("categories?category=sports", None, queries.find_categories(site, category="Sports")),
        ("filters", None, queries.find_filters(site)),
        ("facets?prefix=a&size=3", None, queries.find_facets(site, prefix="a", size=3)),
        ("facets?q=fire&order=distinctive", None, queries.find_facets(site, "fire", order="distinctive")),
        ("document?id=a/b%20%3F%23%C3%A9", None, queries.read_document(site, "a/b ?#é")),
        ("extract", {"text": text, "alpha": 1, "top": 2}, queries.read_text(site, text, alpha=1, top=2)),
        ("ads/match?id=pumps", None, queries.match_ads(site, "pumps")),
        ("ads/match", {"text": text}, queries.match_ads_to_text(site, text)),
        ("ads/explain?id=wave&ad_id=pumps", None, queries.explain_ads(site, "wave", ad_id="pumps")),
        ("ads/explain", {"text": text, "alpha": 1}, queries.explain_ads_for_text(site, text, alpha=1)),
        ("ads/context?id=pumps", None, queries.page_context(site, "pumps")),
        ("ads/pages?category=Sports", None, queries.find_pages_for_keywords(site, [], categories=["Sports"])),
        ("ads/pages?id=pumps", None, queries.find_pages(site, "pumps")),
        (
            "ads/pages?keyword=heat&negative=spain",
            None,
            queries.find_pages_for_keywords(site, ["heat"], ["spain"]),
        ),
    ]:
        plain = [*map(asdict, expected)] if isinstance(expected, list) else asdict(expected)
        assert ask(server, f"/api/{target}", body) == plain != []
    assert ask(server, "/api/status")["indices"][0]["coverage"]["documents"] == 300 + len(PAGES)


def test_the_endpoint_gives_the_object_that_the_workers_store(server, search, site_env):
    answer = ask(server, "/api/enrich", {"sources": list(PAGES.values())})
    sources = search.sources(site_env["KP_INDEX"])
    assert [page | members for page, members in zip(PAGES.values(), answer, strict=True)] == [
        sources[id_] for id_ in PAGES
    ]


def test_any_text_can_be_extracted(server):
    reading = ask(server, "/api/extract", {"text": "Heat pumps \ud800\x00 are here."})
    assert reading["keyphrases"][0]["key"] == "heat pump"


@pytest.mark.parametrize(
    ("target", "body", "status", "cause"),
    [
        ("/api/search?size=100000", None, 400, "1,000"),
        ("/api/search?size=many", None, 422, "size"),
        ("/api/search?query=fire", None, 422, "query"),
        ("/api/search?filter=sport", None, 400, "FIELD:VALUE"),
        ("/api/search?cursor=abc", None, 400, "cursor"),
        ("/api/search?index=_all", None, 404, "index must be one of"),
        ("/api/search", {"query": {"match_all": {}}}, 405, "Method"),
        ("/api/document?id=nothing", None, 404, "no document"),
        ("/api/document?id=", None, 404, "no document"),
        ("/api/extract", {"text": "Tea", "alpha": 2}, 400, "alpha"),
        ("/api/extract", {"text": "Tea", "\ud800": 2}, 422, ""),
        ("/api/extract", ["Tea"], 422, "JSON object"),
        ("/api/ads/match?id=pumps&floor=nan", None, 400, "floor"),
        ("/api/enrich", {"sources": ["Tea"]}, 422, "sources"),
        ("/api/enrich", {"sources": [{}] * 1001}, 422, "1000"),
        ("/api/enrich", {"sources": [{"_keyphrases": "mine"}]}, 400, "of its own"),
        ("/api/ads/pages", None, 400, "either"),
        ("/api/ads/pages?category=Sprots", None, 400, "did you mean"),
        ("/api/ads/context", None, 400, "either"),
        ("/api/ads/context?url=/a", None, 409, "KP_URL_FIELD"),
        ("/api/ads/pages?keyword=[tea", None, 400, "[exact]"),
        ("/static/%2e%2e/app.py", None, 404, "Not Found"),
    ],
)
def test_a_bad_request_gets_one_line(server, target, body, status, cause):
    assert cause in ask(server, target, body, status=status)["error"]


def test_a_large_body_is_refused_whether_or_not_it_declares_its_length(server):
    for body in (b" " * 2_000_001, iter([b" " * 1_000_001] * 2)):
        answer = urllib3.request("POST", f"{server.url}/api/extract", body=body, retries=False)
        assert (answer.status, "2,000,000" in answer.json()["error"]) == (413, True)


def test_without_a_token_only_loopback_names_are_answered(server):
    for host in ("rebound.example", "localhost.rebound.example:80", "127.0.0.1.example", "x@localhost", ""):
        ask(server, "/api/indices", headers={"host": host}, status=403)
    for host in ("localhost:8080", "127.0.0.1", "[::1]:80"):
        ask(server, "/api/indices", headers={"host": host})


def test_the_schema_lists_every_endpoint(server):
    paths = ask(server, "/openapi.json")["paths"]
    assert {f"{method} {path}" for path in paths for method in paths[path] if method != "get"} == {
        "post /api/extract",
        "post /api/enrich",
        "post /api/ads/match",
        "post /api/ads/explain",
    }
    assert {"/api/search", "/api/trending", "/api/ads/match", "/healthz"} <= paths.keys()


def test_it_refuses_to_listen_where_it_should_not_or_cannot(server, site_command):
    assert "KP_SERVE_TOKEN" in site_command("serve", "--host", "0.0.0.0", "--port", 0, status=2).stderr
    assert "--port" in site_command("serve", "--port", server.url.rpartition(":")[2], status=2).stderr


def test_a_token_guards_the_api_and_an_outage_is_reported(start_server):
    down = {"KP_ELASTICSEARCH_URL": f"http://user:hunter2@127.0.0.1:{free_port()}"}
    server = start_server(KP_SERVE_TOKEN="s3cret", KP_INDEX="one,two", **down)
    for value in ("", "Bearer", "Bearer s3cre", "Basic s3cret", "Bearer é"):
        ask(server, "/api/status", headers={"authorization": value}, status=401)
    assert ask(server, "/healthz") == {"ok": True}
    headers = {"authorization": "Bearer s3cret", "host": "search.example"}
    assert "one, two" in ask(server, "/api/search", headers=headers, status=400)["error"]
    failure = ask(server, "/api/search?index=two&q=private", headers=headers, status=503)["error"]
    status = ask(server, "/api/status", headers=headers)
    assert "cannot reach" in failure and not status["ok"]
    server.stop()
    assert server.returncode == 0
    assert not any(it in f"{failure}{status}{server.output()}" for it in ("hunter2", "s3cret", "private"))
