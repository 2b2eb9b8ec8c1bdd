"""Made-up titles of products, for the tagger to learn from. Their tags are known by the way they are made."""

from collections.abc import Iterator
from random import Random

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.languages.english import PROFILE
from kp_core.languages.english.styles import with_s
from kp_core.languages.english.wordnet import ARTIFACT, FOOD, SUBSTANCE, WordNet
from kp_core.languages.profile import Sentence
from kp_core.training.draft import Draft, Word

_LEAST_FREQUENCY = 28


def product_titles(draft: Draft, wordnet: WordNet, count: int, random: Random) -> Iterator[Sentence]:
    """Titles of the form: brand, attributes, product, more attributes, size."""
    words = {
        text: word
        for text, word in draft.words.items()
        if word.frequency >= _LEAST_FREQUENCY and len(text) > 2
    }
    words = {text: word for text, word in words.items() if not word.traits & (lx.FUNCTION | lx.UNIT)}
    goods = [
        lemma.split()
        for (lemma, tag), senses in wordnet.senses.items()
        if tag == tags.NOUN and senses[0].file in (ARTIFACT, FOOD) and lemma in senses[0].words
        if all(part in words and words[part].capitals < 50 for part in lemma.split())
    ]
    nouns = [
        text
        for text, word in words.items()
        if word.traits & lx.PRODUCT and not word.singular and word.capitals < 50
    ]
    materials = [
        text
        for text in words
        if any(sense.file == SUBSTANCE for sense in wordnet.senses.get((text, tags.NOUN), ())[:1])
    ]
    brands = [text for text, word in words.items() if word.capitals > 80]
    adjectives = [
        text for text, word in words.items() if _is_mostly(word, tags.ADJECTIVE) and word.capitals < 50
    ]
    participles = [text for text, word in words.items() if word.tags[tags.PARTICIPLE] >= 2]
    buyers = [text for text, word in words.items() if word.traits & lx.PERSON and word.frequency >= 50]
    units = PROFILE.classes[lx.UNIT].split()

    def attributes(most: int) -> Sentence:
        kinds = [
            (adjectives, tags.ADJECTIVE),
            (participles, tags.PARTICIPLE),
            (materials, tags.NOUN),
            (nouns, tags.NOUN),
            (buyers, tags.NOUN),
        ]
        return [
            (random.choice(pool), tag)
            for pool, tag in random.choices(kinds, [5, 2, 1, 2, 1], k=random.randint(0, most))
        ]

    def product() -> Sentence:
        *modifiers, head = random.choice(goods) if random.random() < 0.5 else random.choices(nouns, k=2)
        is_plural = with_s(head) in words and random.random() < 0.6
        tagged = [
            (part, tags.ADJECTIVE if _is_mostly(words[part], tags.ADJECTIVE) else tags.NOUN)
            for part in modifiers
        ]
        return [*tagged, (with_s(head) if is_plural else head, tags.NOUN)]

    def size() -> Sentence:
        number = str(random.choice([2, 4, 6, 12, 16, 32, 50, 100, 500]))
        return [(number, tags.NUMBER), (random.choice(units), tags.NOUN)][:: random.choice([1, 1, 1, -1])]

    for _ in range(count):
        title = [(random.choice(brands), tags.NAME)] * (random.random() < 0.5) + attributes(3) + product()
        for _ in range(random.randint(0, 2)):
            joint = [(random.choice(["with", "for", ",", "-"]), tags.OTHER)] * (random.random() < 0.6)
            title += (
                [*joint, *attributes(1), *product()]
                if joint and random.random() < 0.7
                else joint + attributes(2)
            )
        title += size() + attributes(1) if random.random() < 0.8 else []
        yield [(word if tag == tags.OTHER else word.capitalize(), tag) for word, tag in title]


def _is_mostly(word: Word, tag: int) -> bool:
    return 2 * word.tags[tag] > word.tags.total()
