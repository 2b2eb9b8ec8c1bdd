import json
import re
from collections import Counter

import pytest

from kp_core.errors import OptionError
from tests.support.enrichment import settings_of
from tests.support.site import PAGES
from worker import queries
from worker.errors import NotFoundError, SettingsError
from worker.queries import Site, find_facets


@pytest.fixture(scope="module")
def stored(search, site_env):
    return {id_: it["_keyphrases"]["facets"] for id_, it in search.sources(site_env["KP_INDEX"]).items()}


def counted(lists):
    return Counter(value for values in lists for value in values)


def test_the_most_frequent_values_have_their_true_counts(site, stored):
    expected = sorted(counted(stored.values()).items(), key=lambda pair: (-pair[1], pair[0]))
    assert [(it.value, it.count) for it in find_facets(site)] == expected[:10]


def test_drilling_down_finds_as_many_documents_as_the_count_promised(site, stored):
    [first] = find_facets(site, size=1)
    [second] = find_facets(site, chosen=[first.value], size=1)
    both = {id_ for id_, values in stored.items() if {first.value, second.value} <= {*values}}
    found = queries.search(site, chosen=[first.value, second.value], size=100)
    assert {hit.id for hit in found.hits} == both
    assert found.total == second.count
    assert {first.value, second.value}.isdisjoint(it.value for it in found.facets)


def test_a_typed_value_is_normalised(site):
    assert queries.search(site, chosen=["Asylum Seekers"]) == queries.search(site, chosen=["asylum seeker"])
    assert queries.search(site, chosen=["Asylum Seekers"]).total > 2


@pytest.mark.all_engines
@pytest.mark.parametrize(
    "prefix",
    ["Pa", "s", "lad", "wales", "node.", ".", "(a|b)*", '"', "\\", "<1-5>", "#@&~", "é😀", "a-" * 250],
)
def test_a_prefix_may_start_at_any_word_and_is_only_text(site, stored, prefix):
    counts = counted(stored.values())
    expected = {it: counts[it] for it in counts if re.search(rf"(^|[ /-]){re.escape(prefix.lower())}", it)}
    assert {it.value: it.count for it in find_facets(site, prefix=prefix, size=1000)} == expected
    best = sorted(expected.values(), reverse=True)[:3]
    assert [it.count for it in find_facets(site, prefix=prefix, size=3)] == best
    assert {it.value: it.count for it in queries.search(site, prefix=prefix, facets=1000).facets} == expected


@pytest.mark.all_engines
def test_completion_takes_words_as_people_type_them(site):
    for typed in ("new s", "NEW  wal", "south ", "Wales"):
        assert "new south wales" in [it.value for it in find_facets(site, prefix=typed)]
    assert [it.value for it in find_facets(site, prefix="Asylum Seekers")] == ["asylum seeker"]
    assert find_facets(site, prefix="a " * 250) == []


def test_every_printed_phrase_and_label_finds_its_own_story(search, site):
    for id_, source in sorted(search.sources(site.config.name).items())[:12]:
        stored, only = source["_keyphrases"], {"views": source["views"]}
        for typed in (*stored["phrases"], *(f'"{label}"' for label in stored["facet_labels"])):
            assert queries.search(site, typed, filters=only, size=0, facets=0).total, (id_, typed)


def test_a_keyphrase_leads_to_the_documents_that_share_it(search, site):
    stored = {id_: it["_keyphrases"] for id_, it in search.sources(site.config.name).items()}
    sharing = {id_ for id_, it in stored.items() if "asylum seeker" in it["phrases"] + it["facets"]}
    assert {hit.id for hit in queries.search(site, phrases=["asylum seeker"], size=99).hits} == sharing
    assert {hit.id for hit in queries.search(site, "asylum seeker", size=99).hits} >= sharing != set()


@pytest.mark.all_engines
def test_quotes_and_apostrophes_may_be_curly_or_straight_on_either_side(search, site_env, index):
    texts = {"straight": "O'Brien sells red tea", "curly": "O’Brien sells the tea, red", "other": "Tea (a|b)"}
    settings = {"analysis.analyzer.default": {"type": "standard", "stopwords": ["the"]}}
    search.create(index, {id_: {"text": text} for id_, text in texts.items()}, settings=settings)
    site = Site(settings_of(site_env, index=index))
    for typed, expected in {
        "O'Brien": {"straight", "curly"},
        "the O’Brien tea": {"straight", "curly"},
        "“O’Brien sells red”": {"straight"},
        "\"O'Brien sells": {"straight", "curly"},
        "“red tea”": {"straight"},
        "tea -O'Brien": {"other"},
        "(tea|sells) red\\": {"straight", "curly"},
        "tea | sells": {"straight", "curly"},
    }.items():
        assert {hit.id for hit in queries.search(site, typed).hits} == expected, typed


@pytest.mark.all_engines
@pytest.mark.parametrize("query", ["fire", "the"])
def test_distinctive_values_are_counted_among_all_hits(site, stored, query):
    counts = counted(stored[hit.id] for hit in queries.search(site, query, size=1000).hits)
    found = find_facets(site, query, order="distinctive")
    assert found
    assert all(it.count == counts[it.value] for it in found)


def test_distinctive_values_put_the_subject_before_what_is_common(site):
    everywhere = {it.value: it.count for it in find_facets(site, size=1000)}

    def share(order):
        return sum(it.count / everywhere[it.value] for it in find_facets(site, "police", order=order))

    assert share("distinctive") > share("frequent")
    assert find_facets(site, order="distinctive") == find_facets(site)
    assert find_facets(site, "Seville", order="distinctive") == find_facets(site, "Seville") != []


def test_search_needs_every_word_and_takes_no_query_language(site):
    def ids(query):
        return {hit.id for hit in queries.search(site, query).hits}

    assert ids("heat pumps") == {"pumps", "recall"}
    assert ids('"heat pumps" -owner') == {"recall"}
    for query in ("views:3", "Sevil*", "Sevillo~2", '{"match_all": {}}', "/Sevil.*/"):
        assert ids(query) == set()


def test_hits_come_in_pages_and_without_markup(site):
    every = queries.search(site, "police", size=6).hits
    assert queries.search(site, "police", size=3, offset=3).hits == every[3:]
    [hit] = queries.search(site, "garden tools").hits
    assert hit.title == PAGES[hit.id]["title"]
    assert "<" not in hit.snippet


@pytest.mark.parametrize("wrong", [{"size": 1001}, {"offset": -1}, {"query": "a" * 501}, {"order": "best"}])
def test_limits_are_stated(site, wrong):
    with pytest.raises(OptionError, match="must be"):
        queries.search(site, **wrong)


def test_a_query_that_could_never_find_anything_says_why(search, site_env, index):
    search.create(index, {"1": {"text": "Heat pumps"}})
    with pytest.raises(SettingsError, match="kp-enrich setup"):
        find_facets(Site(settings_of(site_env, index=index)))
    with pytest.raises(SettingsError, match="KP_TEXT_FIELDS"):
        find_facets(Site(settings_of(site_env, text_fields="body")), "police")


def test_mentions_point_into_the_document_as_stored(site):
    reading = queries.read_document(site, "a/b ?#é")
    offsets = next(it.offsets for it in reading.keyphrases if it.key == "garden tool")
    assert [getattr(reading, it.field)[it.start : it.end] for it in offsets] == ["garden tools"] * 3
    assert queries.read_document(site, "blank").status == "empty"


def test_an_alias_filter_hides_documents_from_every_query(search, site_env):
    alias = f"{site_env['KP_INDEX']}-public"
    search.put(f"{site_env['KP_INDEX']}/_alias/{alias}", {"filter": {"ids": {"values": ["wave"]}}})
    site = Site(settings_of(site_env, index=alias))
    assert queries.search(site).total == 1
    assert queries.find_pages_for_keywords(site, ["[heat pump]"]).reach == 0
    with pytest.raises(NotFoundError):
        queries.read_document(site, "pumps")


@pytest.mark.engines("elasticsearch")
def test_the_command_prints_what_the_function_returns(site, site_command):
    found = find_facets(site, "fire", chosen=["new south wales"], prefix="s", order="distinctive", size=3)
    flags = ["--with", "new south wales", "--prefix", "s", "--distinctive", "--size", 3, "--json"]
    assert json.loads(site_command("facets", "fire", *flags).stdout) == [*map(vars, found)] != []
    assert "Afghanistan" in site_command("facets").stdout
