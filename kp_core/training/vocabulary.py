"""What a labelled corpus and word frequencies teach about the words of any language."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import compress

import numpy as np
import wordfreq

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.teacher import stop_words
from kp_core.analysis.words import FOREIGN_WORD
from kp_core.training.draft import Draft
from kp_core.training.lessons import Lesson

_NEIGHBOURS = "ca cs da de en es fi fil fr hu id it lt nb nl pl pt ro ru sk sl sv tr uk vi".split()  # noqa: SIM905
"""The languages that a text is told apart from by its words. Others give themselves away by their letters."""
_LEAST_FREQUENCY = 20
_NATIVE_WORD = -4 * FOREIGN_WORD
_INHERITED = (
    lx.FILLER | lx.GENERIC | lx.DATE | lx.COMMON | lx.UNIT | lx.PERSON | lx.ROLE | lx.PRODUCT | lx.PROPER
)


def seed_draft(language: str) -> Draft:
    """Just what scanning the lessons needs: the function words."""
    draft = Draft(language)
    for word in () if draft.profile.classes else stop_words()[language]:
        draft.words[word.replace("’", "'")].traits = lx.KNOWN | lx.FUNCTION
    return draft


def add_usage(draft: Draft, lessons: Iterable[Lesson]) -> None:
    """Count each word's tags, capitals and lemmas."""
    uses: Counter[tuple[str, int, bool]] = Counter()
    lemmas: Counter[tuple[int, str, str]] = Counter()
    for lesson in lessons:
        tokens = lesson.tokens
        is_forced = tokens["flags"] & (tk.OPENS | tk.HEADLINE) != 0
        is_labelled = np.isin(tokens["shape"], tk.WORDS) & (tokens["tag"] != tags.UNTAGGED)
        uses.update(
            compress(zip(lesson.words, tokens["tag"].tolist(), is_forced.tolist(), strict=True), is_labelled)
        )
        lemmas.update(lesson.lemmas())
    for (text, tag, is_forced), count in uses.items():
        if text.isalpha():
            word = draft.words[text.lower()]
            word.tags[tag] += count
            word.uses += count
            word.inside += count * (not is_forced)
            word.capitalised += count * (not is_forced and not text.islower())
    for (tag, text, lemma), count in lemmas.items():
        if tag == tags.NOUN and text in draft.words and lemma.isalpha():
            draft.words[text].lemmas[lemma] += count
    least_uses = 2 if uses.total() > 500_000 else 1
    for word in draft.words.values():
        word.traits |= lx.KNOWN if word.uses >= least_uses else 0
        if (
            not draft.profile.classes and word.traits & lx.FUNCTION and word.uses
        ):  # Stop lists hold nouns too.
            if 2 * (word.tags[tags.NOUN] + word.tags[tags.NAME]) > word.uses:
                word.traits = lx.KNOWN | lx.GENERIC
            elif 2 * word.tags[tags.ADJECTIVE] > word.uses:
                word.traits = lx.KNOWN | lx.VAGUE


def add_frequencies(draft: Draft) -> None:
    """Give words a frequency and foreignness, by `wordfreq` if it has the language, else by the corpus."""
    total = sum(word.uses for word in draft.words.values())
    own = {text: word.uses / total for text, word in draft.words.items() if word.uses}
    if draft.language in wordfreq.available_languages():
        own = wordfreq.get_frequency_dict(draft.language)
    rivals: dict[str, int] = {}
    for language in set(_NEIGHBOURS) - {draft.language}:
        for text, share in wordfreq.get_frequency_dict(language, "small").items():
            if _zipf(share) >= 40 or text in own:
                rivals[text] = max(rivals.get(text, 0), _zipf(share))
    common = (text for text, share in own.items() if _zipf(share) >= _LEAST_FREQUENCY)
    foreign = (text for text, frequency in rivals.items() if frequency >= 40)
    for text in filter(str.isalpha, sorted({*draft.words, *common, *foreign})):
        word = draft.words[text]
        word.frequency = _zipf(own[text]) if text in own else 0
        lead = rivals.get(text, word.frequency - 10) - word.frequency
        if len(text) > 1 and lead > 10:
            word.foreignness = min((lead - 10) * 2 // 3, FOREIGN_WORD)
        elif len(text) > 1 and lead < -5 and word.frequency >= 25:
            word.foreignness = max(3 * lead, _NATIVE_WORD)
        word.traits |= (
            lx.KNOWN if word.frequency >= _LEAST_FREQUENCY and word.foreignness < FOREIGN_WORD else 0
        )


def add_singulars(draft: Draft) -> None:
    """Take the teacher's lemma for the singular, where the corpus also has that word."""
    for text, word in draft.words.items():
        lemma = word.lemmas.most_common(1)[0][0] if word.lemmas else text
        if lemma != text and not word.traits & lx.FUNCTION and 20 * draft.get(lemma).uses > word.uses:
            word.singular = lemma
        if 2 * word.tags[tags.NOUN] > word.uses:
            word.traits |= lx.COMMON | (lx.PROPER if word.capitals >= 80 else 0)
    share_with_plurals(draft)


def share_with_plurals(draft: Draft) -> None:
    """A plural has the traits and the vector of its singular, which must not be a plural itself."""
    for word in [word for word in draft.words.values() if draft.get(word.singular).singular]:
        word.singular = ""
    for word in draft.words.values():
        if word.singular:
            singular = draft.get(word.singular)
            word.traits = word.traits & ~lx.INVARIANT | singular.traits & _INHERITED | lx.KNOWN
            word.vector = singular.vector


def _zipf(share: float) -> int:
    """A word's share of all words, in tenths on the Zipf scale."""
    return round(10 * (math.log10(share) + 9))
