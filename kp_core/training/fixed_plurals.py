"""The phrases that a corpus hardly ever has in the singular, in a language with its own syntax."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.training.draft import Draft
from kp_core.training.lessons import Lesson

_LEAST_USES = 8
"""A lesson counts for two uses at most, so that one text does not decide."""
_LONGEST = 4


def add_fixed_plurals(draft: Draft, lessons: Sequence[Lesson]) -> None:
    """Make the plural the key of such a phrase, however it is written: "derechos humanos"."""
    uses: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for lesson in lessons:
        for phrase, count in Counter(_phrases(draft, lesson)).items():
            uses[" ".join(map(draft.singular, phrase))][phrase] += min(count, 2)
    for key, forms in uses.items():
        plurals = sum(count for phrase, count in forms.items() if _is_plural(draft, phrase))
        if plurals >= max(_LEAST_USES, 0.9 * forms.total()) and not any(
            draft.get(word).traits & (lx.VAGUE | lx.FILLER) for word in key.split()
        ):
            words = (
                draft.forms.get((word, lx.PLURAL_NOMINATIVE), word) for word in forms.most_common(1)[0][0]
            )
            if len(spelling := " ".join(words).replace("' ", "'")) <= lx.STRING_LENGTH:
                draft.spellings[key] = spelling


def _is_plural(draft: Draft, phrase: tuple[str, ...]) -> bool:
    if draft.syntax & lx.DECLINES:
        return any(draft.get(word).traits & lx.PLURAL_FORM for word in phrase)
    return bool(draft.get(phrase[0]).singular)


def _phrases(draft: Draft, lesson: Lesson) -> Iterator[tuple[str, ...]]:
    """Each noun with one adjective, and where no case is in the way, each two nouns with a link between."""
    words = [word.lower().replace("’", "'") for word in lesson.words]
    kinds = lesson.tokens["tag"].tolist()
    for at in range(len(words) - _LONGEST):
        if kinds[at] not in tags.NOMINALS or not words[at].isalpha():
            continue
        end = at + 1
        if draft.get(words[end]).traits & lx.JOINER and not draft.syntax & lx.DECLINES:
            end += 2 if draft.get(words[end + 1]).traits & lx.ARTICLE else 1
        is_pair = tags.ADJECTIVE in (kinds[at], kinds[end]) or not draft.syntax & lx.DECLINES
        if is_pair and kinds[end] in tags.NOMINALS and words[end].isalpha():
            yield (*words[at : end + 1],)
