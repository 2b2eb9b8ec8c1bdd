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
    (";", html.broken_entities),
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


def clean_all(texts: Sequence[str]) -> list[str]:
    """`clean` for each of many short texts."""
    return clean_documents([Document(tuple(texts))])[0][1:]


def clean_documents(documents: Sequence[Document]) -> list[list[str]]:
    """`clean_parts` for each document. Short plain texts are quicker to look at all at once."""
    plain = [[document.title, *(document.parts or ())] for document in documents]
    places, texts = [], []
    for parts in plain:
        for place, text in enumerate(parts):
            if not text.isascii() or "\n" in text or "<" in text or "&" in text or ";" in text:
                parts[place] = clean(text)
            elif text:  # Of all the steps, only the markup table could change it.
                places.append((parts, place))
                texts.append(text)
    for number in MARKUP.with_cues(texts):
        parts, place = places[number]
        parts[place] = clean(texts[number])
    return plain
