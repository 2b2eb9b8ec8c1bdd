"""Fixtures that every test can use."""

import signal

import pytest

from kp_core import Extractor

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest_plugins = [
    "tests.support.enrichment",
    "tests.support.servers",
    "tests.support.site",
    "tests.support.tools",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Three groups run side by side: one for each family of engines, and one for the tests that need neither.

    So each server starts once, and one group computes while the others wait for theirs.
    """
    for item in items:
        engine = item.callspec.params.get("engine", "") if hasattr(item, "callspec") else ""
        item.add_marker(pytest.mark.xdist_group(engine.partition("-")[0] or "computing"))


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """Compile the kernels once, before the groups start, so that no test's deadline covers compiling."""
    if not hasattr(session.config, "workerinput") and not session.config.option.collectonly:
        Extractor()
