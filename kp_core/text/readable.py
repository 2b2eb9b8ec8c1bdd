"""A document as a reader is to see it: without HTML, but with all that clean-up drops from plain text."""

import re
from collections.abc import Callable, Sequence

from kp_core.text import edits, html, page
from kp_core.text.edits import BREAK, Edit

_ELEMENT = re.compile(r"(?P<open><(?P<name>[a-z]+)(?:\s[^<>]*+)?>)[^<>]++(?P<close></(?P=name)>)", re.I)
_SPACES = re.compile(r"\s{2,}|^\s|\s\Z")


class Readable:
    """A text after some steps, and the way to it from the offsets of the original."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._undoing: list[list[Edit]] = []

    def take(self, *steps: Callable[[str], list[Edit]]) -> None:
        for step in steps:
            if changes := step(self.text):
                self._undoing.append(_inverse(self.text, changes))
                self.text = edits.apply(self.text, changes)

    def spans(self, original: Sequence[tuple[int, int]]) -> Sequence[tuple[int, int]]:
        """Where spans of the original are in `text`."""
        for changes in self._undoing:
            original = edits.trace(original, changes)
        return original


def readable(text: str) -> Readable:
    """Of HTML, the main content in paragraphs."""
    found = Readable(text)
    if not html.is_html(text):
        found.take(html.entities)  # Feeds often hold their HTML escaped.
    if html.is_html(found.text):
        found.take(page.furniture, html.tags, html.entities, _spaces)
    return found


def readable_title(title: str) -> Readable:
    """A title loses only tags around its words, since "How to use the <script> tag" means what it says."""
    found = Readable(title)
    found.take(_paired_tags, _paired_tags, html.entities)  # Twice, for one element inside another.
    return found


def _paired_tags(text: str) -> list[Edit]:
    return [(*match.span(tag), "") for match in _ELEMENT.finditer(text) for tag in ("open", "close")]


def _spaces(text: str) -> list[Edit]:
    def shorter(match: re.Match[str]) -> str:
        is_at_an_end = match.start() == 0 or match.end() == len(text)
        return "" if is_at_an_end else BREAK if match[0].count("\n") > 1 else match[0]

    return [(*match.span(), shorter(match)) for match in _SPACES.finditer(text)]


def _inverse(text: str, changes: Sequence[Edit]) -> list[Edit]:
    """The edits that turn the edited text back into `text`."""
    undoing, shift = [], 0
    for start, end, replacement in changes:
        undoing.append((start + shift, start + shift + len(replacement), text[start:end]))
        shift += len(replacement) - (end - start)
    return undoing
