"""What a labelled corpus teaches about words side by side: how they are joined, and which make names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.languages.profile import Sentence
from kp_core.training.draft import Draft
from kp_core.training.lessons import Lesson

Runs = Counter[tuple[tuple[str, int], ...]]
"""How often a corpus has each whole run of nouns and modifiers, as words and their tags."""

_LEAST_USES = 3


def add_entries(draft: Draft, lessons: Sequence[Lesson]) -> None:
    """Learn from all the lessons' prose. The draft must have its singulars."""
    prose = [pair for lesson in lessons for pair in _prose(lesson)]
    words = [word for word, _ in prose]
    if not draft.syntax:  # Other languages keep their hyphens as they are written.
        _add_joints(draft, words)
    _add_names_with_small_words(draft, words)
    runs = _runs(prose)
    _add_pairs(draft, runs)
    _add_places_in_runs(draft, runs)


def _prose(lesson: Lesson) -> Iterator[tuple[str, int]]:
    """A lesson's words and tags. A number, a symbol, or a word whose case is forced, is an empty string."""
    tokens = lesson.tokens
    is_word = np.isin(tokens["shape"], tk.WORDS) & (
        tokens["flags"] & (tk.HEADLINE | tk.WRAPPED | tk.OPENS) == 0
    )
    for word, tag, keep in zip(lesson.words, tokens["tag"].tolist(), is_word.tolist(), strict=True):
        yield word if keep else "", tag


def _add_joints(draft: Draft, words: list[str]) -> None:
    """For pairs of words that are seen with a hyphen, whether the hyphen or the solid form prevails.

    A prefix that the profile writes solid is so before every word.
    """
    singular = {word: draft.singular(word) for word in set(words)}
    singulars = [*map(singular.__getitem__, words)]
    uses = Counter(singulars)
    hyphenated: Counter[tuple[str, str]] = Counter()
    for word, count in uses.items():
        left, _, right = word.partition("-")
        if left.isalpha() and right.isalnum():
            hyphenated[left, draft.singular(right)] += count
    spaced = Counter(filter(hyphenated.__contains__, pairwise(singulars)))
    for (left, right), hyphens in hyphenated.items():
        if left in draft.profile.solid_prefixes:
            continue
        solid = uses[left + right]
        if solid > max(hyphens, 4 * spaced[left, right]):
            join(draft, left, right, lx.SOLID_RULE)
        elif hyphens >= max(_LEAST_USES, 2 * spaced[left, right], solid):
            join(draft, left, right, lx.HYPHEN_RULE)


def join(draft: Draft, left: str, right: str, rule: int) -> None:
    """Set the rule for a pair of words, unless it has one. A space before a function word stays: "a part"."""
    if draft.get(left + right).traits & lx.FUNCTION or draft.rules.get(f"{left} {right}", 0) & lx.JOINT_RULES:
        return
    has_function_word = (draft.get(left).traits | draft.get(right).traits) & lx.FUNCTION
    rule = lx.UNHYPHEN_RULE if rule == lx.SOLID_RULE and has_function_word else rule
    plurals = (right.removesuffix(ending) + suffix for suffix, ending in draft.profile.plurals.items())
    for form in (right, *(plural for plural in plurals if draft.singular(plural) == right)):
        draft.rules[f"{left} {form}"] |= rule


def _add_names_with_small_words(draft: Draft, words: list[str]) -> None:
    """Joints that are usual, as "Trinidad and Tobago", and starts that are, as "Institute for"."""
    joiners = {text: word.traits for text, word in draft.words.items() if word.traits & lx.JOINER}
    uses = Counter(words)
    triples = Counter(
        triple
        for triple in zip(words, words[1:], words[2:], strict=False)
        if triple[1] in joiners and triple[0].istitle()
    )
    starts, named = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for (left, small, right), count in triples.items():
        starts[left, small] += count
        named[left, small] += right.istitle()
        is_couple = joiners[small] & lx.CONJUNCTION
        if (
            right.istitle()
            and count >= _LEAST_USES
            and count >= (0.5 if is_couple else 0.2) * min(uses[left], uses[right])
        ):
            add_name_joint(draft, left, small, right)
    for (left, small), count in named.items():
        is_usual = count >= _LEAST_USES and starts[left, small] >= 0.04 * uses[left]
        if (
            is_usual
            and draft.get(left.lower()).traits & lx.COMMON
            and not joiners[small] & lx.CONJUNCTION
            and small != "in"
        ):
            draft.rules[draft.key(left, small)] |= lx.NAME_HEAD


def add_name_joint(draft: Draft, *words: str) -> None:
    """Note that some small words, and the word on each side, are part of one name."""
    draft.rules["".join(map(draft.singular, words))] |= lx.NAME_JOINT


def _runs(prose: Iterable[tuple[str, int]]) -> Runs:
    runs = Runs()
    run: Sentence = []
    for word, tag in prose:
        if word and tag in tags.NOMINALS:
            run.append((word, tag))
        elif run:
            runs[(*run,)] += 1
            run = []
    return runs


def _add_pairs(draft: Draft, runs: Runs) -> None:
    """Compound nouns, names that end in a plural, and compounds that are hardly ever singular."""
    uses, compounds = Counter[str](), Counter[str]()
    plurals, plural_names = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for run, count in runs.items():
        words = [word for word, _ in run]
        for left, right in pairwise(words):
            uses[draft.key(left, right)] += count
            plurals[left.lower(), right.lower()] += count * bool(draft.get(right.lower()).singular)
        if _ends_name(words):
            left, right = words[-2].lower(), words[-1].lower()
            plural_names[left, right] += count * bool(draft.get(right).singular)
        elif len(run) == 2 and run[0][1] != tags.ADJECTIVE and run[1][1] == tags.NOUN:
            compounds[draft.key(*words)] += count * "".join(words).islower()
    for pair, count in plural_names.items():
        if count >= max(2, 0.85 * uses[draft.key(*pair)]):
            draft.rules[draft.key(*pair)] |= lx.NAME
            is_certain = count >= _LEAST_USES and not draft.get(pair[1]).traits & lx.PROPER
            draft.rules[" ".join(pair)] |= lx.PLURAL if is_certain else 0
    for pair, count in plurals.items():
        is_term = draft.rules.get(draft.key(*pair), 0) & lx.COMPOUND
        if is_term and count >= max(10 * _LEAST_USES, 0.95 * uses[draft.key(*pair)]):  # "human rights"
            draft.rules[" ".join(pair)] |= lx.PLURAL
    for key, count in compounds.items():
        if count >= _LEAST_USES and "-" not in key:
            draft.rules[key] |= lx.COMPOUND


def _add_places_in_runs(draft: Draft, runs: Runs) -> None:
    """The words that mostly end names, and the plurals that often modify a noun."""
    in_names, ending_names, as_nouns, modifying = (Counter[str]() for _ in range(4))
    for run, count in runs.items():
        ending_names[run[-1][0]] += count * _ends_name([text for text, _ in run])
        for (text, tag), (_, following_tag) in pairwise([*run, ("", tags.OTHER)]):
            in_names[text] += count * text.istitle()
            as_nouns[text.lower()] += count * (tag in tags.NOUNS)
            modifying[text.lower()] += count * (tag in tags.NOUNS and following_tag in tags.NOUNS)
    for text, word in draft.words.items():
        is_last = ending_names[text.title()] >= max(_LEAST_USES, 0.6 * in_names[text.title()])
        if is_last and word.traits & lx.COMMON and word.capitals < 85:
            word.traits |= lx.ENDS_NAMES
        if word.singular and modifying[text] >= max(_LEAST_USES, 0.1 * as_nouns[text]):
            word.traits |= lx.MODIFIES


def _ends_name(words: list[str]) -> bool:
    return len(words) > 1 and words[-2].istitle() and words[-1].istitle()
