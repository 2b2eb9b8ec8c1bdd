"""The page, in a real browser."""

import pytest
from selenium.webdriver import Keys

from tests.support.models import news
from tests.support.site import MARKUP, PAGES
from tests.support.waiting import wait_until

pytestmark = pytest.mark.engines("elasticsearch")


class Tab:
    def __init__(self, browser, url):
        self.browser = browser
        browser.set_window_size(1400, 900)
        browser.get(url)

    def all(self, selector, attribute="textContent"):
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node[arguments[1]])"
        return self.browser.execute_script(script, selector, attribute)

    def wait(self, selector, condition=bool):
        def found():
            return condition(texts := self.all(selector)) and [texts]

        return wait_until(found, 30, explain=lambda: self.all("body", "innerText"))[0]

    def __getitem__(self, selector):
        self.wait(selector)
        return self.browser.find_element("css selector", selector)

    def loads_only_from(self, url):
        names = self.browser.execute_script(
            "return performance.getEntriesByType('resource').map((e) => e.name)"
        )
        return names and all(name.startswith(url) for name in names)


def test_facets_narrow_a_search_and_can_be_taken_off(browser, server):
    tab, every = Tab(browser, server.url), [f"{300 + len(PAGES)} documents"]
    tab.wait("#total", every.__eq__)
    assert tab.wait("#status dd") == [str(300 + len(PAGES)), "100%", "0", "0", "0"]
    value, count = tab.all("#facets li:first-child span")
    tab["#facets button"].click()
    tab.wait("#total", [f"{count} documents"].__eq__)
    assert tab.all("#chosen button") == [value]
    tab["#chosen button"].click()
    tab.wait("#total", every.__eq__)
    tab["#prefix"].send_keys("fire")
    tab.wait("#facets li", lambda values: values and all("fire" in it for it in values))
    assert tab.loads_only_from(server.url)


def test_a_document_shows_its_phrases_and_ads(browser, server):
    tab = Tab(browser, server.url)
    tab.wait("#hits li")
    tab["#query"].send_keys("boilers")
    tab.wait("#document h1", ["Heat pumps"].__eq__)
    assert {"Heat pumps", "heat pump", "gas boilers"} <= {*tab.all("#document mark")}
    assert tab.all("#document .ad a", "href") == ["https://example.com/pumps"]


def test_markup_in_documents_and_ads_stays_text(browser, server):
    tab = Tab(browser, server.url)
    tab.wait("#hits li")
    tab["#query"].send_keys("garden tools")
    tab.wait("#document .text", [PAGES["a/b ?#é"]["text"]].__eq__)
    assert tab.all("#document mark[title='garden tool']") == ["garden tools"] * 3
    assert tab.all("#document .ad strong") == [MARKUP]
    assert tab.all("main img, main script, main a") == []
    assert browser.title == "kp-enrich"


def test_the_slider_changes_a_pasted_text_s_phrases(browser, server):
    tab = Tab(browser, server.url)
    tab.wait("#hits li")
    tab["#show-paste"].click()
    browser.execute_script("arguments[0].value = arguments[1]", tab["#text"], news()[0])
    tab["#alpha"].send_keys(Keys.HOME)
    for_laymen = tab.wait("#reading .phrases li")
    tab["#alpha"].send_keys(Keys.END)
    tab.wait("#reading .phrases li", lambda phrases: phrases and phrases != for_laymen)
    assert tab.all("#alpha-value") == ["1.00"]


def test_the_reference_is_drawn_from_the_schema_and_can_send(browser, server):
    tab = Tab(browser, f"{server.url}/docs")
    assert "POST /api/extract" in tab.wait("section h1")
    tab["section input[name=q]"].send_keys("Seville", Keys.ENTER)
    tab.wait("section pre", lambda answers: '"id": "wave"' in answers[0])
    assert tab.loads_only_from(server.url)


def test_the_page_asks_for_the_token(browser, start_server):
    tab = Tab(browser, start_server(KP_SERVE_TOKEN="s3cret").url)
    wait_until(tab["#token"].is_displayed)
    tab["#token"].send_keys("wrong", Keys.ENTER)
    wait_until(tab["#refused"].is_displayed)
    tab["#token"].clear()
    tab["#token"].send_keys("s3cret", Keys.ENTER)
    assert len(tab.wait("#hits li")) == 10
