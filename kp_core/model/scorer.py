"""The phrase scorer. It ships with the package and serves every model, so all gain from a better one."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from kp_core.compiled import Array
from kp_core.errors import ModelError
from kp_core.ranking.features import NAMES, ROWS
from kp_core.ranking.scoring import BIASES, HIDDEN, OUTPUTS
from kp_core.tables import frozen

FILE = Path(__file__).with_name("scorer.json")
_ROWS = {name: row for row, name in enumerate(NAMES)} | {"biases": BIASES, "outputs": OUTPUTS}


@dataclass(frozen=True, eq=False)
class Scorer:
    """The weights that `fitted_scores` takes. In the file, each feature's are under its name."""

    weights: Array

    @cached_property
    def id(self) -> str:
        """A hash of the weights."""
        return hashlib.sha256(self.weights.tobytes()).hexdigest()[:12]

    @staticmethod
    @cache
    def bundled() -> "Scorer":
        """The scorer that ships with the package."""
        return Scorer.load(FILE)

    @classmethod
    def load(cls, file: Path) -> "Scorer":
        """A feature that the file lacks has no weight. Raises ModelError for one that the code lacks."""
        weights = np.zeros((ROWS + 2, HIDDEN), np.float32)
        for name, row in json.loads(file.read_bytes()).items():
            if name not in _ROWS:
                raise ModelError(f"The scorer in {file} weighs the unknown feature {name!r}. Fit it again")
            weights[_ROWS[name]] = row
        return cls(frozen(weights))

    def save(self, file: Path) -> None:
        """Write the weights to five digits, a line for each feature."""
        lines = (
            f'"{name}": [{", ".join(f"{weight:.5g}" for weight in self.weights[row])}]'
            for name, row in _ROWS.items()
        )
        file.write_text("{\n" + ",\n".join(lines) + "\n}\n")
