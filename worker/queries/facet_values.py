"""What queries need to know of facet values: their labels, which are hidden, and what a typed one means."""

import logging
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from kp_core import Curation
from kp_core.errors import OptionError
from worker.cluster.layout import value_in

if TYPE_CHECKING:
    from worker.queries.site import Site

log = logging.getLogger(__name__)

_CURATION_SECONDS = 1
_LABEL_SECONDS = 60
_MOST_LABELS = 100_000
_MOST_HITS = 500


class _Rules(NamedTuple):
    """A curation's `hide` and `labels`, by stored value."""

    hidden: frozenset[str]
    labels: dict[str, str]


class FacetValues:
    """The values of one site. Thread-safe.

    The curation file is read again while the site is in use, so that hiding and relabelling show before the
    workers have restarted and a backfill has stored them. The model is loaded only if there is a curation.
    """

    def __init__(self, site: "Site") -> None:
        self._site = site
        self._curation = site.config.options.curation
        self._fault = ""
        self._rules = _Rules(frozenset(), {})
        self._rules_source: tuple[Curation, str] | None = None
        self._read_at = -float("inf")
        self._stored: dict[str, str] = {}
        self._stored_since = time.monotonic()

    def hidden(self) -> frozenset[str]:
        """The stored values that no query may list."""
        return self._current().hidden

    def labels(self, values: Iterable[str]) -> dict[str, str]:
        """The label of each value. One that no document stores a label for is its own."""
        values, curated = [*values], self._current().labels
        if time.monotonic() - self._stored_since > _LABEL_SECONDS or len(self._stored) > _MOST_LABELS:
            self._stored, self._stored_since = {}, time.monotonic()
        stored = self._stored
        if missing := {*values} - curated.keys() - stored.keys():
            stored |= self._look_up(missing)
        return {value: curated.get(value) or stored.get(value, value) for value in values}

    def relabelled(self) -> dict[str, str]:
        """The labels that the curation gives, by stored value."""
        return self._current().labels

    def shown(self, values: Iterable[str], labels: Iterable[str]) -> dict[str, str]:
        """One document's `facets` and `facet_labels` as a reader is to see them: the label of each value."""
        rules, values = self._current(), [*values]
        stored = dict(zip(values, labels, strict=False))
        return {it: rules.labels.get(it) or stored.get(it, it) for it in values if it not in rules.hidden}

    def meant_by(self, typed: str) -> list[str]:
        """Every value that a typed label, value or variant may stand for. This loads the model."""
        folded = typed.casefold().split()
        relabelled = [
            it for it, label in self._current().labels.items() if label.casefold().split() == folded
        ]
        return [*dict.fromkeys([*relabelled, *self._site.extractor.possible_facets(typed)])]

    def _current(self) -> _Rules:
        if time.monotonic() - self._read_at > _CURATION_SECONDS:
            curation = self._read_curation()
            source = curation, self._site.extractor.fingerprint if curation else ""
            if source != self._rules_source:
                self._rules, self._rules_source = self._resolve(curation), source
            self._read_at = time.monotonic()
        return self._rules

    def _read_curation(self) -> Curation:
        """A file that is being edited may be invalid for a while, and then the last valid one holds."""
        try:
            if self._curation.file:
                self._curation, self._fault = Curation.load(self._curation.file), ""
        except OptionError as error:
            if str(error) != self._fault:
                log.warning("%s. The last valid curation still holds", error)
            self._fault = str(error)
        return self._curation

    def _resolve(self, curation: Curation) -> _Rules:
        if not curation:
            return _Rules(frozenset(), {})
        named = self._site.extractor.facets_named([*curation.hide, *curation.labels])
        return _Rules(
            frozenset(value for name in curation.hide for value in named[name]),
            {value: label for name, label in curation.labels.items() for value in named[name]},
        )

    def _look_up(self, values: set[str]) -> dict[str, str]:
        """The stored labels, from the first documents found. An aggregation would visit every match."""
        site, found = self._site, dict[str, str]()
        labelled = {"exists": {"field": site.field("facet_labels")}}
        while missing := values - found.keys():
            body = {
                "query": {"bool": {"filter": [{"terms": {site.field("facets"): [*missing]}}, labelled]}},
                "size": min(2 * len(missing), _MOST_HITS),
                "track_total_hits": False,
                "_source": site.members("facets", "facet_labels"),
            }
            for hit in site.search(body)["hits"]["hits"]:
                stored = value_in(hit.get("_source", {}), site.config)
                found |= zip(stored.get("facets") or (), stored.get("facet_labels") or (), strict=False)
            if missing.isdisjoint(found):
                break
        return found
