"""Tagged sentences in other letter cases, in any language."""

from random import Random

from kp_core.analysis import tags
from kp_core.languages.profile import Sentence


def recased(sentence: Sentence, random: Random) -> Sentence:
    """In ALL CAPS, sentence case or Title Case."""
    draw = random.random()
    if draw < 0.1:
        return [(word.upper(), tag) for word, tag in sentence]
    if draw < 0.5:
        return capitalised(sentence)
    is_small = (tags.NUMBER, tags.DETERMINER, tags.OTHER)
    return [
        (word if tag in is_small and len(word) < 4 else word[0].upper() + word[1:], tag)
        for word, tag in sentence
    ]


def capitalised(sentence: Sentence) -> Sentence:
    """With a capital at its start."""
    (word, tag), *rest = sentence
    return [(word[0].upper() + word[1:], tag), *rest]


def up_to_last_noun(words: Sentence) -> Sentence:
    """Without what follows the last noun; empty if there is none."""
    return words[: max((at + 1 for at, (_, tag) in enumerate(words) if tag in tags.NOUNS), default=0)]
