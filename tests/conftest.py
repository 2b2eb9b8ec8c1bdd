"""Fixtures that every test can use."""

import signal

import pytest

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
    """Two groups run side by side: one compiles and computes, and the other mostly waits for servers."""
    for item in items:
        computes = item.nodeid.startswith(("tests/kp_core/", "tests/packaging/"))
        item.add_marker(pytest.mark.xdist_group("computing" if computes else "waiting"))
