"""A browser's tab, as the tests of the page drive it."""

from selenium.webdriver import ActionChains

from tests.support.waiting import wait_until

# A request can lead to another, as a search leads to its first hit, but never with a pause between.
_IS_SETTLED = (
    "return !!document.querySelector('main:not([hidden])') && !document.querySelector('[aria-busy=true]')"
)


class Tab:
    """Nothing of an earlier test is left in it."""

    def __init__(self, browser, url, width=1400):
        self.browser = browser
        browser.set_window_size(width, 900)
        if browser.current_url.startswith("http"):
            browser.execute_script("sessionStorage.clear()")
        browser.get(url)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def all(self, selector, attribute="textContent"):
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node[arguments[1]])"
        return self.run(script, selector, attribute)

    def wait(self, selector, expected=bool):
        """The texts of the selected nodes, once they equal a list or pass a condition."""
        passes = expected if callable(expected) else expected.__eq__

        def found():
            return passes(texts := self.all(selector)) and [texts]

        return wait_until(found, 30, explain=lambda: self.all("body", "innerText"))[0]

    def settle(self):
        wait_until(lambda: self.run(_IS_SETTLED), 30, explain=lambda: self.all("body", "innerText"))
        return self

    def __getitem__(self, selector):
        """A node, once no answer is on its way to replace it."""
        self.settle().wait(selector)
        return self.browser.find_element("css selector", selector)

    def click(self, selector):
        self[selector].click()
        self.settle()

    def slow_double_click(self, selector):
        """The second click comes after the page has answered the first, on whatever is then in that place."""
        node = self[selector]
        self.run("arguments[0].scrollIntoView({block: 'center'})", node)
        ActionChains(self.browser, duration=0).click(node).perform()
        self.settle()
        # A driver counts clicks by the clock, which a busy machine would decide.
        click = "new MouseEvent('click', {detail: 2, bubbles: true, cancelable: true})"
        self.run(f"document.querySelector(arguments[0]).dispatchEvent({click})", selector)
        self.settle()

    def paste(self, selector, text):
        script = "arguments[0].value = arguments[1]; "
        script += "arguments[0].dispatchEvent(new Event('input', {bubbles: true}))"
        self.run(script, self.browser.find_element("css selector", selector), text)

    def view(self):
        """What a reader would compare."""
        self.settle()
        shown = "#chosen a, #total, main [aria-current=true], #document h1, #facets a"
        return self.all("#query", "value") + self.all(shown)

    def is_in_view(self, selector):
        top = self.run(
            "return document.querySelector(arguments[0]).getBoundingClientRect().top / innerHeight", selector
        )
        return -0.01 <= top < 0.6

    def focused(self, selector):
        return self.run("return document.activeElement.matches(arguments[0])", selector)

    def loads_only_from(self, url):
        names = self.run("return performance.getEntriesByType('resource').map((entry) => entry.name)")
        return names and all(name.startswith(url) for name in names)
