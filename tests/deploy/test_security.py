"""TLS, credentials and the roles in deploy/, against servers that enforce them."""

import base64
import json
from pathlib import Path

import pytest

from kp_core.model import Model
from tests.support.search import Search
from tests.support.servers import unique_name
from tests.support.tls import PASSWORD, Authority, SecureElasticsearch, SecureRedis, front_end
from tests.support.waiting import wait_until
from worker.cluster.gateway import Cluster
from worker.configuration import load_settings
from worker.errors import AccessError
from worker.queue.store import Store

ROOT = Path(__file__).parents[2]
ROLES = json.loads((ROOT / "deploy/elasticsearch-roles.json").read_text())["roles"]
REDIS_USER = f"kp-enrich on >{PASSWORD} ~kp:* ~_kombu.binding*.kp:* +@all -@dangerous +info"
STORY = {"text": "The new heat pumps cut household energy bills."}


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def secure_search(authority):
    with SecureElasticsearch("elasticsearch-9", authority, ROLES) as server:
        yield server


@pytest.fixture(scope="module")
def secure_redis(authority):
    with SecureRedis(authority, {"user": REDIS_USER, "user default": "off"}) as server:
        yield server


@pytest.fixture
def secure(command, authority, secure_search, secure_redis):
    """The command as the workers' user, with its passwords in a file. Its index does not exist yet."""
    (command.folder / "password").write_text(f"{PASSWORD}\n")
    command.env = {
        "KP_ELASTICSEARCH_URL": secure_search.url,
        "KP_ELASTICSEARCH_USERNAME": "kp-enrich-worker",
        "KP_ELASTICSEARCH_PASSWORD_FILE": str(command.folder / "password"),
        "KP_ELASTICSEARCH_CA_FILE": authority.ca_file,
        "KP_REDIS_URL": f"rediss://kp-enrich@127.0.0.1:{secure_redis.port}/0",
        "KP_REDIS_PASSWORD_FILE": str(command.folder / "password"),
        "KP_REDIS_CA_FILE": authority.ca_file,
        "KP_REDIS_PREFIX": f"kp:{unique_name()}",
        "KP_INDEX": f"articles-{unique_name()}",
        "KP_MODEL_CACHE": str(command.folder / "models"),
    }
    return command


def acting_as(role):
    return {"KP_ELASTICSEARCH_USERNAME": f"kp-enrich-{role}"}


def test_the_roles_allow_every_job_and_no_secret_is_shown(secure, secure_search):
    admin, index = secure_search.admin, secure.env["KP_INDEX"]
    admin.create(f"{index}-plain", {"old": STORY}, aliases={index: {}})
    admin.create(f"{index}-versioned", aliases={index: {}})
    admin.put(f"{index}-versioned/_doc/versioned?version=50&version_type=external&refresh=true", STORY)
    secure.env["KP_LOG_LEVEL"] = "debug"
    done = [secure("model", "publish", Model.bundled().folder, env=acting_as("publisher"))]
    done += [secure("model", "activate", Model.bundled().id, env=acting_as("publisher")), secure("setup")]
    worker = secure.start("run", "--concurrency", "1")
    done.append(secure("backfill"))
    admin.put(f"{index}-plain/_doc/new", STORY)
    wait_until(
        lambda: all("_keyphrases" in it for it in admin.sources(index).values()), explain=worker.output
    )
    done.append(secure("status", env=acting_as("reader")))
    worker.stop()
    (secure.folder / "ads.csv").write_text("id,keywords\npump,heat pump\n")
    secure("ads", "load", "ads.csv", env=acting_as("publisher"))
    first = json.loads(secure("search", "--size", 1, "--json", env=acting_as("reader")).stdout)
    for query in (
        ["facets"],
        ["search", "--cursor", first["next"]],
        ["ads", "match", "old"],
        ["ads", "pages", "pump"],
    ):
        assert json.loads(secure(*query, "--json", env=acting_as("reader")).stdout)
    secure("ads", "remove", "pump", env=acting_as("publisher"))
    reader = Cluster(load_settings(environ=secure.env | acting_as("reader")))
    assert len(list(reader.scan(index, {}, page_size=1))) == 3  # As `train` samples an index.

    assert worker.returncode == 0
    assert admin.get(f"{index}-versioned/_doc/versioned")["_version"] == 50
    logs = [json.loads(line) for line in worker.output().splitlines() if line.startswith("{")]
    # A fall back to sweeping, for want of a privilege, would be a warning.
    assert [it for it in logs if it["log.level"] not in ("debug", "info")] == []
    shown = worker.output() + "".join(it.stdout + it.stderr for it in done)
    for hidden in (PASSWORD, encoded(f"kp-enrich-worker:{PASSWORD}"), "household"):
        assert hidden not in shown


@pytest.mark.parametrize("role", ROLES)
def test_no_role_can_drop_an_index_change_its_settings_or_read_another(role, secure_search, authority):
    index, other = f"articles-{unique_name()}", unique_name()
    for name in (index, other):
        secure_search.admin.create(name)
    user = Search(secure_search.url.replace("//", f"//{role}:{PASSWORD}@"), ca_file=authority.ca_file)
    attempts = [("DELETE", index, None), ("PUT", f"{index}/_settings", {"refresh_interval": -1})]
    attempts += [("POST", f"{other}/_search", None), ("PUT", f"{index}-more", None)]
    if role != "kp-enrich-worker":
        attempts.append(("PUT", f"{index}/_doc/1", STORY))
    for attempt in attempts:
        assert user.request(*attempt, allow=[403])["status"] == 403


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        ({"KP_ELASTICSEARCH_CA_FILE": None}, "KP_ELASTICSEARCH_CA_FILE"),
        ({"KP_REDIS_CA_FILE": None}, "KP_REDIS_CA_FILE"),
        ({"KP_ELASTICSEARCH_PASSWORD_FILE": None, "KP_ELASTICSEARCH_PASSWORD": "hunter2"}, "_PASSWORD"),
        ({"KP_REDIS_PASSWORD_FILE": None, "KP_REDIS_PASSWORD": "hunter2"}, "KP_REDIS_PASSWORD"),
        ({"KP_INDEX": "not-granted"}, "privilege"),
    ],
)
def test_a_refusal_is_one_line_with_its_remedy_and_no_secret(secure, change, remedy):
    done = secure("setup", env=change, status=4)
    [line] = (done.stdout + done.stderr).splitlines()
    assert remedy in line
    assert "hunter2" not in line
    assert PASSWORD not in line


def test_a_trusted_certificate_for_another_host_is_refused(tmp_path, secure_search):
    authority = Authority(tmp_path, host="other.example")
    with front_end(secure_search.url, authority, []) as port, pytest.raises(AccessError, match="TLS"):
        url = f"https://127.0.0.1:{port}"
        Cluster(
            load_settings(environ={}, elasticsearch_url=url, elasticsearch_ca_file=authority.ca_file)
        ).request("GET", "/")
    with SecureRedis(authority, {}) as redis, pytest.raises(AccessError, match="certificate"):
        url = f"rediss://127.0.0.1:{redis.port}"
        Store(load_settings(environ={}, redis_url=url, redis_ca_file=authority.ca_file)).check()


@pytest.mark.parametrize("way", ["key", "encoded key", "basic", "basic in the address", "cloud id"])
def test_each_way_to_sign_in_works_through_a_front_end(way, search, index, authority):
    if not search.url.startswith("http://127.0.0.1"):
        pytest.skip("the front end stands before a local server without TLS")
    search.create(index, {"1": STORY})
    admitted = [f"ApiKey {encoded('id:key')}", f"Basic {encoded('kp:p@ss/wörd')}"]
    with front_end(search.url, authority, admitted) as port:
        given = {
            "key": {"api_key": "id:key"},
            "encoded key": {"api_key": encoded("id:key")},
            "basic": {"username": "kp", "password": "p@ss/wörd"},
            "basic in the address": {"url": f"https://kp:p%40ss%2Fw%C3%B6rd@127.0.0.1:{port}"},
            # A Cloud ID holds a domain and a name within it, which here join to 127.0.0.1.
            "cloud id": {"api_key": "id:key", "cloud_id": f"test:{encoded(f'0.0.1:{port}$127$')}", "url": ""},
        }[way]
        common = {"url": f"https://127.0.0.1:{port}", "ca_file": authority.ca_file}

        def count(chosen):
            environ = {f"KP_ELASTICSEARCH_{name.upper()}": value for name, value in chosen.items()}
            return Cluster(load_settings(environ=environ)).search(index, {})["hits"]["total"]["value"]

        assert count(common | given) == 1
        with pytest.raises(AccessError, match="credentials"):
            count(common)
