"""Categories and sensitive topics of texts, by the cosine between their vectors and the descriptions'."""

from collections.abc import Callable, Sequence

import numpy as np

from kp_core.categories.taxonomy import Taxonomy
from kp_core.compiled import Array
from kp_core.results import Category


class Classifier:
    """Places vectors in a taxonomy."""

    def __init__(self, taxonomy: Taxonomy, embed: Callable[[Sequence[str]], Array]) -> None:
        self.taxonomy = taxonomy
        self._ids = [topic for topic, texts in taxonomy.descriptions.items() for _ in texts]
        texts = [text for texts in taxonomy.descriptions.values() for text in texts]
        self._prototypes = embed(texts).astype(np.float32) / 127**2

    def classify(self, vectors: Array, least: float) -> list[list[Category]]:
        """The categories of each vector, best first."""
        found = []
        for cosines in vectors.astype(np.float32) @ self._prototypes.T:
            lineage, score = (
                self.taxonomy.lineage(self._ids[cosines.argmax()]),
                round(float(cosines.max()), 2),
            )
            found.append([Category(*lineage[-1][:2], score, lineage)] if score >= least else [])
        return found
