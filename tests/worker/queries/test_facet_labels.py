from tests.support.enrichment import settings_of
from tests.support.waiting import wait_until
from worker.queries import Site


def test_labels_are_those_that_a_plain_aggregation_counts(site, search, site_env):
    aggs = {it: {"terms": {"field": f"keyphrases.{it}", "size": 5000}} for it in ("facets", "facet_labels")}
    answer = search.post(f"{site_env['KP_INDEX']}/_search", {"size": 0, "aggs": aggs})["aggregations"]
    values, labels = ({it["key"]: it["doc_count"] for it in answer[name]["buckets"]} for name in aggs)
    found = site.facet_values.labels([*values, "no such value"])
    assert {found[value]: count for value, count in values.items()} == labels
    assert (found["australia"], found["no such value"]) == ("Australia", "no such value")


def test_an_edit_of_the_curation_shows_in_a_site_that_is_in_use(site_env, tmp_path):
    file = tmp_path / "facets.toml"
    file.write_text("")
    with Site(settings_of(site_env, curation=file)) as site:
        values = site.facet_values
        assert not values.hidden()
        file.write_text('hide = ["Firefighters"]\nlabels = {australia = "Down Under"}')
        wait_until(lambda: "firefighter" in values.hidden())
        assert values.labels(["australia"]) == {"australia": "Down Under"}
        assert values.shown(["firefighter", "australia", "sydney"], ["a", "b", "Sydney"]) == {
            "australia": "Down Under",
            "sydney": "Sydney",
        }
        assert values.meant_by("down under")[0] == "australia"
