"""The facet model's weights. Like the scorer, they ship with the package and serve every model."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from kp_core.compiled import Array
from kp_core.ranking.facet_features import NAMES
from kp_core.tables import frozen

FILE = Path(__file__).with_name("facets.json")
BIAS = "bias"


@dataclass(frozen=True, eq=False)
class FacetWeights:
    """Three logistic models, each with its weights by the names of its features. Any other has no weight."""

    about: dict[str, float]
    agreement: dict[str, float]
    fitness: dict[str, float]
    """Only training uses this one; see `training.facets.fitness`."""

    @cached_property
    def table(self) -> Array:
        """As `ranking.facets.choose` takes them."""
        rows = [[own.get(name, 0) for name in (*NAMES, BIAS)] for own in (self.about, self.agreement)]
        return frozen(np.array(rows, np.float32))

    @cached_property
    def id(self) -> str:
        """A hash of the weights that extraction uses."""
        return hashlib.sha256(self.table.tobytes()).hexdigest()[:12]

    @staticmethod
    @cache
    def bundled() -> "FacetWeights":
        """Those that ship with the package."""
        return FacetWeights(**json.loads(FILE.read_bytes()))

    def save(self, file: Path) -> None:
        """Write a line for each weight."""
        models = {"about": self.about, "agreement": self.agreement, "fitness": self.fitness}
        file.write_text(json.dumps(models, indent=1) + "\n")
