"""The grammar of a language that has no profile, as the teacher's parses show it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.training.draft import Draft
from kp_core.training.lessons import Lesson

_SHORTEST_PART = 4


def add_grammar(draft: Draft, lessons: Sequence[Lesson]) -> None:
    """Set the draft's syntax, and give it its links and articles. It must have its frequencies."""
    seen: Counter[str] = Counter()
    links: Counter[str] = Counter()
    for lesson in lessons:
        for (_, before), (word, label) in pairwise(lesson.labelled()):
            if label.relation.startswith("amod"):
                seen["adjectives"] += 1
                seen["adjectives after"] += label.head < label.start
            if label.tag == tags.NOUN:
                seen["nouns"] += 1
                seen["declined"] += "Case=" in label.features or "Definite=" in label.features
                seen["nouns after"] += before.tag == tags.NOUN and label.head == before.start
                seen["nouns before"] += before.tag == tags.NOUN and before.head == label.start
            links[word] += label.relation == "case" and label.head > label.start and before.tag == tags.NOUN
            if "Definite=Def" in label.features and "PronType=Art" in label.features:
                draft.words[word].traits |= lx.ARTICLE * bool(draft.get(word).traits & lx.FUNCTION)
    nouns = max(seen["nouns"], 1)
    signs = {
        lx.ADJECTIVES_FOLLOW: seen["adjectives after"] > 0.15 * seen["adjectives"],
        lx.NOUNS_FOLLOW: seen["nouns after"] > max(0.03 * nouns, seen["nouns before"]),
        lx.NOUNS_PRECEDE: seen["nouns before"] > max(0.05 * nouns, seen["nouns after"]),
        lx.DECLINES: seen["declined"] > 0.3 * nouns,
        lx.COMPOUNDS: _share_of_compounds(draft) > 0.15,
    }
    draft.syntax = lx.OWN_SYNTAX | sum(flag for flag, holds in signs.items() if holds)
    _add_links(draft, links, nouns)


def _add_links(draft: Draft, uses: Counter[str], nouns: int) -> None:
    """The prepositions that often follow a noun. One that follows a tenth of all is the language's "of"."""
    for rank, (word, count) in enumerate(uses.most_common(4)):
        if count > 0.08 * uses.total() and draft.get(word).traits & lx.FUNCTION:
            is_strong = rank == 0 and count > 0.1 * nouns
            for form in (word, word[0] + "'") if is_strong else (word,):  # Elided, as the Catalan "d'".
                if draft.get(form).traits & lx.FUNCTION:
                    draft.words[form].traits |= lx.LINK | lx.JOINER * is_strong


def _share_of_compounds(draft: Draft) -> float:
    """The share of the corpus's nouns that are a long word and another noun, written together."""
    nouns = {text for text, word in draft.words.items() if 2 * word.tags[tags.NOUN] > word.uses}
    compounds = sum(
        any(
            noun[at:] in nouns and draft.get(noun[:at]).frequency > 0
            for at in range(_SHORTEST_PART, len(noun) - _SHORTEST_PART + 1)
        )
        for noun in nouns
    )
    return compounds / max(len(nouns), 1)
