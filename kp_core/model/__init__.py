"""Models, which are learnt from a corpus, and the scorer, which all models share."""

from kp_core.model.facet_weights import FacetWeights
from kp_core.model.folder import Model
from kp_core.model.parts import Analyzer
from kp_core.model.scorer import Scorer

__all__ = ["Analyzer", "FacetWeights", "Model", "Scorer"]
