"""One configured index, with all that it takes to query it."""

import math
import time
from collections.abc import Mapping
from typing import Any, Self

import kp_core
from worker.cluster import format1
from worker.cluster.blocks import ask_around_blocks
from worker.cluster.gateway import Cluster, path
from worker.cluster.indices import Index, describe, search_readable
from worker.cluster.layout import Layouts
from worker.cluster.snapshots import Snapshots
from worker.configuration import load_settings
from worker.enriching.extractors import Extractors
from worker.errors import NotFoundError, SettingsError
from worker.queries import limits
from worker.queries.facet_values import FacetValues
from worker.settings import Settings

_LONGEST_ID = 512
_LAYOUT_SECONDS = 2


class Site:
    """The configured index of this name or, without a name, the only one. Thread-safe; keep it for reuse."""

    def __init__(self, settings: Settings, index: str | None = None) -> None:
        self.settings = settings
        self.config = settings.index(index)
        self.cluster = Cluster(settings)
        self.snapshots = Snapshots(self.cluster, self.config.name)
        self._described = list[Index](), Layouts((), self.config), -math.inf
        self._field_types = dict[str, set[str]](), -math.inf
        self._extractors = Extractors(settings, in_background=True)
        self.facet_values = FacetValues(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cluster.close()

    @property
    def extractor(self) -> "kp_core.Extractor":
        """The one that the workers use now. It is loaded at first use."""
        return self._extractors.current(self.cluster, self.config).extractor

    @property
    def taxonomy(self) -> kp_core.Taxonomy:
        """That of the stored categories. It needs no model."""
        return self.config.options.taxonomy or kp_core.Taxonomy.iab()

    @property
    def indices(self) -> list[Index]:
        """The concrete indices, as of a moment ago."""
        return self._describe()[0]

    @property
    def layouts(self) -> Layouts:
        """Where those keep our fields."""
        return self._describe()[1]

    @property
    def field_types(self) -> dict[str, set[str]]:
        """The types that the indices give the text fields, `filter_fields`, and those around them."""
        types, read_at = self._field_types
        if time.monotonic() - read_at > _LAYOUT_SECONDS:
            below = [f"{name}.*" for name in self.config.filter_fields]
            types = self._types([*self.config.text_fields, *self.config.filter_fields, *below])
            self._field_types = types, time.monotonic()
        return types

    @property
    def facet_words(self) -> str:
        """The field that indexes the words of the facet values. Stored format 1 lacks it."""
        return f"{self.config.target_field}.facets.words"

    def field(self, part: str) -> str:
        """The name by which to search a stored part, such as `facets`."""
        return self.layouts.name(part)

    def members(self, *parts: str) -> list[str]:
        """The paths of stored parts in a `_source` of either format."""
        return [f"{name}.{part}" for name in self.config.target_names for part in parts]

    def floor(self, given: float | None) -> float:
        """The relevance floor of one query."""
        floor = self.settings.relevance_floor if given is None else given
        limits.check("the relevance floor", floor, 0, 1)
        return floor

    def search(self, body: Mapping[str, Any]) -> Any:
        return search_readable(self.cluster, self.config, body)

    def source_filter(self, fields: list[str]) -> dict[str, Any]:
        """The `_source` of a search for these fields."""
        return {"includes": fields} | format1.source_options(self.cluster.engine)

    def document(self, document_id: str, in_index: str | None = None) -> dict[str, Any]:
        """A hit with the text fields and ours. Unlike a get, a search heeds routing and alias filters.

        If several indices have the ID, `in_index` says which is meant; by default it is the last by name.
        """
        if 0 < len(document_id) <= _LONGEST_ID:
            place = [{"term": {"_index": in_index}}] if in_index else []
            body = {
                "query": {"bool": {"filter": [{"ids": {"values": [document_id]}}, *place]}},
                "_source": self.source_filter([*self.config.source_fields, *self.config.target_names]),
                "sort": [{"_index": "desc"}],
                "size": 1,
            }
            for hit in self.search(body)["hits"]["hits"]:
                return {"_source": {}, **hit}
        raise NotFoundError(f"{self.config.name} has no document with the ID {document_id[:80]!r}", 404, "")

    def explain_emptiness(self, part: str, *, searched_text: bool = False) -> None:
        """Raise if a query found nothing because it never could."""
        names = [self.field(part), *self.config.text_fields]
        mapped = self._types(names).keys()
        if names[0] not in mapped:
            step = "upgrade" if self.layouts.for_writing(None).format == 1 else "setup"
            raise SettingsError(
                f"{self.config.name} has no field {names[0]}: run `kp-enrich {step}` and `kp-enrich backfill`"
            )
        if searched_text and mapped.isdisjoint(names[1:]):
            raise self.wrong_fields()

    def wrong_fields(self) -> SettingsError:
        return SettingsError(
            f"{self.config.name} has no text in {', '.join(self.config.text_fields)}: "
            "give the workers' fields with --text-fields or KP_TEXT_FIELDS"
        )

    def _describe(self) -> tuple[list[Index], Layouts]:
        indices, layouts, read_at = self._described
        if not layouts or time.monotonic() - read_at > _LAYOUT_SECONDS:
            indices = describe(self.cluster, self.config)
            layouts = Layouts(indices, self.config)
            self._described = indices, layouts, time.monotonic()
        return indices, layouts

    def _types(self, names: list[str]) -> dict[str, set[str]]:
        answers, _ = ask_around_blocks(
            self.cluster,
            self.config.name,
            lambda it: self.cluster.request("GET", path(it, "_field_caps"), fields=names),
        )
        types: dict[str, set[str]] = {}
        for answer in answers:
            for name, found in answer["fields"].items():
                types.setdefault(name, set()).update(found)
        return types


def connect(**settings: Any) -> Site:
    """The site that `KP_*` variables and the settings file describe. Keywords count as flags."""
    return Site(load_settings(**settings))
