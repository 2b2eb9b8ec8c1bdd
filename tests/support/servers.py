"""Fixtures for real servers. CONTRIBUTING.md describes the `KP_TEST_*` variables that choose them."""

import contextlib
import functools
import os
import uuid

import pytest
import redis

from tests.support.command import Command
from tests.support.engines import ENGINES, search_server
from tests.support.search import Search
from worker.local import RedisServer

# Taken out of the environment, where the product would read them as misspelt settings.
CHOSEN_ENGINES = os.environ.pop("KP_TEST_ENGINES", "")
CLUSTER_URL = os.environ.pop("KP_TEST_ELASTICSEARCH_URL", "")
REDIS_URL = os.environ.pop("KP_TEST_REDIS_URL", "")

NEWEST_ENGINES = ["elasticsearch-9", "opensearch-3"]


@functools.cache
def _engines(all_engines):
    if CLUSTER_URL:
        return [Search(CLUSTER_URL).engine()]
    return chosen_engines() or (list(ENGINES) if all_engines else NEWEST_ENGINES)


def chosen_engines():
    """Those that KP_TEST_ENGINES names; none if it is not set."""
    names = list(ENGINES) if CHOSEN_ENGINES == "all" else [it for it in CHOSEN_ENGINES.split(",") if it]
    if not set(names) <= set(ENGINES):
        raise pytest.UsageError(f"KP_TEST_ENGINES takes 'all' or some of {', '.join(ENGINES)}")
    return names


def pytest_generate_tests(metafunc):
    """Run each test that needs a search server once per engine."""
    if "engine" in metafunc.fixturenames:
        names = _engines(metafunc.definition.get_closest_marker("all_engines") is not None)
        if only := metafunc.definition.get_closest_marker("engines"):
            names = [name for name in names if name.startswith(only.args)]
        metafunc.parametrize("engine", names, scope="module")


@pytest.fixture(scope="session")
def shared_search():
    """A function from an engine's name to its `Search`. Each server starts on first use."""
    with contextlib.ExitStack() as servers:

        @functools.cache
        def connect(engine):
            return Search(CLUSTER_URL or servers.enter_context(search_server(engine)).url)

        yield connect


@pytest.fixture(scope="module")
def search(engine, shared_search):
    """The shared cluster. Touch only names that start with `index`, and no cluster-wide setting."""
    return shared_search(engine)


@pytest.fixture
def new_search(engine):
    """A function that starts a search server for this test alone. Its `.server` may be stopped or killed."""
    if CLUSTER_URL:
        pytest.skip("needs a server of its own, and KP_TEST_ELASTICSEARCH_URL names a shared one")
    with contextlib.ExitStack() as servers:

        def start(settings=None):
            server = servers.enter_context(search_server(engine, settings))
            return Search(server.url, server=server)

        yield start


def unique_name():
    return f"kp-test-{uuid.uuid4().hex[:12]}"


@pytest.fixture
def index(search):
    """A name for an index that does not exist yet. All that starts with it is deleted afterwards."""
    name = unique_name()
    yield name
    search.remove_all(name)
    search.remove_all(f"kp-enrich-ads-{name}")


@pytest.fixture(scope="session")
def redis_url():
    """The shared Redis. Touch only keys that start with `redis_prefix`."""
    if REDIS_URL:
        yield REDIS_URL
    else:
        with RedisServer({"appendonly": "no"}) as server:
            yield server.url


@pytest.fixture(scope="session")
def redis_client(redis_url):
    with redis.Redis.from_url(redis_url) as client:
        yield client


@pytest.fixture
def redis_prefix(redis_client):
    """A prefix for Redis keys. All keys that hold it are deleted afterwards."""
    prefix = unique_name()
    yield prefix
    for key in redis_client.scan_iter(f"*{prefix}*", count=1000):
        redis_client.unlink(key)


@pytest.fixture
def new_redis():
    """A function that starts a `RedisServer` for this test alone."""
    with contextlib.ExitStack() as servers:
        yield lambda settings=None: servers.enter_context(RedisServer(settings))


@pytest.fixture
def command(tmp_path):
    """The real command, with no servers."""
    with contextlib.closing(Command(tmp_path)) as runner:
        yield runner


@pytest.fixture
def kp(tmp_path, search, index, redis_url, redis_prefix):
    """The real command, pointed at the shared servers, this test's `index` and its `redis_prefix`."""
    with contextlib.closing(Command(tmp_path)) as runner:
        runner.env = {
            "KP_ELASTICSEARCH_URL": search.url,
            "KP_INDEX": index,
            "KP_REDIS_URL": redis_url,
            "KP_REDIS_PREFIX": redis_prefix,
        }
        yield runner
