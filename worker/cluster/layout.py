"""Where one index keeps our object, in which format, and by which names its parts can be searched.

The object has a hidden name, such as `_keyphrases`, because a search that names no field passes over names
that start with an underscore. Its public name, `keyphrases`, holds aliases of its parts. In an index of
format 1 the public name is the object itself, and after an upgrade it holds copies of some parts.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from kp_core import Extraction
from worker.cluster import format1, stored
from worker.cluster.indices import Index
from worker.settings import IndexSettings

WORDS = "phrases.words"


@dataclass(frozen=True)
class Layout:
    """An index that has none of our mapping yet has the layout that it will be given."""

    field: str
    """The member of `_source` that we write."""
    format: int
    is_mapped: bool
    installed: Mapping[str, Any]
    """The mapping that `field` has; empty if none."""
    public_name: str
    public: Mapping[str, Any]
    """The mapping that the public name has; empty if none, or if that name is `field`."""

    @classmethod
    def of(cls, index: Index, config: IndexSettings) -> Self:
        properties = index.mappings.get("properties", {})
        hidden, public = config.target_names
        marked = [name for name in (hidden, public) if stored.FORMAT_KEY in _notes(properties.get(name, {}))]
        field = marked[0] if marked else config.target_field
        installed = properties.get(field, {})
        number = int(_notes(installed).get(stored.FORMAT_KEY, stored.FORMAT))
        beside = properties.get(public, {}) if field == hidden else {}
        return cls(field, number, bool(marked), installed, public, beside)

    @property
    def is_upgraded(self) -> bool:
        """Whether the public name is an object of format 1 that we no longer write."""
        return stored.FORMAT_KEY in _notes(self.public)

    @property
    def has_external_versions(self) -> bool:
        """Whether format 1 noted proof of them in the mapping."""
        return any(_notes(it).get("versioning") == "external" for it in (self.installed, self.public))

    def path(self, part: str) -> str:
        """The full name of the field that indexes a part, or `WORDS`.

        If copies of our object arrived before our mapping, dynamic mapping has made each part a text field
        with a keyword field below it. Those serve as well.
        """
        name = part.partition(".")[0]
        found = self._installed(name)
        if found.get("type") != "text":
            return f"{self.field}.{part}"
        below = (f".{key}" for key, it in found.get("fields", {}).items() if it["type"] == "keyword")
        return f"{self.field}.{name}{'' if part == WORDS else next(below, '')}"

    def names(self, part: str) -> list[str]:
        """The names that find a part in every document that has it, the public name first."""
        alias = self.public.get("properties", {}).get(part, {}).get("path")
        is_public = alias == self.path(part) or "copy_to" in self._installed(part.partition(".")[0])
        return [*([f"{self.public_name}.{part}"] if is_public else []), self.path(part)]

    def paths(self, part: str) -> list[str]:
        """`path`, and the part's field in documents that an upgrade has yet to reach."""
        return [self.path(part), *([f"{self.public_name}.{part}"] if self.is_upgraded else [])]

    def score_queries(self, keys: Sequence[str]) -> list[dict[str, Any]]:
        """Clauses for a `dis_max`, which then scores about the best stored score of these keys."""
        queries = stored.score_queries(self.path("bands"), keys) if self.format > 1 else []
        for name, mapping in ((self.field, self.installed), (self.public_name, self.public)):
            if stored.FORMAT_KEY in _notes(mapping) and (weights := mapping["properties"].get("weights")):
                queries += format1.score_queries(f"{name}.weights", weights["type"], keys)
        return queries

    def unindexed(self) -> dict[str, Any]:
        """A query for documents whose object, if they have one, was written before it was mapped."""
        stamp, phrases, words = ({"exists": {"field": self.path(it)}} for it in ("stamp", "phrases", WORDS))
        lacking = [{"must_not": stamp}, {"filter": phrases, "must_not": words}]
        return {"bool": {"should": [{"bool": it} for it in lacking]}}

    def unconverted(self) -> dict[str, Any]:
        """A query for the documents of an upgraded index that still have format 1."""
        names = f"{self.public_name}.status", f"{self.public_name}.stamp", self.path("stamp")
        status, old, new = ({"exists": {"field": name}} for name in names)
        return {"bool": {"should": [status, {"bool": {"filter": old, "must_not": new}}]}}

    def encode(self, extraction: Extraction, stamp: str) -> dict[str, Any]:
        """The value of `field`."""
        value = stored.encode(extraction, stamp)
        return format1.from_current(value) if self.format == 1 else value

    def members(self, source: Mapping[str, Any], value: Mapping[str, Any]) -> dict[str, Any]:
        """The members to set in a source so that it holds this value, and None for one to remove."""
        return ({self.public_name: None} if self._has_leftover(source) else {}) | {self.field: value}

    def is_current(self, source: Mapping[str, Any], stamp: str, *, any_recipe: bool = False) -> bool:
        """Whether a source has our whole object with this stamp.

        With `any_recipe`, it is enough that the object was made from the same text.
        """
        value = source.get(self.field)
        if (
            not isinstance(value, dict)
            or stored.format_of(value) != self.format
            or self._has_leftover(source)
        ):
            return False
        if value["stamp"] == stored.in_format(self.format, stamp):
            is_stamped = self.format == 1 or value.keys() >= stored.PARTS.keys()
        else:
            is_stamped = any_recipe and value["stamp"].endswith(stamp[stamp.rindex(".") :])
        return is_stamped and (format1.is_whole(value) if self.format == 1 else stored.is_whole(value))

    def _has_leftover(self, source: Mapping[str, Any]) -> bool:
        """Whether a source still has an object of format 1 beside `field`."""
        return self.field != self.public_name and stored.format_of(source.get(self.public_name)) == 1

    def _installed(self, part: str) -> Mapping[str, Any]:
        return dict(self.installed.get("properties", {}).get(part, {}))


class Layouts:
    """The layouts of all the indices behind one name, for queries that span them."""

    def __init__(self, indices: Iterable[Index], config: IndexSettings) -> None:
        self._config, self._unmapped = config, Layout.of(Index("", {}, {}), config)
        self._each = {index.name: Layout.of(index, config) for index in indices}
        groups: dict[str, tuple[Layout, list[str]]] = {}
        for name, layout in self._each.items():
            if layout.is_mapped:
                groups.setdefault(repr(layout), (layout, []))[1].append(name)
        self._groups = list(groups.values())
        self._newest = max(reversed(self._each.values()), key=lambda it: it.format, default=self._unmapped)

    def __bool__(self) -> bool:
        """Whether any index has our mapping."""
        return bool(self._groups)

    def name(self, part: str) -> str:
        """The name that finds a part in the most indices."""
        counts = Counter(
            name for layout, indices in self._groups for name in layout.names(part) * len(indices)
        )
        return counts.most_common(1)[0][0] if counts else f"{self._unmapped.public_name}.{part}"

    def have_words(self, part: str) -> bool:
        """Whether every document has a part's words indexed under `target_field`, as none of format 1 has."""
        return all(
            it.field == self._config.target_field
            and not it.is_upgraded
            and "words" in it.installed.get("properties", {}).get(part, {}).get("fields", {})
            for it in self._each.values()
        )

    def for_writing(self, index: str | None) -> Layout:
        """The layout for a document that goes to this index or, by default, to the configured name.

        There the newest format decides, since format 1 would give any other index a field for each phrase.
        """
        if index not in (None, self._config.name):
            return self._each.get(index or "", self._unmapped)
        return self._newest

    def query(self, build: Callable[[Layout], Mapping[str, Any]]) -> Mapping[str, Any]:
        """A query that asks of each index what `build` gives for its layout."""
        if len(self._groups) <= 1:
            return build(self._groups[0][0]) if self._groups else {"match_none": {}}
        each = [
            {"must": build(layout), "filter": {"terms": {"_index": names}}} for layout, names in self._groups
        ]
        return {"bool": {"should": [{"bool": it} for it in each]}}


def value_in(source: Mapping[str, Any], config: IndexSettings) -> dict[str, Any]:
    """Our object in a source of either format; empty if it has none."""
    found = (source.get(name) for name in config.target_names)
    return next((value for value in found if value and stored.is_ours(value)), {})


def scores(value: Mapping[str, Any]) -> dict[str, float]:
    """The score of each key of a stored value of either format."""
    return format1.scores(value) if "weights" in value else stored.scores(value)


def _notes(mapping: Mapping[str, Any]) -> Mapping[str, str]:
    return dict(mapping.get("properties", {}).get("stamp", {}).get("meta", {}))
