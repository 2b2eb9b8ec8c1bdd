"""Parts of speech, as coarse as finding phrases allows. Taggers store these numbers."""

NOUN, NAME, ADJECTIVE, PARTICIPLE, VERB, NUMBER, DETERMINER, OTHER = range(8)
"""A PARTICIPLE is a verb that modifies a noun. Pronouns count as DETERMINERs."""
COUNT = 8
UNTAGGED = 8
"""Of a word that the lexicon leaves to the tagger."""

NOUNS = (NOUN, NAME)
MODIFIERS = (ADJECTIVE, PARTICIPLE)
NOMINALS = NOUNS + MODIFIERS
