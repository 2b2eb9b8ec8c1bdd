"""The page, in a real browser."""

import socket
import threading
from urllib.parse import urlencode

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from tests.support.enrichment import Stages, settings_of
from tests.support.models import news
from tests.support.proxies import http_proxy
from tests.support.site import MARKUP, PAGES
from tests.support.waiting import wait_until
from tests.worker.serve.tab import Tab
from worker import queries

pytestmark = pytest.mark.engines("elasticsearch")

EVERY = f"1–10 of {300 + len(PAGES)} documents"
WEB_PAGE = f"""<html><head><style>{"p { color: red } " * 10_000}</style></head><body><nav>Menu</nav>
<main><p>Wind <b>turbines</b> &amp; kites.</p><p>Wind turbines turn.</p></main></body></html>"""
OTHERS = {
    "1": {
        "same": {"title": "Apples", "text": "Orchards are in bloom."},
        "web": {"title": "How to use the <script> tag", "text": WEB_PAGE},
        "long": {"text": "Rivers flood the valley. " * 4100 + "The end."},
        "german": {
            "text": "Die Regierung hat am Montag ein neues Gesetz für die Städte und Gemeinden beschlossen."
        },
    },
    "2": {"same": {"title": "Pears", "text": "Orchards are bare."}}
    | {f"kettle-{n}": {"title": f"Kettle {n}", "text": "A kettle."} for n in range(25)},
}


@pytest.fixture(scope="module")
def others(search, site_env):
    """The name of an alias over two indices of awkward documents. The second also has 9,030 bare ones."""
    alias = f"{site_env['KP_INDEX']}-others"
    for number, documents in OTHERS.items():
        search.create(f"{alias}-{number}", documents, aliases={alias: {}})
    Stages(site_env, index=alias, redis_prefix=f"{alias}:").set_up().backfill()
    search.load(f"{alias}-2", {f"tea-{n}": {"text": "Tea"} for n in range(9030)})
    search.post(f"{alias}/_refresh")
    return alias


@pytest.fixture(scope="module")
def url(start_server, site_env, others):
    return start_server(KP_INDEX=f"{site_env['KP_INDEX']},{others}").url


@pytest.fixture
def visit(browser, url):
    """A function that opens the page at the address with these parameters."""
    return lambda width=1400, **state: Tab(browser, f"{url}/?{urlencode(state)}", width).settle()


def test_facets_narrow_a_search_and_can_be_taken_off(visit, url):
    tab = visit()
    assert tab.all("#total") == [EVERY]
    tab.wait("#status dd", [str(300 + len(PAGES)), "100%", "0", "0", "0"])
    label, count = tab.all("#facets li:first-child span")
    tab.click("#facets a")
    assert (tab.all("#total"), tab.all("#chosen a")) == ([f"1–10 of {count} documents"], [label])
    tab.click("#chosen a")
    assert tab.all("#total") == [EVERY]
    tab.paste("#prefix", "wales")
    tab.wait("#facets a", lambda labels: labels and all("wales" in it.lower() for it in labels))
    assert tab.loads_only_from(url)


def test_fields_categories_and_trends_narrow_too(visit, site_env):
    tab, site = visit(), queries.Site(settings_of(site_env))
    tab["#filters select"].send_keys("sport")
    tab.wait("#chosen a", ["section: sport"])
    tab.paste("#filters input[type=date]", "2001-12-20")
    tab.wait("#chosen a", ["section: sport", "date: 2001-12-20.."])
    filters = {"section": "sport", "date": "2001-12-20.."}
    assert tab.settle().all("#total")[0].endswith(f"{queries.search(site, filters=filters).total} documents")
    tab.click("#categories a")
    below = queries.find_categories(site, category="Sports", filters=filters, size=100)
    assert tab.all("#categories a span:first-child") == ["‹ All categories", *(it.name for it in below)]
    tab = visit(filter="date:2001-12")
    tab.click("#orders a:last-child")
    rising = queries.find_trending(site, period="2001-12", size=20).values
    assert tab.all("#facets a span:first-child") == [it.label for it in rising] != []


def test_a_view_survives_a_reload_going_back_and_a_copied_address(browser, visit):
    tab = visit()
    views = [tab.view()]
    tab["#query"].send_keys("police", Keys.ENTER)
    for step in ("#orders a:nth-child(2)", "#next", "#facets a", ".hits li:nth-child(2) a"):
        views.append(tab.view())
        tab.click(step)
    last, address = tab.view(), browser.current_url
    assert len({*map(tuple, [*views, last])}) == 6
    browser.refresh()
    assert tab.view() == last
    for earlier in reversed(views):
        browser.back()
        wait_until(lambda: tab.view() == earlier, 30, explain=tab.view)  # noqa: B023
    assert Tab(browser, address).view() == last


def test_a_keyphrase_or_a_highlight_leads_to_the_documents_that_share_it(visit, site_env):
    sharing = queries.search(queries.Site(settings_of(site_env)), phrases=["heat pump"]).total
    for link in (".phrases a[href$='=heat+pump']", ".text a[href$='=heat+pump'][tabindex='0']"):
        for keys in (None, Keys.ENTER):
            tab = visit(q="boilers")
            tab[link].send_keys(keys) if keys else tab[link].click()
            tab.wait("#total", [f"{sharing} documents"])
            assert sharing > 1 and tab.all("#chosen a") == ["“heat pump”"]


def test_a_phrase_typed_as_it_is_printed_finds_its_stories(visit):
    tab = visit(phrase="asylum seeker")
    stories = {*tab.all(".hits .snippet")}
    for typed in ("asylum seeker", "“asylum seeker”"):
        tab = visit()
        tab["#query"].send_keys(typed, Keys.ENTER)
        found = tab.settle().all(".hits .snippet")
        while tab.all("#next"):
            tab.click("#next")
            found += tab.all(".hits .snippet")
        assert stories and stories <= {*found} and len(found) < 30


def test_paging_shows_each_hit_once_and_where_you_are(visit, search, others):
    tab, seen = visit(index=others, q="kettle"), []
    for page, place in enumerate(["1–10", "11–20", "21–25"], 1):
        assert tab.all("#total, .paging span") == [f"{place} of 25 documents", f"Page {page} of 3"]
        seen += tab.all(".hits strong")
        edited = {"title": seen[0], "text": "A kettle" + " on the hob" * page}
        search.load(f"{others}-2", {seen[0].lower().replace(" ", "-"): edited})
        if page < 3:
            tab.click("#next")
    assert len({*seen}) == 25 and not tab.all("#next")


def test_paging_goes_past_9000_hits(browser, visit, others):
    tab = visit(index=others, q="tea", page=901)
    tab.click("#next")
    tab = Tab(browser, browser.current_url)
    tab.click("#next")
    assert tab.all("#total") == ["9,021–9,030 of 9,030 documents"]


def test_a_hit_opens_its_own_document_where_two_indices_share_an_id(visit, others):
    tab = visit()
    Select(tab["#index"]).select_by_value(others)
    tab.wait("#total", lambda total: total != [EVERY])
    tab["#query"].send_keys("orchards", Keys.ENTER)
    for place, title in enumerate(tab.wait(".hits strong", lambda titles: len(titles) == 2), 1):
        tab.click(f".hits li:nth-child({place}) a")
        assert tab.all("#document h1, .hits [aria-current=true] strong") == [title, title]


def test_a_document_shows_its_topics_its_ads_and_its_relatives(visit, site_env, others):
    tab = visit(id="pumps")
    assert {"Heat pumps", "heat pump", "gas boilers"} <= {*tab.all("#document .reading a[title]")}
    assert tab.all("#document .ad a", "href") == ["https://example.com/pumps"]
    assert "heat pumps → heat pump" in tab.all("#document .ad small")
    assert tab.all("#document .sensitivity") == ["Not sensitive"]
    tab.click("#related a[href*=recall]")
    [withheld] = queries.explain_ads(queries.Site(settings_of(site_env)), "recall").withheld
    assert tab.all("#document .ad > *") == ["Withheld: Warm homes", withheld.detail]
    assert visit(q="suicide bomber").all("#document .sensitivity")[0].startswith("Sensitive: ")
    assert visit(index=others, id="german").all("#document .sensitivity")[0].startswith("Not checked")
    tab = visit(q="cricket batsman")
    tab.click("#document .topics a")
    assert tab.all("#chosen a")[0].startswith("Sports")


def test_phrases_and_ads_follow_the_slider(browser, visit, site_env):
    site = queries.Site(settings_of(site_env))
    for text in news():
        low, high = (queries.read_text(site, text, alpha=alpha) for alpha in (0, 1))
        gone = {it.key for it in low.keyphrases if it.score > 0.16} - {it.key for it in high.keyphrases}
        if gone and low.sensitive == []:
            break
    key = min(gone)
    queries.load_ads(site, [queries.Ad("slid", [f"[{key}]"])])
    tab = visit(view="paste")
    tab.paste("#text", text)
    tab["#alpha"].send_keys(Keys.HOME)
    wait_until(lambda: "alpha=0" in browser.current_url)
    assert f"→ {key}" in tab.settle().all("#pasted .ads")[0]
    tab["#alpha"].send_keys(Keys.END)
    wait_until(lambda: "alpha=1" in browser.current_url)
    for _ in ("moved", "reloaded"):
        assert key not in tab.settle().wait("#pasted .phrases span")
        assert f"→ {key}" not in tab.all("#pasted .ads")[0] and tab.all("#alpha-value") == ["1.00"]
        browser.refresh()
    assert "layman" in tab["#alpha"].accessible_name
    queries.remove_ads(site, ["slid"])


def test_a_double_click_is_one_step(visit):
    tab = visit(page=2)
    for link, place in (("#next", "21–30"), ("#previous", "11–20")):
        tab.slow_double_click(link)
        assert tab.all("#total")[0].startswith(place)
    tab.run("const link = document.getElementById('previous'); link.click(); link.click()")
    assert tab.settle().all("#total") == [EVERY]
    tab.slow_double_click("#facets a")
    assert len(tab.all("#chosen a")) == 1


def test_outages_are_shown_and_the_page_recovers_from_them(browser, url):
    def answer(request, forward):
        is_thawed.wait()
        if fault == "cut":
            request.connection.shutdown(socket.SHUT_RDWR)
        return (502, b"<html><h1>Bad Gateway</h1></html>") if fault else forward()

    def check_now():
        return tab.run("dispatchEvent(new Event('online'))") or True

    is_thawed, fault = threading.Event(), None
    is_thawed.set()
    with http_proxy(url, answer) as port:
        tab = Tab(browser, f"http://127.0.0.1:{port}").settle()
        tab.wait("#status dd", lambda figures: figures and "?" not in figures)
        is_thawed.clear()
        tab["#next"].click()
        tab.wait("#problems .outage", ["The server is slow to answer. Still waiting…"])
        assert tab.all("#status dd") == ["?"] * 5 and tab.all("#found", "ariaBusy") == ["true"]
        is_thawed.set()
        tab.wait("#status dd", lambda figures: "?" not in figures)
        for kind, warning in (("cut", "does not answer"), ("proxy", "HTTP 502")):
            fault = kind
            tab.click("#facets a")
            assert warning in tab.all("#found")[0] and not tab.all(".hits a, #facets a")
            tab.wait("#problems", lambda lines: check_now() and warning in lines[0])  # noqa: B023
            fault = None
            tab.wait(".hits a", lambda hits: check_now() and hits)
            assert warning not in tab.settle().all("body", "innerText")[0]


def test_the_notes_of_status_are_shown(visit):
    assert "without keyphrases" in " ".join(visit().wait("#problems .muted"))


def test_any_wrong_token_is_refused_and_can_be_typed_again(browser, start_server):
    tab = Tab(browser, start_server(KP_SERVE_TOKEN="s3cret-ключ").url)
    box = browser.find_element("id", "token")
    for token in ("wrong", "s3cret’", "пароль", "s3cret-ключ"):
        wait_until(box.is_displayed)
        assert tab.all("#refused", "hidden") == [token == "wrong"]
        tab.paste("#token", token)
        box.send_keys(Keys.ENTER)
    assert len(tab.wait(".hits a")) == 10


def test_html_is_shown_as_readable_text_and_a_title_whole(visit, others):
    tab = visit(index=others, q="kites")
    assert tab.all(".hits strong, #document h1") == ["How to use the <script> tag"] * 2
    assert tab.all("#document .text") == ["Wind turbines & kites.\n\nWind turbines turn."]
    assert tab.all(".hits .snippet") == ["Wind turbines & kites. Wind turbines turn."]
    assert tab.all("#document .text a[href$='=wind+turbine']") == ["Wind turbines"] * 2
    tab = visit(index=others, id="long")
    tab.run("document.querySelector('#document .text button').click()")
    assert tab.all("#document .text") == [OTHERS["1"]["long"]["text"]]


def test_markup_in_documents_and_ads_stays_text(browser, visit):
    tab = visit(q="garden tools")
    assert tab.all("#document h1") == [PAGES["a/b ?#é"]["title"]]
    assert tab.all("#document .reading a[title][href$='=garden+tool']") == ["garden tools"] * 3
    assert MARKUP in tab.all("#document .ad strong")[0]
    assert tab.all("main img, main script, main a:not([href^='?'])") == []
    assert browser.title == "garden tools · kp-enrich"


def test_on_a_phone_a_tap_brings_its_result_into_view(visit):
    tab = visit(width=390)
    assert tab.run("return document.documentElement.scrollWidth <= innerWidth && innerWidth <= 600")
    for link, shown in (("#next", "#total"), (".hits a", "#document"), ("#document .facets a", "#total")):
        tab.run("arguments[0].scrollIntoView({block: 'end'})", tab[link])
        assert not tab.is_in_view(shown)
        tab.click(link)
        wait_until(lambda: tab.is_in_view(shown))  # noqa: B023


def test_a_phrase_inside_a_longer_highlight_lights_up(visit, site_env):
    site = queries.Site(settings_of(site_env))
    id_, inner = next(
        (str(number), inner)
        for number in range(300)
        for phrases in [queries.read_document(site, str(number)).keyphrases]
        for inner in phrases
        for outer in (place for it in phrases if it is not inner for place in it.offsets)
        if any(outer.start <= it.start and it.end <= outer.end for it in inner.offsets)
    )
    tab = visit(id=id_)
    tab.run(
        "arguments[0].dispatchEvent(new Event('focus'))",
        tab[f".phrases a[href$='{urlencode({'': inner.key})}']"],
    )
    text = news()[int(id_)]
    assert "".join(tab.all("mark.lit")) == "".join(text[it.start : it.end] for it in inner.offsets)


def test_the_keyboard_keeps_its_place_and_reaches_the_search_early(browser, visit):
    tab, stops = visit(), 0
    while not tab.focused("#query"):
        browser.switch_to.active_element.send_keys(Keys.TAB)
        assert (stops := stops + 1) <= 6
    second = ".hits li:nth-child(2) a"
    for link, then in (("#next", "#next"), (second, second), ("#facets a", "#results, #facets a")):
        tab[link].send_keys(Keys.ENTER)
        wait_until(lambda: tab.settle().focused(then))  # noqa: B023


def test_the_reference_sends_several_lines_and_repeated_parameters(browser, url, site_env):
    tab, site = Tab(browser, f"{url}/docs"), queries.Site(settings_of(site_env))
    assert "POST /api/extract" in tab.wait("section h1")
    for form in ("search", "extract"):
        tab.paste(f"#try-{form} [name=index]", site.config.name)
    tab.click("#try-search .parameter:has([name=filter]) button")
    for place, section in enumerate(["sport", "world"], 1):
        tab.paste(f"#try-search [name=filter]:nth-child({place})", f"section:{section}")
    tab.click("#try-search .primary")
    total = queries.search(site, filters={"section": ["sport", "world"]}).total
    tab.wait("#try-search pre", lambda answer: f'"total": {total},' in answer[0])
    tab["#try-extract [name=text]"].send_keys("Heat pumps", Keys.ENTER, "Gas boilers")
    tab.click("#try-extract .primary")
    tab.wait("#try-extract pre", lambda answer: r'"text": "Heat pumps\nGas boilers"' in answer[0])
    assert tab.loads_only_from(url)
