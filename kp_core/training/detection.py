"""Finding a document's language before there is a model for it: naive Bayes on the commonest words."""

import math
import re
from collections import defaultdict
from functools import cache
from itertools import islice

import numpy as np
import wordfreq

from kp_core.compiled import Array
from kp_core.documents import Document
from kp_core.languages import profile_of
from kp_core.text.cleaning import clean_parts

_WORD = re.compile(r"[^\W\d_]+")
_COMMON_WORDS = 5000
_CHARACTERS = 1000
"""So much of the title and of each part is read."""
_CODES = {"sh": "hr", "fil": "tl"}
"""Where wordfreq names a language otherwise than spaCy does."""
_CHARACTER_SCORE = 2
"""What a Chinese or Japanese character counts: about a common word's score, over its length."""
_LEAST_LEAD = 3
"""The best language must be a thousand times likelier than the next."""


@cache
def languages() -> list[str]:
    """The codes of those that can be detected."""
    return [_CODES.get(name, name) for name in sorted(wordfreq.available_languages("small"))]


def detect(document: Document) -> str:
    """One of the `languages`, or an empty string if the document's words leave it open."""
    text = " ".join(part[:_CHARACTERS] for part in clean_parts(document)).casefold()
    table = _scores()
    scores = sum((table[word] for word in _WORD.findall(text) if word in table), np.zeros(len(languages())))
    for column, language in enumerate(languages()):
        if script := profile_of(language).script:
            scores[column] = _CHARACTER_SCORE * script.count(text)
    second, best = np.argsort(scores)[-2:]
    return languages()[best] if scores[best] - scores[second] >= _LEAST_LEAD else ""


@cache
def _scores() -> dict[str, Array]:
    """For each word and language, the logarithm of its uses in a million words; zero if it is not common."""
    table: defaultdict[str, Array] = defaultdict(lambda: np.zeros(len(languages()), np.float32))
    for column, name in enumerate(sorted(wordfreq.available_languages("small"))):
        for word, share in islice(wordfreq.get_frequency_dict(name, "small").items(), _COMMON_WORDS):
            table[word][column] = math.log10(share * 1e6)
    return dict(table)
