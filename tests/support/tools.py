"""Fixtures for what the tests need from conda-forge besides servers."""

import os
import shutil

import pytest

from worker.local.cache import conda


def spacy_models_folder():
    """A folder that holds spaCy's small English and German pipelines as packages."""
    return pipelines_folder("en_core_web_sm", "de_core_news_sm")


def pipelines_folder(*names):
    """A folder that holds these pipelines of spaCy's as packages."""
    specs = [f"spacy-model-{name}=3.8" for name in names]
    # The installer takes the packages' place from a Python in the prefix. That Python is never run.
    return conda(*specs, "python=3.12", dependencies=False) / "lib/python3.12/site-packages"


@pytest.fixture(scope="session")
def spacy_models():
    """Make those pipelines importable, here and in child processes."""
    folder = spacy_models_folder()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        yield folder


@pytest.fixture(scope="session")
def browser():
    """A headless Selenium browser: the machine's Chromium, or else Firefox from conda-forge."""
    from selenium import webdriver

    if (chromium := shutil.which("chromium")) and (driver := shutil.which("chromedriver")):
        options = webdriver.ChromeOptions()
        options.binary_location = chromium
        for flag in ("headless", "disable-gpu", "disable-background-networking", "disable-component-update"):
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium will not start as root without it.
        session = webdriver.Chrome(options, webdriver.ChromeService(driver))
    else:
        prefix = conda("firefox", "geckodriver", "gtk3")
        options = webdriver.FirefoxOptions()
        options.binary_location = str(prefix / "bin/FirefoxApp/firefox")
        options.add_argument("--headless")
        environment = os.environ | {"LD_LIBRARY_PATH": str(prefix / "lib")}
        service = webdriver.FirefoxService(str(prefix / "bin/geckodriver"), env=environment)
        session = webdriver.Firefox(options, service)
    with session:
        yield session
