"""Keyphrase extraction by Salience Rank, as a pure library."""

from typing import TYPE_CHECKING

from kp_core.categories import Taxonomy, Topic
from kp_core.documents import Document, Fields
from kp_core.errors import KpError
from kp_core.facets.curation import Curation
from kp_core.options import Options
from kp_core.results import Category, Extraction, Keyphrase, Span, Status

if TYPE_CHECKING:
    from kp_core.extractor import Extractor
else:

    def __getattr__(name: str) -> type:
        """Import numba only for those who extract."""
        if name != "Extractor":
            raise AttributeError(f"module 'kp_core' has no attribute {name!r}")
        from kp_core.extractor import Extractor

        return Extractor


__all__ = [
    "Category",
    "Curation",
    "Document",
    "Extraction",
    "Extractor",
    "Fields",
    "Keyphrase",
    "KpError",
    "Options",
    "Span",
    "Status",
    "Taxonomy",
    "Topic",
]
