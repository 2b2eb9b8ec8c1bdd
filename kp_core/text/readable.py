"""A document as a reader is to see it: without HTML, but with all that clean-up drops from plain text."""

import re
from collections.abc import Callable, Sequence

from kp_core.text import edits, html, page
from kp_core.text.edits import BREAK, Edit

_ELEMENT = re.compile(r"(?P<open><(?P<name>[a-z]+)(?:\s[^<>]*+)?>)[^<>]++(?P<close></(?P=name)>)", re.I)
_SPACES = re.compile(r"\s{2,}|^\s|\s\Z")


Step = Callable[[str], list[Edit]]


class Readable:
    """The parts of a text, each after its steps, joined as in `Document.text`."""

    def __init__(self, parts: Sequence[str], steps: Callable[[str], Sequence[Step]] | None) -> None:
        self._undoing: dict[int, list[Edit]] = {}
        texts, pending = [*parts], [steps(part) if steps else () for part in parts]
        for turn in range(max(map(len, pending), default=0)):
            start = 0
            for place, text in enumerate(texts):
                if turn < len(pending[place]) and (changes := pending[place][turn](text)):
                    self._undoing.setdefault(turn, []).extend(_inverse(text, changes, start))
                    texts[place] = edits.apply(text, changes)
                start += len(texts[place]) + len(BREAK)
        self.text = BREAK.join(texts)

    def spans(self, original: Sequence[tuple[int, int]]) -> Sequence[tuple[int, int]]:
        """Where spans of the original are in `text`."""
        for changes in self._undoing.values():
            original = edits.trace(original, changes)
        return original


def text_steps(text: str) -> Sequence[Step]:
    """Of HTML they leave the main content, in paragraphs."""
    for_html = page.furniture, html.tags, html.entities, _spaces
    if html.is_html(text):
        return for_html
    is_escaped_html = html.is_html(edits.apply(text, html.entities(text)))  # As feeds often hold.
    return html.entities, *(for_html if is_escaped_html else ())


def title_steps(_: str) -> Sequence[Step]:
    """A title loses only tags around its words, since "How to use the <script> tag" means what it says."""
    return _paired_tags, _paired_tags, html.entities  # Twice, for one element inside another.


def _paired_tags(text: str) -> list[Edit]:
    return [(*match.span(tag), "") for match in _ELEMENT.finditer(text) for tag in ("open", "close")]


def _spaces(text: str) -> list[Edit]:
    def shorter(match: re.Match[str]) -> str:
        is_at_an_end = match.start() == 0 or match.end() == len(text)
        return "" if is_at_an_end else BREAK if match[0].count("\n") > 1 else match[0]

    return [(*match.span(), shorter(match)) for match in _SPACES.finditer(text)]


def _inverse(text: str, changes: Sequence[Edit], shift: int) -> list[Edit]:
    """The edits that turn the edited text, which starts at `shift`, back into `text`."""
    undoing = []
    for start, end, replacement in changes:
        undoing.append((start + shift, start + shift + len(replacement), text[start:end]))
        shift += len(replacement) - (end - start)
    return undoing
