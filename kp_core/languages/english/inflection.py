"""The singulars and the standard spellings of English words, from WordNet. Only the recipe uses this."""

import re
from collections.abc import Iterator, Mapping
from itertools import permutations

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.compiled import Array
from kp_core.languages.english.styles import with_s
from kp_core.languages.english.wordnet import WordNet
from kp_core.training.draft import Draft

_SAME_MEANING = 0.7
"""The least cosine between a plural that the dictionary lists and its singular. "Goods" is not "good"."""
_DIFFERENCES = {
    "our": "or",
    r"([iy])s(?=[eai])": r"\1z",
    r"([tbghv])re(?=$|[^e])": r"\1er",
    "ence": "ense",
    "ogue": "og",
    "mme$": "m",
    r"(?<=[aeiou])ll(?=[eioa])": "l",
    r"(?<=[aeiou])l(?=$|ment|ful)": "ll",
    r"[ao]e(?=[a-z]{2})": "e",
    "oul": "ol",
    "ough": "ow",
    "lph": "lf",
    "que": "ck",
    "^sc": "sk",
    "ium$": "um",
    "ery$": "ry",
    "yr": "ir",
    "yj": "aj",
    "ey": "ay",
}
"""How American spelling departs from British. Each holds only where the dictionary has both as one word."""


def regular_forms(base: str, tag: int) -> Iterator[tuple[str, int, float]]:
    """The regular forms of a word but for a noun's plural, each with its tag and its usual share of uses."""
    yield base, tag, 0.3 if tag == tags.VERB else 0.7
    if tag == tags.VERB:
        stem = base.removesuffix("e")
        past = base[:-1] + "ied" if with_s(base) == base[:-1] + "ies" else stem + "ed"
        yield from [(with_s(base), tag, 0.15), (past, tag, 0.3), (past, tags.PARTICIPLE, 0.04)]
        yield from [
            (stem + "ing", tag, 0.1),
            (stem + "ing", tags.PARTICIPLE, 0.01),
            (stem + "ing", tags.NOUN, 0.02),
        ]


def add_singulars(
    draft: Draft, wordnet: WordNet, shares: Mapping[str, float], encoded: Mapping[str, Array]
) -> None:
    """Give each plural its singular, and mark the words that only look plural.

    `shares` are the frequencies of words as they are written, and `encoded` their vectors, of length 1.
    """
    irregular = wordnet.irregular(tags.NOUN)
    for text, word in draft.words.items():
        if word.traits & (lx.FUNCTION | lx.HONORIFIC) or not word.traits & lx.KNOWN:
            continue
        bases = [
            base for base in _regular_bases(text) if _is_regular_plural(text, base, draft, wordnet, shares)
        ]
        bases += [
            base
            for base in irregular.get(text, [text[:-2] + "an"] * text.endswith("men"))
            if _is_irregular_plural(text, base, draft, wordnet)
        ]
        bases = [base for base in bases if not _has_own_meaning(text, base, draft, wordnet, encoded)]
        if bases:
            word.singular = max(
                bases, key=lambda base: (draft.get(base).tags[tags.NOUN], draft.get(base).frequency)
            )
        elif text.endswith("s") and word.frequency:
            word.traits |= lx.INVARIANT


def _regular_bases(plural: str) -> list[str]:
    if not plural.endswith("s") or plural.endswith("ss"):
        return []
    bases = [plural[:-2], plural[:-3] + "y"]
    return [
        plural[:-1],
        *(base for base in bases if with_s(base) == plural or (base.endswith("o") and base + "es" == plural)),
    ]


def _is_regular_plural(
    plural: str, base: str, draft: Draft, wordnet: WordNet, shares: Mapping[str, float]
) -> bool:
    one, many = draft.get(base), draft.get(plural)
    if len(base) < 2 or one.traits & lx.FUNCTION or not one.traits & lx.KNOWN:
        return False
    usual = max(
        (plural, plural.title(), plural.upper(), base.upper() + "s"), key=lambda form: shares.get(form, 0)
    )
    if usual[1].isupper():
        return usual.endswith("s") or (
            len(base) > 2 and bool(wordnet.common_senses(base)) and one.capitals < 30
        )  # "GPUs", but "GPS".
    senses = wordnet.senses.get((base, tags.NOUN), [])
    own_senses = wordnet.senses.get((plural, tags.NOUN), [])
    if many.capitals >= 85 and own_senses and not own_senses[0].hypernyms:
        return False  # "Williams"
    if any(sense.hypernyms for sense in senses) and (len(base) > 2 or many.capitals < 50):  # A kind of thing.
        is_kind = wordnet.common_senses(base) or senses[0].hypernyms
        return bool(is_kind) and many.frequency <= one.frequency + (12 if many.capitals < 85 else 6)
    if own_senses or many.frequency > one.frequency + 5 or len(base) < 3:
        return False
    if many.uses >= 3:
        return 2 * many.tags[tags.NOUN] > many.uses and 4 * one.tags[tags.VERB] <= 3 * one.uses
    return not senses and (base, tags.VERB) not in wordnet.senses and many.capitals < 70


def _is_irregular_plural(plural: str, base: str, draft: Draft, wordnet: WordNet) -> bool:
    """One that is far commoner than its singular has taken its place: "data", "media"."""
    one, many = draft.get(base), draft.get(plural)
    is_noun = 4 * many.tags[tags.NOUN] >= many.uses and many.capitals <= one.capitals + 40
    is_usual = (
        plural.endswith("s")
        or many.frequency <= one.frequency + 5
        or 0 < many.tags[tags.NOUN] <= 2.5 * one.tags[tags.NOUN]
    )
    return base != plural and (base, tags.NOUN) in wordnet.senses and is_noun and is_usual


def _has_own_meaning(
    plural: str, base: str, draft: Draft, wordnet: WordNet, encoded: Mapping[str, Array]
) -> bool:
    """Asked where the dictionary lists the plural, as it does "goods" and "years", or the base is a name."""
    one, many = draft.get(base), draft.get(plural)
    is_field = many.tags[tags.NOUN] > 3 * one.tags[tags.NOUN] + 1 and plural.endswith("ics")
    has_drifted = (
        base in encoded and plural in encoded and float(encoded[base] @ encoded[plural]) < _SAME_MEANING
    )
    if not wordnet.common_senses(plural):
        return has_drifted and one.capitals >= 90 and many.capitals < 30  # "jeans"
    return (
        is_field
        or has_drifted
        or many.tags[tags.NOUN] > 15 * one.tags[tags.NOUN] + 2
        or many.frequency > one.frequency + 8
    )


def add_spellings(draft: Draft, wordnet: WordNet) -> None:
    """Two words of one meaning are one word if they differ only as British and American spelling do."""
    for synset in wordnet.synsets.values():
        for british, american in permutations(
            [word for word in synset.words if word.isalpha() and word.islower()], 2
        ):
            usual = next(sense for sense in wordnet.senses[british, synset.tag] if british in sense.words)
            if usual is synset and american in _respellings(british):
                pairs = zip(
                    regular_forms(british, synset.tag), regular_forms(american, synset.tag), strict=True
                )
                draft.spellings |= {
                    one: other for (one, *_), (other, *_) in pairs if _is_in_use(one, other, draft)
                }
    for text, word in draft.words.items():
        if word.singular in draft.spellings:
            draft.spellings[text] = with_s(draft.spellings[word.singular])
        elif word.singular:
            draft.spellings.pop(text, None)
    draft.spellings = {
        one: other
        for one, other in draft.spellings.items()
        if other not in draft.spellings and len(other) <= lx.STRING_LENGTH
    }


def _respellings(british: str) -> set[str]:
    forms = {british}
    for pattern, replacement in _DIFFERENCES.items():
        forms |= {re.sub(pattern, replacement, form) for form in forms}
    return forms - {british}


def _is_in_use(british: str, american: str, draft: Draft) -> bool:
    """A dictionary also allows "advertize", which few write."""
    one, other = draft.get(british), draft.get(american)
    is_name = other.capitals > one.capitals + 40
    return (
        british != american
        and one.traits & lx.KNOWN != 0
        and other.frequency >= one.frequency - 3
        and not is_name
    )
