"""The words that WordNet gives one meaning, from which facet variants start. Only the recipe uses this."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from kp_core.analysis import tags
from kp_core.languages.english import wordnet as wn

_CLOSE = 0.8
"""WordNet's first sense is often not today's, so the vectors of two common nouns must agree with it."""
_STEM = 3


def synonyms(
    wordnet: wn.WordNet, cosine: Callable[[str, str], float]
) -> Iterator[tuple[list[str], list[str]]]:
    """Nouns whose commonest meaning is the same and, if that is a place, its adjectives."""
    adjectives = defaultdict(list)
    for (word, tag), (sense, *_) in wordnet.senses.items():
        if tag == tags.ADJECTIVE and sense.pertainyms and word.isalpha():
            adjectives[sense.pertainyms[0]].append(word.title())
    for synset in wordnet.synsets.values():
        if synset.tag != tags.NOUN:
            continue
        nouns = [word for word in synset.words if wordnet.senses[word.lower(), tags.NOUN][0] is synset]
        if synset.hypernyms:
            nouns = [word for word in nouns if word.islower() and word.isalpha()]
            if len(close := [word for word in nouns if cosine(word, nouns[0]) >= _CLOSE]) > 1:
                yield close, []
        elif synset.file == wn.LOCATION and nouns:
            yield _without_rivals(synset, nouns, adjectives[synset.offset])


def _without_rivals(place: wn.Synset, nouns: list[str], adjectives: list[str]) -> tuple[list[str], list[str]]:
    """Two names that each have an adjective are two places to a reader: "Soviet Union" and "Russia"."""
    stems, own = {word[:_STEM] for word in adjectives}, place.words[0][:_STEM]
    rivals = stems & {word[:_STEM] for word in place.words} - {own} if own in stems else set()
    return [it for it in nouns if it[:_STEM] not in rivals], [
        it for it in adjectives if it[:_STEM] not in rivals
    ]
