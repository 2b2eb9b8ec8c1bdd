"""Telling that two words are forms of one: crash, crashes, crashed, crashing."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from threading import Lock

import Stemmer

from kp_core.languages.english import verbs

_REMEMBERED_WORDS = 100_000
_LONGEST_WORD = 50
_UNEVEN = re.compile(
    "(?<=u)e$|(?<=s)s$"
)  # What Snowball leaves of only some forms: sue and sued, gas and gassed.


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """A thread-safe function that gives all forms of a lower-case word one stem, which is not for reading.

    It is Snowball's stemmer for this two-letter code. Without one, each word is its own stem.
    """
    try:
        snowball, lock = Stemmer.Stemmer(language, 0), Lock()
    except KeyError:
        return str

    @lru_cache(_REMEMBERED_WORDS)
    def stem(word: str) -> str:
        word = word[:_LONGEST_WORD].encode(errors="replace").decode()
        with lock:
            if language != "en":
                return str(snowball.stemWord(word))
            # Snowball also cuts the endings that make another word: "universe" is not "university".
            word = verbs.BASES.get(word, word)
            return f"{_UNEVEN.sub('', snowball.stemWord(word))}/{verbs.without_endings(word)}"

    return stem
