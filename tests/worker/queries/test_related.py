"""Related documents, categories, and the curation in every query."""

import json
from collections import Counter
from dataclasses import asdict

import pytest

from kp_core import Taxonomy
from kp_core.errors import OptionError
from tests.support.enrichment import settings_of
from tests.support.models import news
from tests.support.site import PAGES
from worker import queries
from worker.queries import Site, find_categories, find_facets, find_related, find_trending


@pytest.fixture(scope="module")
def sources(search, site_env):
    return search.sources(site_env["KP_INDEX"])


@pytest.mark.all_engines
def test_related_documents_are_on_the_subject_and_say_why(site, sources):
    found = find_related(site, "pumps", size=2)
    assert {it.id for it in found} == {"air-source", "recall"}
    assert all("heat pump" in " ".join(it.shared).lower() for it in found)
    assert found[0].score >= found[1].score > 0
    assert find_related(site, "blank") == []
    sport = [id_ for id_, it in sorted(sources.items()) if it.get("section") == "sport"][:8]
    related = [sources[it.id]["text"] for id_ in sport for it in find_related(site, id_, size=3)]
    assert sum("Test" in text or "cricket" in text for text in related) >= 20


def test_related_documents_can_be_narrowed_and_leave_out_copies(site, sources):
    [(text, _)] = Counter(news()).most_common(1)
    first, *copies = (id_ for id_, it in sources.items() if it.get("text") == text)
    texts = [sources[it.id]["text"] for it in find_related(site, first, size=50)]
    assert copies and text not in texts and len(texts) == len({*texts})
    assert {sources[it.id]["section"] for it in find_related(site, "3", filters={"section": "world"})} == {
        "world"
    }


def test_an_id_that_two_indices_share_names_either_document_even_before_enrichment(search, site_env):
    name = site_env["KP_INDEX"]
    search.create(f"{name}-later", {"wave": PAGES["pumps"] | {"title": "Later"}})
    try:
        both = Site(settings_of(site_env, index=f"{name}*"))
        for query, title in (("Seville", "Heat wave"), ("Later boilers", "Later")):
            [hit] = queries.search(both, query).hits
            assert queries.read_document(both, hit.id, in_index=hit.index).title == title
        assert find_related(both, "wave", in_index=f"{name}-later")[0].id == "pumps"
    finally:
        search.delete(f"{name}-later")


@pytest.mark.all_engines
def test_categories_are_counted_and_drilled_down_by_name(site, sources):
    counts = Counter(id_ for it in sources.values() for id_ in it["_keyphrases"]["categories"])
    for parent in (None, Taxonomy.iab().find("Sports").id):
        expected = {it.path: counts[it.id] for it in Taxonomy.iab().children(parent) if counts[it.id]}
        found = find_categories(site, category="sports" if parent else "", size=100)
        assert {it.path: it.count for it in found} == expected != {}
    assert queries.search(site, category=found[0].name).total == found[0].count
    assert find_facets(site, category="Sports") != find_facets(site)
    with pytest.raises(OptionError, match="did you mean 'Sports'"):
        find_categories(site, category="sprots")


def test_every_query_heeds_the_curation_at_once(site, site_env, tmp_path):
    hidden, renamed = (it.value for it in find_trending(site, size=2).values)
    curation = tmp_path / "curation.toml"
    curation.write_text(f'hide = ["{hidden}", "heat pump"]\n[labels]\n"{renamed}" = "The Zebra Affair"')
    curated = Site(settings_of(site_env, curation=str(curation)))
    [story] = queries.search(site, chosen=[hidden], size=1).hits
    for listed in (
        find_facets(curated, size=1000),
        find_facets(curated, prefix=hidden[:3], size=1000),
        find_facets(curated, hidden, order="distinctive", size=1000),
        find_trending(curated).values,
    ):
        assert hidden not in [it.value for it in listed]
    assert hidden not in queries.read_document(curated, story.id).facets
    assert queries.search(curated, chosen=[hidden]).total == 0
    assert "heat pump" not in [phrase for it in find_related(curated, "pumps") for phrase in it.shared]
    assert find_trending(curated).values[0].label == "The Zebra Affair"
    assert [it.value for it in find_facets(curated, prefix="zebra aff")] == [renamed]
    by_value = queries.search(curated, chosen=[renamed])
    assert queries.search(curated, chosen=["the zebra affair"]) == by_value
    assert by_value.chosen == ["The Zebra Affair"]
    assert queries.search(curated, "The Zebra Affair").total == by_value.total


@pytest.mark.engines("elasticsearch")
def test_the_commands_print_what_the_functions_return(site, site_command):
    for arguments, found in (
        (["related", "pumps"], find_related(site, "pumps", size=20)),
        (["categories", "--category", "Sports"], find_categories(site, category="Sports", size=20)),
    ):
        assert json.loads(site_command(*arguments, "--json").stdout) == [*map(asdict, found)] != []
