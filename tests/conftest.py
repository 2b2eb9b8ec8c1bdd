"""Fixtures that every test can use."""

import signal

import pytest

from kp_core import Extractor

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

MOSTLY_WAITING = {"enriching", "local", "models", "monitoring", "queue", "runtime", "watching"}

pytest_plugins = [
    "tests.support.enrichment",
    "tests.support.servers",
    "tests.support.site",
    "tests.support.tools",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Four groups run side by side, so that few servers start, and some compute while the others wait.

    They are OpenSearch's tests, two halves of Elasticsearch's, and those that need neither.
    """
    for item in items:
        engine = item.callspec.params.get("engine", "") if hasattr(item, "callspec") else ""
        # A test whose engines are all left out has no name there.
        group = engine.partition("-")[0] if engine and isinstance(engine, str) else "computing"
        is_apart = group == "elasticsearch" and item.path.parent.name in MOSTLY_WAITING
        item.add_marker(pytest.mark.xdist_group("waiting" if is_apart else group))


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """Compile the kernels once, before the groups start, so that no test's deadline covers compiling."""
    if not hasattr(session.config, "workerinput") and not session.config.option.collectonly:
        Extractor()
