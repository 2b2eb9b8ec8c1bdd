"""Whether a document needs our write. The workers and a dry run both ask here."""

from enum import Enum
from typing import NamedTuple

from kp_core import Document
from worker.cluster import stored
from worker.cluster.documents import Found
from worker.cluster.layout import Layout
from worker.queue.batches import Rewrite
from worker.settings import IndexSettings


class Need(Enum):
    DUE = "it lacks the result that it should have"
    CURRENT = "it has that result"
    FIELD_IN_USE = "it has content of its own where the result would go"


class Assessed(NamedTuple):
    """A fetched document, with its text and the stamp that a write would give it."""

    found: Found
    document: Document
    stamp: str
    need: Need


def assess(found: Found, config: IndexSettings, layout: Layout, recipe: str, rewrite: Rewrite) -> Assessed:
    """`recipe` is what the stamps of the extractor in use start with."""
    document = config.fields.document(found.source)
    stamp = stored.stamp(recipe, document)
    if not stored.is_ours(found.source.get(layout.field)):
        need = Need.FIELD_IN_USE
    elif rewrite != "all" and layout.is_current(found.source, stamp, any_recipe=rewrite == "edited"):
        need = Need.CURRENT
    else:
        need = Need.DUE
    return Assessed(found, document, stamp, need)
