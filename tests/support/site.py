"""An enriched index that the tests of a module share, and ads for it."""

import contextlib

import pytest

from tests.support.command import Command
from tests.support.enrichment import Stages, settings_of
from tests.support.models import dated_news
from tests.support.servers import unique_name
from worker.queries import Site

MARKUP = "<img src=x onerror=\"document.title='run'\">"
PAGES = {
    "pumps": {
        "title": "Heat pumps",
        "text": "Heat pumps are replacing gas boilers. A heat pump moves warmth indoors, and heat pumps run "
        "best beside solar panels, says one owner.",
    },
    "air-source": {
        "text": "An air source heat pump suits most houses. An air source heat pump needs a compressor, and "
        "the air source heat pump stands outdoors."
    },
    "recall": {
        "title": "Heat pumps recalled",
        "text": "Heat pumps were recalled on Monday. The heat pumps have faulty valves. <b>Two people</b> "
        "were hurt in house fires, which lawyers say will bring lawsuits.",
    },
    "wave": {
        "title": "Heat wave",
        "text": "A heat wave has hit Spain. The heat wave closed schools in Seville.",
    },
    "cars": {
        "text": "Sports cars are selling well. Dealers say that sports cars and Node.js lead the market."
    },
    "a/b ?#é": {
        "title": f"{MARKUP} On garden tools",
        "text": "😀😀 The garden tools <script>document.title='run'</script> are back. "
        f"{MARKUP} Some garden tools sell.",
    },
    "blank": {"views": 3},
}


@pytest.fixture(scope="module")
def site_env(search, redis_url, redis_client):
    """The variables of an index that holds `PAGES` and 300 news stories, on two shards, enriched."""
    name = unique_name()
    env = {"KP_ELASTICSEARCH_URL": search.url, "KP_REDIS_URL": redis_url, "KP_INDEX": name}
    env |= {"KP_REDIS_PREFIX": name, "KP_ADS_INDEX": f"{name}-ads", "KP_FILTER_FIELDS": "section,date,views"}
    search.create(name, PAGES | {str(n): story for n, story in enumerate(dated_news())}, shards=2)
    Stages(env).set_up().backfill()
    search.post(f"{name}/_refresh")
    yield env
    search.remove_all(name)
    for key in redis_client.scan_iter(f"*{name}*"):
        redis_client.unlink(key)


@pytest.fixture
def site(site_env, index):
    """That index, with no ads yet."""
    with Site(settings_of(site_env, ads_index=f"{index}-ads")) as site:
        yield site


@pytest.fixture
def site_command(site, site_env, tmp_path):
    """The real command, pointed at `site`."""
    with contextlib.closing(Command(tmp_path)) as runner:
        runner.env = site_env | {"KP_ADS_INDEX": site.settings.ads_index}
        yield runner
