"""The facet values that a model knows, as its folder stores them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from kp_core.analysis.lexicon import Lexicon
from kp_core.compiled import Array
from kp_core.facets.labels import CASING, NO_CASINGS, guess_labels
from kp_core.ranking.meaning import DIMENSIONS
from kp_core.ranking.uses import FORM, UNKNOWN, VALUE, Values
from kp_core.tables import SPARSE, build, frozen

FACETS: Mapping[str, tuple[Any, tuple[int, ...]]] = {
    "facet_forms": (FORM, ()),
    "facet_facts": (VALUE, ()),
    "facet_centres": (np.int8, (DIMENSIONS,)),
    "facet_names": (np.uint8, ()),
    "casings": (CASING, ()),
}


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Each array but `casings` has the row UNKNOWN first."""

    tables: Values
    names: Array
    """UTF-8: a line with each value, and after it one with its label."""
    casings: Array
    """Table of CASING, for the labels of unknown values."""

    @classmethod
    def of(
        cls,
        forms: Array,
        facts: Array,
        centres: Array,
        names: Sequence[tuple[str, str]],
        casings: Array,
        longest: int = 0,
    ) -> Self:
        """From rows of FORM, of which the last with each key holds, and each value with its label."""
        lines = "\n".join(line for pair in names for line in pair).encode("utf-8", "surrogatepass")
        forms = forms[::-1][np.unique(forms["key"][::-1], return_index=True)[1]]
        forms = forms[np.argsort(forms["value"], kind="stable")]  # Common values are then found sooner.
        tables = Values(build(forms[forms["key"] != 0], SPARSE), frozen(facts), frozen(centres), longest)
        return cls(tables, np.frombuffer(lines, np.uint8), casings)

    @classmethod
    def empty(cls, casings: Array = NO_CASINGS) -> Self:
        """Knows no value."""
        centres = np.zeros((1, DIMENSIONS), np.int8)
        return cls.of(np.zeros(0, FORM), np.zeros(1, VALUE), centres, [("", "")], casings)

    @classmethod
    def load(cls, arrays: Mapping[str, Array]) -> Self:
        """From arrays by FACETS. Raises ValueError if they point outside each other."""
        forms, facts, centres, names, casings = (arrays[name] for name in FACETS)
        lines = np.count_nonzero(names == ord("\n")) + 1
        points_inside = forms["value"].min() >= 0 and forms["value"].max() < len(facts)
        is_full = forms["key"].all() or casings["key"].all()
        if is_full or not points_inside or not len(facts) == len(centres) == lines / 2:
            raise ValueError("its facet arrays do not fit together")
        return cls(Values(forms, facts, centres), names, casings)

    def arrays(self) -> dict[str, Array]:
        """By the names in FACETS."""
        return dict(zip(FACETS, (*self.tables[:3], self.names, self.casings), strict=True))

    @property
    def forms(self) -> Array:
        """A copy of the rows of FORM."""
        return np.array(self.tables.forms[self.tables.forms["key"] != 0])

    @cached_property
    def strings(self) -> Array:
        """object [values, 2]: each value and its label."""
        return np.array(str(self.names.data, "utf-8", "surrogatepass").split("\n"), object).reshape(-1, 2)

    def spell(self, rows: Array, unknown: Sequence[str], lexicon: Lexicon) -> tuple[list[str], list[str]]:
        """The values of some rows, and their labels. Each row that is UNKNOWN takes the next of `unknown`."""
        values, labels, is_unknown = self.strings[:, 0][rows], self.strings[:, 1][rows], rows == UNKNOWN
        if unknown:
            values[is_unknown] = np.array(unknown, object)
            labels[is_unknown] = np.array(guess_labels(unknown, lexicon, self.casings), object)
        return values.tolist(), labels.tolist()
