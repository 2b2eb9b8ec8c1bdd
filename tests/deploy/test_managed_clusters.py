"""Real engines behind front ends that behave as managed services do, and the client beside the user's own."""

import hashlib
import hmac
import os
import re
import subprocess
import sys
from urllib.parse import quote, unquote

import pytest

from tests.support.enrichment import articles, start_worker, wait_for_enrichment
from tests.support.proxies import http_proxy
from tests.support.tls import Authority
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
