"""Scoring keyphrases against people's labels, facets against their subjects, and categories."""

from kp_core.evaluation.categories import CategoryQuality, category_quality
from kp_core.evaluation.facets import FacetQuality, facet_quality
from kp_core.evaluation.keyphrases import Estimate, Score, Tally, stem

__all__ = [
    "CategoryQuality",
    "Estimate",
    "FacetQuality",
    "Score",
    "Tally",
    "category_quality",
    "facet_quality",
    "stem",
]
