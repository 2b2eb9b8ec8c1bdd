"""Guessing how a word inflects from the known words that end as it does."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from typing import Generic, TypeVar

from kp_core.languages.profile import Frequency
from kp_core.training.draft import change

_LONGEST_SUFFIX = 7
_PRIOR = 2
"""What shorter suffixes say weighs as much as this many words with the longer one."""
_TRUST = 10
"""How many times likelier a form is for being the one that the teacher gave."""
_Value = TypeVar("_Value", bound=Hashable)


class Analogy(Generic[_Value]):
    """The values that words have, by their suffixes, smoothed from the shortest to the longest."""

    def __init__(self, examples: Mapping[str, _Value]) -> None:
        self._counts: defaultdict[str, Counter[_Value]] = defaultdict(Counter)
        for word, value in examples.items():
            for size in range(1, min(len(word), _LONGEST_SUFFIX) + 1):
                self._counts[word[-size:]][value] += 1
        self._known: dict[str, dict[_Value, float]] = {"": {}}

    def chances(self, word: str) -> dict[_Value, float]:
        """The likely values of a word, each with its probability."""
        suffix = word[-_LONGEST_SUFFIX:]
        while suffix and self._uses(suffix) < 2:  # One example may be the word itself, and wrong.
            suffix = suffix[1:]
        if suffix not in self._known:
            counts, shorter = self._counts[suffix], self.chances(suffix[1:])
            total = counts.total() + _PRIOR * bool(shorter)
            mixed = {
                value: (counts[value] + _PRIOR * shorter.get(value, 0)) / total
                for value in {**shorter, **counts}
            }
            self._known[suffix] = {value: chance for value, chance in mixed.items() if chance > 0.002}
        return self._known[suffix]

    def _uses(self, suffix: str) -> int:
        return self._counts[suffix].total() if suffix in self._counts else 0

    def likeliest(self, word: str, default: _Value) -> _Value:
        """The value that more than half of such words have, or else the default."""
        return next((value for value, chance in self.chances(word).items() if chance > 0.5), default)


class Inflector:
    """Turns words into one of their forms, as some examples do. It gives only forms that are in use."""

    def __init__(self, examples: Mapping[str, str], frequency: Frequency) -> None:
        self._examples, self._frequency = examples, frequency
        self._changes = Analogy({word: _rule(word, form) for word, form in examples.items()})

    def inflect(self, word: str, least_ratio: float, may_stay: bool = True) -> str:
        """A form that is at least `least_ratio` times as frequent as the word; empty if there is none."""
        chances = self._chances(word)
        if given := self._examples.get(word):
            chances[given] = (_TRUST if given != word else 2) * chances.get(given, 0.01)
        return self._best(word, chances, least_ratio, may_stay)

    def regular(self, word: str, least_ratio: float) -> str:
        """The same by analogy alone, and never the word itself."""
        return self._best(word, self._chances(word), least_ratio, False)

    def _chances(self, word: str) -> dict[str, float]:
        return {
            word.removesuffix(old) + new: chance
            for (old, new), chance in self._changes.chances(word).items()
            if word.endswith(old) and len(word) - len(old) > 1
        }

    def _best(self, word: str, chances: Mapping[str, float], least_ratio: float, may_stay: bool) -> str:
        own = self._frequency(word) or 1e-9
        scores = {
            form: chance * min(ratio, 2) ** 0.5
            for form, chance in chances.items()
            if (ratio := self._frequency(form) / own if form != word else float(may_stay)) >= least_ratio
        }
        best = max(scores, key=scores.__getitem__, default="")
        return best if best and scores[best] > 0.005 else ""


def _rule(word: str, form: str) -> tuple[str, str]:
    """The end of a word, and what takes its place in one of its forms."""
    cut, ending = change(word, form)
    return word[len(word) - cut :], ending
