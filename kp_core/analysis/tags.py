"""Parts of speech, as coarse as finding phrases allows. Taggers store these numbers."""

from collections.abc import Sequence
from typing import NamedTuple

NOUN, NAME, ADJECTIVE, PARTICIPLE, VERB, NUMBER, DETERMINER, OTHER = range(8)
"""A PARTICIPLE is a verb that modifies a noun. Pronouns count as DETERMINERs."""
COUNT = 8
UNTAGGED = 8
"""Of a word that the lexicon leaves to the tagger."""

NOUNS = (NOUN, NAME)
MODIFIERS = (ADJECTIVE, PARTICIPLE)
NOMINALS = NOUNS + MODIFIERS


class Label(NamedTuple):
    """What a teacher says of the word that starts at an offset of a text."""

    start: int
    tag: int
    lemma: str = ""
    features: str = ""
    """As Universal Dependencies writes them: `Gender=Fem|Number=Plur`."""
    relation: str = ""
    """Its relation, such as `amod`,"""
    head: int = -1
    """to the word at this offset."""


Labels = Sequence[Label]
"""Those of a text's words, in reading order."""
