"""What a labelled corpus and word frequencies teach about the words of any language."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import compress

import babel
import numpy as np
import wordfreq

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.teacher import stop_words
from kp_core.analysis.words import FOREIGN_WORD
from kp_core.languages import profile_of
from kp_core.training.draft import Draft
from kp_core.training.lessons import Lesson

_NEIGHBOURS = "ca cs da de en es fi fil fr hu id it lt nb nl pl pt ro ru sk sl sv tr uk vi".split()  # noqa: SIM905
"""The languages that a text is told apart from by its words. Others give themselves away by their letters."""
_SEGMENTED = ("ja", "zh")
LEAST_FREQUENCY = 20
_NATIVE_WORD = -4 * FOREIGN_WORD
_INHERITED = (
    lx.FILLER | lx.GENERIC | lx.DATE | lx.COMMON | lx.UNIT | lx.PERSON | lx.ROLE | lx.PRODUCT | lx.PROPER
)


def seed_draft(language: str) -> Draft:
    """Just what scanning the lessons needs: the function words."""
    draft = Draft(language)
    for word in stop_words().get(language, ()) if draft.syntax else ():
        draft.words[word.replace("’", "'")].traits |= lx.KNOWN | lx.FUNCTION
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
        if text.isalpha() or (text[-1] in "'’" and draft.syntax):  # The French "l'".
            word = draft.words[text.lower().replace("’", "'")]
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
    if draft.syntax:
        _check_stop_words(draft)


def _check_stop_words(draft: Draft) -> None:
    """Stop lists hold nouns and adjectives too, so a word stays a function word only if the corpus agrees."""
    listed = {word for word, traits in draft.profile.traits if traits & lx.FUNCTION}
    for text, word in draft.words.items():
        nouns, adjectives = word.tags[tags.NOUN] + word.tags[tags.NAME], word.tags[tags.ADJECTIVE]
        is_doubtful = 4 * (nouns + adjectives) > word.uses or (not word.uses and len(text) > 3)
        if word.traits & lx.FUNCTION and is_doubtful and text not in listed and text.isalpha():
            word.traits ^= lx.FUNCTION
            word.traits |= lx.GENERIC if 2 * nouns > word.uses else lx.VAGUE * (2 * adjectives > word.uses)


def add_english_joiners(draft: Draft) -> None:
    """English names are everywhere, and their small words are no nouns: "Game of Thrones"."""
    for text in profile_of("en").classes[lx.JOINER].split():
        if draft.get(text).foreignness > 0 and not draft.get(text).traits & lx.FUNCTION:
            draft.words[text].traits = lx.KNOWN | lx.FUNCTION | lx.JOINER


def add_dates(draft: Draft) -> None:
    """Mark the months and weekdays, by Unicode's CLDR."""
    with suppress(babel.UnknownLocaleError):
        locale = babel.Locale(draft.language)
        for names in (
            kind[use]["wide"] for kind in (locale.months, locale.days) for use in ("format", "stand-alone")
        ):
            for name in names.values():
                draft.words[re.split("[ ’]", name.lower())[-1].replace("-", "")].traits |= lx.DATE | lx.KNOWN


def shares_of(draft: Draft) -> dict[str, float]:
    """The share of each word among all words: by `wordfreq` if it has the language, else by the corpus."""
    if draft.language not in wordfreq.available_languages():
        total = sum(word.uses for word in draft.words.values())
        return {text: word.uses / total for text, word in draft.words.items() if word.uses}
    shares = wordfreq.get_frequency_dict(draft.language)
    letters = Counter("".join(text for text, word in draft.words.items() if word.uses))
    for letter, count in letters.items():  # wordfreq has "strasse" for "straße".
        if (folded := letter.casefold()) != letter and count > letters.total() / 2000:
            spellings = ((text.rpartition(folded), share) for text, share in shares.items())
            shares = shares | {
                start + letter + end: share for (start, found, end), share in spellings if found
            }
    return shares


def add_frequencies(draft: Draft) -> None:
    """Give words a frequency and foreignness."""
    own = shares_of(draft)
    rivals: dict[str, int] = {}
    for language in {*_NEIGHBOURS, *(_SEGMENTED if draft.syntax & lx.SEGMENTED else ())} - {draft.language}:
        for text, share in wordfreq.get_frequency_dict(language, "small").items():
            if text in own or _zipf(share) >= 40:
                rivals[text] = max(rivals.get(text, 0), _zipf(share))
    common = (text for text, share in own.items() if _zipf(share) >= LEAST_FREQUENCY)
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
            lx.KNOWN if word.frequency >= LEAST_FREQUENCY and word.foreignness < FOREIGN_WORD else 0
        )


def share_with_plurals(draft: Draft) -> None:
    """A plural has the traits and the vector of its singular, which must not be a plural itself."""
    for word in [word for word in draft.words.values() if draft.get(word.singular).singular]:
        word.singular = ""
    for word in draft.words.values():
        if word.singular:
            singular = draft.get(word.singular)
            word.traits = word.traits & ~lx.INVARIANT | singular.traits & _INHERITED | lx.KNOWN
            word.vector = singular.vector


@cache
def _zipf(share: float) -> int:
    """A word's share of all words, in tenths on the Zipf scale."""
    return round(10 * (math.log10(share) + 9))
