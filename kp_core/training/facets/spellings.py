"""How a corpus writes its values and its words, from which their labels come."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.batch import Batch
from kp_core.analysis.characters import decode

_SEEN = 0.5
"""A spelling with less weight has been seen only in headlines and at the start of sentences."""


def label_of(value: str, spellings: Counter[str], *, is_general: bool, is_people: bool) -> str:
    """The commonest spelling; empty if none can be trusted.

    A capital counts extra, since "Apple" for the fruit is a smaller fault than "apple" for the firm. So does
    the value's own number and spelling, which is the only one that a general vocabulary takes; but a people's
    singular reads as an adjective: "Palestinian".
    """
    weights = {}
    for text, weight in spellings.items():
        is_value = _letters(text) == _letters(value)
        case = 1 if text.islower() else 0.2 if text.isupper() and len(text) > 4 else 1.5  # Datelines shout.
        if weight >= _SEEN and (is_value or is_people or not is_general):
            weights[text] = weight * (4 if is_value != is_people else 1) * case
    return max(weights, key=weights.__getitem__, default="")


def odd_casings(batches: Iterable[Batch]) -> list[str]:
    """The words that mostly have capitals after their first letter, the commonest spelling of each last."""
    odd, plain = Counter[tuple[int, str]](), Counter[int]()
    for batch in batches:
        text = decode(batch.chars)
        words = batch.tokens[
            np.isin(batch.tokens["tag"], tags.NOMINALS) & (batch.tokens["flags"] & tk.HEADLINE == 0)
        ]
        is_odd = np.isin(words["shape"], (tk.CAPITALS, tk.MIXED))
        odd.update(
            (form, text[start:end]) for form, start, end in words[is_odd][["form", "start", "end"]].tolist()
        )
        plain.update(
            dict(
                zip(
                    *(it.tolist() for it in np.unique(words["form"][~is_odd], return_counts=True)),
                    strict=True,
                )
            )
        )
    found = [word for (form, word), count in reversed(odd.most_common()) if count > plain[form]]
    return [word.replace("-", " ").split()[0] if re.fullmatch(r"\w+-\d+", word) else word for word in found]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
