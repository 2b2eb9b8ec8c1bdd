"""The clean-up steps, in order."""

from collections.abc import Sequence

from kp_core.documents import Document
from kp_core.text import edits, fences, html, page, repeats, unicode
from kp_core.text.markup import MARKUP

# Each step with a character that a text must have to need it, which is quicker to look for than to call it.
_STEPS = (
    ("\n", fences.fenced_code),
    ("<", page.furniture),
    ("<", html.tags),
    ("&", html.entities),
    ("<", page.furniture),  # Feeds often hold their HTML escaped.
    ("<", html.tags),
    ("", unicode.variants),
    ("", MARKUP.edits),
    ("\n", repeats.repeated_lines),
)


def clean(text: str) -> str:
    """Plain text."""
    for needed, step in _STEPS:
        if needed in text and (changes := step(text)):
            text = edits.apply(text, changes)
    return text


def original_spans(text: str, spans: Sequence[tuple[int, int]]) -> Sequence[tuple[int, int]]:
    """Where spans of `clean(text)` are in `text`."""
    history = []
    for needed, step in _STEPS:
        if needed in text and (changes := step(text)):
            text = edits.apply(text, changes)
            history.append(changes)
    for changes in reversed(history):
        spans = edits.trace(spans, changes)
    return spans


def clean_parts(document: Document) -> list[str]:
    """The plain text of the title, then of each part."""
    return [document.title and clean(document.title), *map(clean, document.parts or ())]
