"""The English words that say little, by their topicality and meaning. Only the recipe uses this."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.languages.english import wordnet as wn
from kp_core.training.draft import Draft, Word
from kp_core.training.lessons import Lesson
from kp_core.training.vocabulary import share_with_plurals

_ABSTRACT = (
    wn.ATTRIBUTE,
    wn.COGNITION,
    wn.RELATION,
    wn.ACT,
    wn.STATE,
    wn.PHENOMENON,
    wn.COMMUNICATION,
    wn.TOPS,
)


def add_weak_words(draft: Draft, wordnet: wn.WordNet, lessons: Sequence[Lesson]) -> None:
    """Mark words as FILLER, GENERIC or VAGUE. The draft must have its topicality and its compounds."""
    in_compounds = _uses_in_compounds(draft, lessons)
    for text, word in draft.words.items():
        if not word.topicality or word.singular or word.traits & lx.FUNCTION or word.capitals >= 60:
            continue
        if word.tags[tags.ADJECTIVE] + word.tags[tags.PARTICIPLE] > word.tags[tags.NOUN]:
            is_graded = (text, tags.ADJECTIVE) not in wordnet.senses or text.endswith("est")
            is_empty = word.topicality < (45 if is_graded else 27) and word.frequency >= 38
            word.traits |= lx.VAGUE * (is_empty and in_compounds[text] < 0.08 * word.uses)
        elif senses := wordnet.common_senses(text):
            word.traits |= _noun_trait(word, senses[0])
    share_with_plurals(draft)


def _noun_trait(word: Word, sense: wn.Synset) -> int:
    is_amount = (
        sense.file in (wn.TIME, wn.QUANTITY)
        and word.frequency >= 45
        and word.topicality < (90 if word.traits & lx.UNIT else 30)
    )
    is_everywhere = word.frequency >= 55 and word.topicality < 20
    if is_amount or is_everywhere:
        return lx.FILLER
    most = 45 if sense.file in _ABSTRACT and word.frequency >= 45 else 28
    return lx.GENERIC * (word.frequency >= 40 and word.topicality < most)


def _uses_in_compounds(draft: Draft, lessons: Sequence[Lesson]) -> Counter[str]:
    """How often each adjective starts a compound that the dictionary has, as "high" does "high school"."""
    pairs = Counter(
        (left.lower(), right)
        for lesson in lessons
        for (left, tag), (right, _) in pairwise(zip(lesson.words, lesson.tokens["tag"].tolist(), strict=True))
        if tag == tags.ADJECTIVE
    )
    uses: Counter[str] = Counter()
    for (left, right), count in pairs.items():
        uses[left] += count * (draft.rules.get(draft.key(left, right), 0) & lx.COMPOUND != 0)
    return uses
