"""Scoring keyphrases against people's labels, and facets against their subjects."""

from kp_core.evaluation.facets import FacetQuality, facet_quality
from kp_core.evaluation.keyphrases import Estimate, Score, Tally, stem

__all__ = ["Estimate", "FacetQuality", "Score", "Tally", "facet_quality", "stem"]
