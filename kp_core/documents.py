"""Documents, and how a JSON record becomes one. Files and indices share this, so their results agree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

MAX_CHARACTERS = 10_000_000
"""Longer documents get the status `too_long`."""

_LANGUAGES = {
    name: names[:2]
    for names in (
        *("en eng english", "de deu ger german deutsch", "fr fra fre french français"),
        *("es spa spanish español", "it ita italian italiano", "pt por portuguese português"),
        *("nl nld dut dutch nederlands", "sv swe swedish svenska", "pl pol polish polski", "ru rus russian"),
        *("zh zho chi cmn chinese 中文", "ja jpn japanese 日本語"),
    )
    for name in names.split()
}


class Document(NamedTuple):
    """A text to extract from. Each part is cleaned by itself, and no phrase spans two parts."""

    parts: tuple[str, ...] | None
    """The values of its text fields; None when they hold something, but no text."""
    title: str = ""
    language: str = ""
    """A code such as `de` or `en-GB`; empty to detect the language."""

    @classmethod
    def of(cls, text: str | None, title: str | None = "", language: str = "") -> "Document":
        """A document of one text."""
        return cls((text or "",), title or "", language)

    @property
    def language_code(self) -> str:
        """Its language as two letters; empty if it is to be detected."""
        return self.language and language_code(self.language)

    @property
    def size(self) -> int:
        """The characters of its title and parts."""
        return len(self.title) + sum(map(len, self.parts or ()))

    @property
    def text(self) -> str:
        """The parts, with a blank line between them. Offsets count in this string."""
        return "\n\n".join(self.parts or ())


@dataclass(frozen=True)
class Fields:
    """Where a record keeps its text. Names may be dotted paths, through objects and lists."""

    text: Sequence[str] = ("text",)
    title: str | None = "title"
    language: str | None = None

    def document(self, record: Mapping[str, Any]) -> Document:
        """Read a record. Missing, null and non-text values are passed over."""
        if len(self.text) == 1 and self.text[0] != self.title and not self.language:
            text, title = record.get(self.text[0]), record.get(self.title or "", "")
            if type(text) is type(title) is str and "." not in f"{self.text[0]}{self.title}":
                return Document(
                    (text,), title if self.title else ""
                )  # The usual record, at a third of the cost.
        values = [value for path in self.text if path != self.title for value in _values(record, path)]
        parts = tuple(value for value in values if isinstance(value, str))
        title = "\n\n".join(_strings(record, self.title))
        language = next(_strings(record, self.language), "")
        return Document(None if values and not parts and not title else parts, title, language)


def language_code(value: str) -> str:
    """The two-letter code in `de`, `DE-at`, `de_AT`, `deu` or `German`. Empty for any other value."""
    word = value.strip().lower().replace("_", "-").partition("-")[0]
    return word if len(word) == 2 and word.isalpha() else _LANGUAGES.get(word, "")


def _strings(record: Mapping[str, Any], path: str | None) -> Iterator[str]:
    return (value for value in (_values(record, path) if path else ()) if isinstance(value, str))


def _values(node: Any, path: str) -> Iterator[Any]:
    """The non-null values at a path. As in Elasticsearch, `{"a.b": 1}` and `{"a": {"b": 1}}` are alike."""
    if isinstance(node, list):
        for item in node:
            yield from _values(item, path)
    elif not path:
        if node is not None:
            yield node
    elif isinstance(node, Mapping):
        names = path.split(".")
        for cut in range(1, len(names) + 1):
            yield from _values(node.get(".".join(names[:cut])), ".".join(names[cut:]))
