"""Which elements of some HTML to read: none that is hidden, and of a whole page only its main content.

turbohtml builds the tree and finds the densest prose. The result is a list of stretches of the source to
drop, so that offsets still lead back to it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from kp_core.text.edits import Edit
from kp_core.text.html import is_html

if TYPE_CHECKING:
    from turbohtml import Element

_NO_PROSE = """
    script, style, template, noscript, iframe, noembed, noframes, svg, math, textarea, select,
    pre > code, ref
"""  # <ref> is a wiki's footnote.
# A class such as "md:block" or "d-md-block" shows an element again on a wide screen.
_HIDDEN = """
    nav, dialog, [role$=dialog], [hidden]:not([hidden=until-found]), [aria-hidden=true],
    [style*='display:none' i], [style*='display: none' i],
    [style*='visibility:hidden' i], [style*='visibility: hidden' i],
    .sr-only, .visually-hidden, .screen-reader-text,
    :is(.hidden, .d-none):not([class*=block], [class*=flex], [class*=grid])
"""
_AROUND_CONTENT = """
    aside, footer, button, header:not(:has(h1), article *, main *, section *),
    [role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=search]
"""
_FURNITURE_NAMES = {
    *("ad", "ads", "advert", "advertisement", "promo", "sponsored", "newsletter", "subscribe", "signup"),
    *("cookie", "consent", "gdpr", "banner", "modal", "popup", "skip", "breadcrumb", "breadcrumbs"),
    *("footer", "sidebar", "navbar", "navigation", "related", "recommended", "share", "sharing", "social"),
    *("byline", "comment", "comments"),
}
_NAME_WORD = re.compile(r"[Cc]ookie|[A-Z]?[a-z]+")
_MAIN = "main, [role=main]"
_CONTAINERS = ":is(div, section, article, form, ul, ol, p, figure):is([class], [id]), a[class*=skip]"
_BLOCKS = "p, li, dd, dt, td, th, h1, h2, h3, h4, h5, h6, div, section, header, article, main, body"
_PAGE = "main, article, nav, footer, h1"

_LINK_SHARE = 0.8  # A block with more of its text in links is a menu or a teaser.
_LITTLE_TEXT = 100  # Sizes count characters, without the white space between elements.
_LONG_TEXT = 1500


def furniture(text: str) -> list[Edit]:
    """Drop what a reader of some HTML would not see, or would not take for part of the article."""
    if not is_html(text):
        return []
    tree = _Tree(text)
    if tree.body.source_location or tree.body.select_one(_PAGE):
        _Page(tree).keep_main_content()
    else:
        tree.drop(tree.root.select(f"{_NO_PROSE}, {_HIDDEN}"))
    return tree.edits()


class _Tree:
    """A tree that elements are taken out of, and the stretches of the source that they stood in."""

    def __init__(self, text: str) -> None:
        from turbohtml import parse  # Takes as long to import as a thousand texts to extract.

        # The parser would count "\r\n" as one character.
        document = parse(text.replace("\r", " "), source_locations=True, allow_declarative_shadow_roots=False)
        assert document.root is not None
        self.root = document.root
        self.body = self.root.select_one("body") or self.root
        self._length = len(text)
        self._dropped: list[tuple[int, int]] = []

    def span(self, element: "Element") -> tuple[int, int] | None:
        """Where an element is in the source. None if it was never closed, since it may then hold anything."""
        if not (location := element.source_location):
            return None
        start = location.start_tag.start_offset
        if location.end_tag:
            return start, location.end_tag.end_offset
        if element.tag in ("script", "style"):  # As in a page that was cut short.
            return start, self._length
        following = element.next_sibling and element.next_sibling.source_location  # As in "<li>a<li>b".
        return (start, following.start_tag.start_offset) if following else None

    def drop(self, elements: Iterable["Element"]) -> None:
        """Take elements out, except those whose end is unknown."""
        for element in elements:
            if span := self.span(element):
                self.drop_at(element, span)

    def drop_at(self, element: "Element", span: tuple[int, int]) -> None:
        """Take out an element whose span is known."""
        self._dropped.append(span)
        element.extract()

    def drop_outside(self, element: "Element") -> bool:
        """Drop all that comes before or after an element, and say whether its end was known."""
        if span := self.span(element):
            self._dropped += [(0, span[0]), (span[1], self._length)]
        return span is not None

    def edits(self) -> list[Edit]:
        """The dropped stretches, merged. Each leaves a tag, so that what remains is still HTML."""
        edits: list[Edit] = []
        for start, end in sorted(self._dropped):
            if edits and start <= edits[-1][1]:
                start, earlier_end, _ = edits.pop()
                end = max(end, earlier_end)
            if start < end:
                edits.append((start, end, "<hr>"))
        return edits


class _Page:
    """The search for a page's main content. Its scope is the <main> with the prose, or else the body."""

    def __init__(self, tree: _Tree) -> None:
        self._tree = tree
        self._prose = tree.body.main_content() or tree.body
        main = self._prose.closest(_MAIN)
        self._scope = main if main and main != tree.body and tree.drop_outside(main) else tree.body
        tree.drop((tree.root if self._scope == tree.body else self._scope).select(_NO_PROSE))
        self._size = _size(self._scope)

    def keep_main_content(self) -> None:
        """Drop hidden elements, furniture, blocks of links, and whatever lies far from the densest prose."""
        self._drop_unless_all(self._scope.select(f"{_HIDDEN}, {_AROUND_CONTENT}"))
        wrappers = self._wrappers()
        named = _named_as_furniture(self._scope.select(_CONTAINERS))
        self._drop_unless_all(element for element in named if element not in wrappers)
        self._drop_unless_all(self._blocks_of_links())
        content = next(filter(self._is_content, self._around_prose()))
        if content != self._tree.body:
            self._tree.drop_outside(content)
        if self._size >= _LITTLE_TEXT or content.select_one("h1"):
            self._tree.drop(filter(None, [self._tree.root.select_one("head > title")]))

    def _drop_unless_all(self, elements: Iterable["Element"]) -> None:
        """Drop elements, given in source order, unless next to nothing would be left."""
        outermost: list[tuple[Element, tuple[int, int]]] = []
        lost = 0
        for element in elements:
            if outermost and outermost[-1][0] in element.ancestors:
                continue
            size = _size(element)
            if size and not self._is_wrapper(element, size) and (span := self._tree.span(element)):
                outermost.append((element, span))
                lost += size
        if self._size - lost >= min(_LITTLE_TEXT, self._size / 10):
            for element, span in outermost:
                self._tree.drop_at(element, span)
            self._size -= lost

    def _around_prose(self) -> list["Element"]:
        """The element with the densest prose, and then its ancestors up to the scope."""
        if self._scope != self._prose and self._scope not in self._prose.ancestors:  # It was furniture.
            self._prose = self._scope.main_content() or self._scope
        around = [self._prose, *_ancestors(self._prose)]
        return around[: around.index(self._scope) + 1]

    def _wrappers(self) -> set["Element"]:
        """What holds the article or its headline, although its name may be "has-sidebar" or "tag-cookies"."""
        around = self._around_prose()
        large = {element for element in _named_as_furniture(around) if self._is_most(_size(element))}
        headline = next(filter(None, (element.select_one("h1") for element in around)), None)
        return {*large, headline, *_ancestors(headline)} if headline else large

    def _blocks_of_links(self) -> list["Element"]:
        linked: Counter[Element] = Counter()
        for link in self._scope.select("a[href]:not([href^='#'])"):
            linked[link.closest(_BLOCKS) or self._scope] += _size(link)
        blocks = (block for block, size in linked.items() if size > _LINK_SHARE * _size(block))
        inside = (block for block in blocks if block.tag != "h1" and self._scope in block.ancestors)
        return sorted(inside, key=lambda block: block.position or ())

    def _is_content(self, element: "Element") -> bool:
        """The densest prose is often one section of an article, or a product's description alone.

        So the content is the nearest element around it that has the headline and half of the scope's text.
        """
        if element == self._scope:
            return True
        return bool(element.tag == "article" or element.select_one("h1")) and _size(element) >= self._size / 2

    def _is_wrapper(self, element: "Element", size: int) -> bool:
        """Whether it holds the <main>, or a headline and most of a long page, whatever it claims to be."""
        telling = f"{_MAIN}, h1" if self._is_most(size) else _MAIN
        return size > self._size / 10 and bool(element.matches(_MAIN) or element.select_one(telling))

    def _is_most(self, size: int) -> bool:
        return size > max(self._size / 2, _LONG_TEXT)


def _named_as_furniture(elements: Iterable["Element"]) -> list["Element"]:
    return [element for element in elements if _is_furniture(element.attr("class"), element.attr("id"))]


@lru_cache(maxsize=8192)
def _is_furniture(classes: str | None, name: str | None) -> bool:
    return not _FURNITURE_NAMES.isdisjoint(map(str.lower, _NAME_WORD.findall(f"{classes} {name}")))


def _size(element: "Element") -> int:
    return sum(map(len, element.stripped_strings))


def _ancestors(element: "Element") -> Iterator["Element"]:
    """The elements around one, innermost first. The document itself is none."""
    return (ancestor for ancestor in element.ancestors if isinstance(ancestor, type(element)))
