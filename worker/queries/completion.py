"""Which facet values complete what someone is typing. It may start at any word: `blair` finds Tony Blair."""

import re
from typing import Any

from worker.queries.search_box import as_stored
from worker.queries.site import Site

_LONGEST = 100  # The engines limit the length of a regular expression.
_MOST_BY_LABEL = 10
_ANY_WORDS = r"(.*[ /\-])?"


class Completion:
    """The values that have the typed words in order, of which the last may be unfinished."""

    def __init__(self, site: Site, typed: str) -> None:
        self._site = site
        self.typed = as_stored(typed).lstrip()[:_LONGEST]
        # Lucene and Python read this expression alike.
        self._pattern = _ANY_WORDS + rf"[ \-]{_ANY_WORDS}".join(map(_escape, self.typed.split(" "))) + ".*"
        self._fits = re.compile(self._pattern).fullmatch
        relabelled = site.facet_values.relabelled().items()
        self._by_label = [value for value, label in relabelled if self._fits(as_stored(label))][
            :_MOST_BY_LABEL
        ]

    def fits(self, value: str) -> bool:
        return value in self._by_label or self._fits(value) is not None

    def include(self) -> str:
        """The `include` of a terms aggregation."""
        return "|".join([self._pattern, *map(_escape, self._by_label)])

    def documents(self) -> dict[str, Any]:
        """A query for all documents that have such a value, and few others."""
        words = self._site.facet_words
        # The engines take a word for finished if anything follows it, as in "node.".
        typed = {"query": re.sub(r"\W+$", "", self.typed), "operator": "and"}
        should: list[dict[str, Any]] = [
            {"match_bool_prefix": {words: typed}},
            {"terms": {self._site.field("facets"): self._by_label}},
        ]
        if not self._site.layouts.have_words("facets"):  # This clause visits every document.
            should.append({"bool": {"must_not": {"exists": {"field": words}}}})
        return {"bool": {"should": should}}


def _escape(text: str) -> str:
    return re.sub(r"\W", r"\\\g<0>", text)
