"""Real engines behind front ends that behave as managed services do, and the client beside the user's own."""

import hashlib
import hmac
import json
import os
import re
import subprocess
import sys
from urllib.parse import quote, unquote

import pytest

from kp_core.model import Model
from tests.support.enrichment import articles, settings_of, start_worker, wait_for_enrichment
from tests.support.proxies import http_proxy
from tests.support.tls import Authority
from worker.cluster.connection import Connection
from worker.cluster.gateway import Cluster
from worker.errors import UnsafeError
from worker.local.cache import cached

KEY_ID, SECRET, TOKEN = "AKIDFAKE", "fake/secret+key", "fake-session-token"


def is_signed(request, region="eu-west-1"):
    """Signature Version 4, worked out here from the request as it arrived, without botocore."""
    shape = r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)"
    if not (given := re.fullmatch(shape, request.headers.get("authorization", ""))):
        return False
    path, _, query = request.path.partition("?")
    pairs = (pair.partition("=")[::2] for pair in query.split("&") if pair)
    canonical = [
        request.command,
        quote(path),
        "&".join(map("=".join, sorted([quote(unquote(it), safe="") for it in pair] for pair in pairs))),
        "".join(f"{name}:{request.headers[name]}\n" for name in given[3].split(";")),
        given[3],
        hashlib.sha256(request.body).hexdigest(),
    ]
    time = request.headers["x-amz-date"]
    scope, key = [time[:8], region, "es", "aws4_request"], f"AWS4{SECRET}".encode()
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    for part in (*scope, f"AWS4-HMAC-SHA256\n{time}\n{'/'.join(scope)}\n{digest}"):
        key = hmac.digest(key, part.encode(), "sha256")
    has_token = request.headers.get("x-amz-security-token") == TOKEN
    return (given[1], given[4]) == (KEY_ID, key.hex()) and "host" in given[3].split(";") and has_token


@pytest.mark.engines("opensearch-3")
def test_every_request_to_amazon_opensearch_is_signed(search, index, kp, tmp_path):
    def check_signature(request, forward):
        verdicts.append(is_signed(request))
        mismatch = b'{"message": "The request signature we calculated does not match"}'
        return forward() if verdicts[-1] else (403, mismatch)

    authority, verdicts = Authority(tmp_path), []
    search.create(f"{index}-é", articles(20) | {"a/b ?#é": articles(1)["0"]})
    profile = f"aws_access_key_id={KEY_ID}\naws_secret_access_key={SECRET}\naws_session_token={TOKEN}\n"
    (tmp_path / "credentials").write_text(f"[search]\n{profile}")
    with http_proxy(search.url, check_signature, authority) as port:
        kp.env |= dict.fromkeys(name for name in os.environ if name.startswith("AWS_")) | {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_SHARED_CREDENTIALS_FILE": tmp_path / "credentials",
            "AWS_CONFIG_FILE": tmp_path / "absent",
            "BOTO_CONFIG": tmp_path / "absent",
            "KP_ELASTICSEARCH_URL": f"https://127.0.0.1:{port}",
            "KP_ELASTICSEARCH_CA_FILE": authority.ca_file,
            "KP_AWS_REGION": "eu-west-1",
            "KP_INDEX": f"{index}-*",
            "KP_LOG_LEVEL": "debug",
        }
        keys = {"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_SESSION_TOKEN": TOKEN}
        kp("setup", env=keys)
        worker = start_worker(kp, env={"AWS_PROFILE": "search"})
        kp("backfill", env=keys)
        wait_for_enrichment(search, f"{index}-*")
        worker.stop()
        assert all(verdicts) and not any(it in worker.output() for it in (SECRET, TOKEN))

        wrong = kp("setup", env=keys | {"AWS_SECRET_ACCESS_KEY": "wrong"}, status=4)
        assert "signature we calculated" in wrong.stderr
        assert "cannot get AWS credentials" in kp("setup", status=4).stderr


@pytest.mark.engines("elasticsearch-8", "opensearch-3")
@pytest.mark.all_engines
def test_client_9_serves_the_engines_that_it_would_refuse(search, index, kp):
    def install(folder):
        pins = ["elasticsearch==9.2.0", "elastic-transport==9.2.0"]
        subprocess.run([sys.executable, "-m", "pip", "install", "--no-deps", "-t", folder, *pins], check=True)

    kp.env["PYTHONPATH"] = cached("elasticsearch-py-9.2.0", install)
    version = kp("-c", "import elasticsearch; print(elasticsearch.__version__)", program=sys.executable)
    assert version.stdout.startswith("(9,")
    search.create(index, articles(20))
    start_worker(kp)
    kp("backfill")
    wait_for_enrichment(search, index)


@pytest.mark.engines("opensearch-3")
@pytest.mark.parametrize("may_ask_what_it_is", [True, False])
def test_serverless_is_refused_by_name_before_anything_is_written(search, index, kp, may_ask_what_it_is):
    def as_serverless(request, forward):
        methods.add(request.command)
        if request.path == "/":
            about = {"cluster_uuid": "u", "version": {"number": "8.11.0", "build_flavor": "serverless"}}
            return (200, json.dumps(about).encode()) if may_ask_what_it_is else (403, b"{}")
        status, body = forward()
        return status, re.sub(rb'"index.number_of_shards":"\d+",', b"", body)

    methods, commands = set(), [["setup"], ["run"], ["backfill"], ["status"]]
    commands += [["model", "publish", Model.bundled().folder]] * may_ask_what_it_is
    search.create(index, articles(3), shards=3)
    with http_proxy(search.url, as_serverless) as port:
        kp.env |= {"KP_ELASTICSEARCH_URL": f"http://127.0.0.1:{port}", "KP_MODEL_INDEX": f"{index}-models"}
        for command in commands:
            done = kp(*command, status=4)
            assert "Serverless" in done.stdout + done.stderr
    assert "PUT" not in methods


def test_amazon_opensearch_serverless_is_refused_by_its_address_alone(monkeypatch):
    monkeypatch.setattr(Connection, "send", lambda *_, **__: pytest.fail("a request was sent"))
    cluster = Cluster(settings_of({"KP_ELASTICSEARCH_URL": "https://id.eu-west-1.aoss.amazonaws.com"}))
    with pytest.raises(UnsafeError, match="Amazon OpenSearch Serverless"):
        cluster.refuse_serverless()


@pytest.mark.engines("opensearch-3")
def test_an_alias_of_a_data_stream_keeps_its_filter(search, index, stages):
    """Only full Elasticsearch has such aliases, so a front end adds one to a real data stream."""

    def with_alias(request, forward):
        if request.path == f"/_alias/{alias}":
            return 200, json.dumps(
                {index: {"aliases": {alias: {"filter": {"term": {"site": "a"}}}}}}
            ).encode()
        request.path = request.path.replace(alias, index)
        return forward()

    def write(*sites):
        for site in sites:
            search.post(f"{index}/_doc?refresh=true", {"@timestamp": 1, "site": site, "text": "Heat pumps"})

    alias, template = f"{index}-site-a", {"settings": {"number_of_replicas": 0}}
    search.put(
        f"_index_template/{index}", {"index_patterns": [index], "data_stream": {}, "template": template}
    )
    write("a", "b")
    with http_proxy(search.url, with_alias) as port:
        pipeline = stages(index=alias, elasticsearch_url=f"http://127.0.0.1:{port}").set_up()
        assert pipeline.backfill().total == 1
        write("a", "b")
        pipeline.catch_up()
    found = sorted((it["site"], "_keyphrases" in it) for it in search.sources(index).values())
    assert found == [("a", True), ("a", True), ("b", False), ("b", False)]
