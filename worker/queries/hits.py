"""A found document, as a list shows it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from worker.cluster.layout import value_in
from worker.queries.site import Site

_SNIPPET = 240
_OPENING = 50_000


@dataclass(frozen=True)
class Hit:
    """`index` is the concrete one. `title` and `snippet` are plain text, and `phrases` are keys."""

    id: str
    title: str
    snippet: str
    phrases: list[str]
    index: str

    @classmethod
    def of(cls, site: Site, hit: Mapping[str, Any], *more: Any) -> Self:
        """From a hit that has `hit_fields`. `more` are the fields of a subclass."""
        # These load numba, which facets do not need.
        from kp_core.text.cleaning import clean
        from kp_core.text.html import is_html
        from kp_core.text.readable import Readable, title_steps

        source = hit.get("_source", {})
        document = site.config.fields.document(source)
        text = ""
        for part in document.parts or ():
            if len(text) < _SNIPPET:  # A web page may have a long head.
                text += clean(part if is_html(part[:_OPENING]) else part[:_OPENING]).strip() + " "
        title = Readable([document.title[:_OPENING]], title_steps).text
        phrases = value_in(source, site.config).get("phrases") or []
        return cls(hit["_id"], _shorten(title), _shorten(text), phrases, hit["_index"], *more)


def hit_fields(site: Site) -> list[str]:
    return [*site.config.source_fields, *site.members("phrases")]


def _shorten(text: str) -> str:
    line = " ".join(text.split(maxsplit=_SNIPPET)[:_SNIPPET])
    return line if len(line) <= _SNIPPET else line[:_SNIPPET].rsplit(" ", 1)[0] + "…"
