"""Tagged sentences rewritten in styles that a corpus may lack, for the tagger to learn from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from random import Random

from kp_core.analysis import tags
from kp_core.languages.cases import capitalised, recased, up_to_last_noun
from kp_core.languages.profile import Inflections, Profile, Sentence
from kp_core.training.lessons import Lesson


def restyled(lessons: Sequence[Lesson], profile: Profile, random: Random) -> Iterator[Sentence]:
    """New sentences, from a share of the lessons': other letter cases, labels, and the profile's styles."""
    lemmas = Counter(triple for lesson in lessons for triple in lesson.lemmas())
    verbs = {word: lemma for (tag, word, lemma), _ in reversed(lemmas.most_common()) if tag == tags.VERB}
    inflections = Inflections(
        verbs, frozenset(word for tag, word, lemma in lemmas if tag == tags.NOUN and word != lemma)
    )
    for sentence in (sentence for lesson in lessons for sentence in lesson.sentences()):
        if _is_title_case(sentence):
            yield capitalised(
                [
                    (word if tag == tags.NAME or not word.istitle() else word.lower(), tag)
                    for word, tag in sentence
                ]
            )
            continue
        draw = random.random()
        if draw < 0.06:
            yield [(word.upper(), tag) for word, tag in sentence]
        elif draw < 0.1:
            yield [(word.lower(), tag) for word, tag in sentence]
        if draw > 0.4 and (label := _label(sentence, random)):
            yield recased(label, random)
        yield from profile.restyle(sentence, inflections, random)


def _is_title_case(sentence: Sentence) -> bool:
    verbs = [word for word, tag in sentence[1:] if tag == tags.VERB]
    return bool(verbs) and all(map(str.istitle, verbs))


def _label(sentence: Sentence, random: Random) -> Sentence:
    """A part without verbs from one noun phrase to another, like a title or a caption."""
    start = random.choice([at for at, (_, tag) in enumerate(sentence) if tag in tags.NOUNS] or [0])
    while start and sentence[start - 1][1] in tags.NOMINALS:
        start -= 1
    words = up_to_last_noun(
        [*takewhile(lambda pair: pair[1] != tags.VERB and pair[0][0].isalnum(), sentence[start:][:8])]
    )
    return words if len(words) >= 2 and words[0][1] in tags.NOMINALS else []
