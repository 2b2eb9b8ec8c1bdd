"""English sentences rewritten as headlines and instructions, where a verb is easily taken for a noun."""

from collections.abc import Iterator
from itertools import takewhile
from random import Random

from kp_core.analysis import tags
from kp_core.languages.cases import capitalised, recased, up_to_last_noun
from kp_core.languages.profile import Inflections, Sentence

_ARTICLES = {"the", "a", "an"}
_AUXILIARIES = {"be", "have", "do"}
_BEFORE_CLAUSE = {"but", "because", "although", "when", "while", "if", "that", "until", ";"}
_BEFORE_INFINITIVE = {"to", "can", "will", "may", "must", "should", "would", "could"}


def restyle(sentence: Sentence, inflections: Inflections, random: Random) -> Iterator[Sentence]:
    """A sentence's headline, its present tense and the instruction in it, so far as it has them."""
    present = _present(sentence, inflections)
    if headline := _headline(present, inflections, random):
        yield recased(headline, random)
    if present != sentence:
        yield present
    if (draw := random.random()) > 0.5 and (instruction := _instruction(sentence, random)):
        yield recased(instruction, random) if draw > 0.8 else capitalised(instruction)


def with_s(word: str) -> str:
    """The regular plural of a noun, or third person of a verb."""
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _present(sentence: Sentence, inflections: Inflections) -> Sentence:
    """With the first verb of each clause in the present tense: "the market sells"."""
    words, has_verb = [*sentence], False
    for at, (word, tag) in enumerate(sentence):
        if tag == tags.VERB and at and not has_verb and sentence[at - 1][1] in tags.NOUNS:
            base = inflections.verbs.get(word, "be")
            is_participle = word.endswith("ing") or sentence[at + 1 : at + 2] == [("by", tags.OTHER)]
            if base not in _AUXILIARIES | _BEFORE_INFINITIVE and not is_participle:
                words[at] = (base if sentence[at - 1][0] in inflections.plurals else with_s(base), tag)
        has_verb = (has_verb or tag == tags.VERB) and word not in _BEFORE_CLAUSE
    return words


def _headline(present: Sentence, inflections: Inflections, random: Random) -> Sentence:
    """The first clause without its articles. It may end at its verb."""
    clause = _clause(present)
    verb = next((at for at, (_, tag) in enumerate(clause) if tag == tags.VERB), 0)
    if (
        not verb
        or clause[verb - 1][1] not in tags.NOUNS
        or inflections.verbs.get(clause[verb][0], "be") in _AUXILIARIES
    ):
        return []
    is_intransitive = clause[verb + 1][1] == tags.OTHER and not clause[verb][0].endswith("ing")
    return clause[
        max(verb - random.randint(1, 4), 0) : verb + 1 if is_intransitive and random.random() < 0.3 else None
    ]


def _instruction(sentence: Sentence, random: Random) -> Sentence:
    """What follows "to" or a modal verb, which reads as a command."""
    for at in range(1, len(sentence) - 1):
        if (
            sentence[at - 1][0] in _BEFORE_INFINITIVE
            and sentence[at][1] == tags.VERB
            and sentence[at][0] != "be"
        ):
            return _clause(sentence[at:]) if random.random() < 0.25 else sentence[at:][:20]
    return []


def _clause(sentence: Sentence) -> Sentence:
    words = takewhile(lambda pair: pair[0][0].isalnum(), sentence[:14])
    return up_to_last_noun([(word, tag) for word, tag in words if word.lower() not in _ARTICLES])
