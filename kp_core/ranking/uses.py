"""Which facet values a text mentions, and how it uses each.

A value is *known* if the model's vocabulary has it. It is then found by any of its forms, wherever that
stands: "England" in "England captain", or "English". Any other phrase must look like a concept by itself.
"""

from typing import NamedTuple

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.compiled import Array, Record, inline, leaf, step
from kp_core.ranking.candidates import is_one_name
from kp_core.ranking.evidence import Evidence
from kp_core.ranking.mentions import ends_phrase, is_weak, is_whole
from kp_core.tables import ZERO, find, intern, peek

FORM = np.dtype([("key", "u8"), ("value", "i4"), ("needs_capital", "i4")])
"""One way to write a value, by its key as a PHRASE. "Bush" needs its capital to stand for a president."""
AS_ADJECTIVE = np.uint64(1 << 62)
"""Is added to the key of a word that stands for a value when it is an adjective: "Iraqi"."""

VALUE = np.dtype(
    [
        ("fitness", "f4"),  # The log of the chance that it is fit to show.
        ("cohesion", "f4"),  # How alike its documents are, in standard deviations from usual: by vectors,
        ("specificity", "f4"),  # and by LDA topics.
        ("commonness", "f4"),  # As in TERM.
        ("stands_alone", "?"),  # It means something by itself, and so it does in "oil price".
        ("is_shared", "?"),  # It is a facet of several documents.
        ("is_hidden", "?"),
        ("is_curated", "?"),  # The user asks for it, and the corpus has no say.
    ]
)
UNKNOWN = 0
"""The row of VALUE that stands for all values that the vocabulary lacks."""

USE = np.dtype(
    [
        ("key", "u8"),  # The phrase's key; for a known value, the complement of its row.
        ("value", "i4"),
        ("candidate", "i4"),  # The candidate of its first phrase; -1 for none.
        ("at", "i4"),  # The first token of the mention that shows it best, and how many tokens that has.
        ("size", "i4"),
        ("first", "i4"),
        ("count", "i4"),  # Its mentions, and of those:
        ("covered", "i4"),  # the ones that mean nothing by themselves, as "pump" is in "heat pump";
        ("adjectives", "i4"),
        ("wholes", "i4"),  # and the rest as in CANDIDATE.
        ("ends", "i4"),
        ("capitalised", "i4"),
        ("lowercase", "i4"),
        ("plurals", "i4"),
        ("determined", "i4"),
        ("speakers", "i4"),
        ("titled", "i4"),
    ],
    align=True,
)
_SIGHTING = np.dtype(
    [("key", "u8"), ("value", "i4"), ("candidate", "i4"), ("start", "i4"), ("size", "i4"), ("is_term", "?")],
    align=True,
)
"""A mention of a value. It is a term if the vocabulary or the lexicon has it."""
_MEANING = np.dtype(
    [
        ("key", "u8"),
        ("value", "i4"),
        ("candidate", "i4"),
        ("needs_capital", "?"),
        ("is_concept", "?"),
        ("is_ignored", "?"),  # It gives no use and covers no other, as with a hidden word.
    ],
    align=True,
)
"""A phrase, with the fields of its FORM."""
_USUAL, _FIXED = range(2)
"""The columns of `cover`, which has for each token the size of the longest phrase around it that is usual, as
"oil price" is, and of the longest that is a name or a compound, whose words lose their own meanings."""
_LIKELY = np.log(0.5)
_AFTER_NAMES = lx.COMMON | lx.ABBREVIATION
_UNSURE_CAPITALS = tk.OPENS | tk.HEADLINE


class Values(NamedTuple):
    """A vocabulary, as compiled code takes it."""

    forms: Array
    """Table of FORM."""
    facts: Array
    """VALUE."""
    centres: Array
    """int8 [values, DIMENSIONS]: how each value's texts differ from the mean text, which is row UNKNOWN."""
    longest: int = 0
    """For a controlled vocabulary, the most tokens in a form; zero if unknown values are allowed too."""


@step
def find_uses(evidence: Evidence, values: Values) -> Array:
    """USE for each value that a text mentions, unless it is hidden."""
    tokens, phrases = evidence.tokens, evidence.mentions.phrases
    sightings = np.empty(len(evidence.mentions.places) + len(tokens), _SIGHTING)
    cover = np.zeros((len(tokens), 2), np.int32)
    if values.longest:
        count = _sight_listed(tokens, values, sightings)
    else:
        meanings, phrase_of = np.empty(len(phrases), _MEANING), np.empty(len(evidence.candidates), np.int32)
        _look_up(evidence, values, meanings, phrase_of)
        count = _sight_phrases(evidence, values.facts, meanings, phrase_of, cover, sightings)
        count = _sight_adjectives(tokens, evidence.graph.positions, values.forms, sightings, count)
    uses, slots = np.empty(count, USE), np.full(2 * count + 1, -1, np.int32)
    return uses[: _tally(tokens, sightings[:count], values.facts, cover, slots, uses)]


@inline
def value_of(form: Record, head: Record) -> int:
    """The value that a form stands for in a mention with this last token."""
    return UNKNOWN if form.needs_capital and head.shape == tk.LOWERCASE else form.value


@leaf
def _look_up(evidence: Evidence, values: Values, meanings: Array, phrase_of: Array) -> None:
    """Set what each phrase stands for, and the phrase of each candidate."""
    phrases, candidates, forms = evidence.mentions.phrases, evidence.candidates, values.forms
    for row in range(len(phrases)):
        meanings[row].key = peek(forms, phrases[row].key)
    for row in range(len(phrases)):
        form, meaning = forms[find(forms, phrases[row].key)], meanings[row]
        meaning.key, meaning.candidate, meaning.is_concept = phrases[row].key, phrases[row].candidate, False
        meaning.value, meaning.needs_capital = form.value, form.needs_capital != 0
        if meaning.candidate >= 0:
            phrase_of[meaning.candidate] = row
    for at in range(len(evidence.shortlist)):
        row = evidence.shortlist[at]
        meanings[phrase_of[row]].is_concept = _is_concept(candidates[row], evidence.tokens)
    for row in range(len(phrases)):
        meanings[row].is_ignored = (meanings[row].value == UNKNOWN) & (not meanings[row].is_concept)
    for row in range(len(candidates)):
        meaning, candidate = meanings[phrase_of[row]], candidates[row]
        is_hidden = values.facts[meaning.value].is_hidden & (not meaning.needs_capital)
        meaning.is_ignored = (meaning.is_ignored | (is_hidden & (candidate.size == 1))) & (
            candidate.alias < 0
        )


@inline
def _is_concept(candidate: Record, tokens: Array) -> bool:
    """Short, not a piece of a name or a compound, and with nothing vague added, as in "new heat pump"."""
    first, head = tokens[candidate.at], tokens[candidate.at + candidate.size - 1]
    is_whole_name = candidate.capitalised > 0 and candidate.wholes > 0 and not candidate.is_linked
    is_long = candidate.size > 3 + candidate.is_linked and not is_whole_name
    if is_long or candidate.fragments == candidate.count:
        return False
    if candidate.size == 1:
        return candidate.ends > 0
    is_loose = candidate.is_linked and not candidate.capitalised
    if is_weak(first) or head.traits & (lx.FILLER | lx.DATE) or is_loose:
        return candidate.repeated >= 20  # Unless documents dwell on it: "first aid", "light year".
    is_attested = candidate.commonness > 0 or candidate.rules & lx.COMPOUND != 0
    return is_attested or candidate.wholes > 0 or candidate.count > max(candidate.absorbed, 1)


@leaf
def _sight_phrases(
    evidence: Evidence, facts: Array, meanings: Array, phrase_of: Array, cover: Array, sightings: Array
) -> int:
    """Fill `sightings` and `cover`. Returns how many sightings there are."""
    tokens, candidates, count = evidence.tokens, evidence.candidates, 0
    for index in range(len(evidence.mentions.places)):
        place = evidence.mentions.places[index]
        meaning, start, end = meanings[place.phrase], place.start, place.start + place.size
        if meaning.is_ignored:
            continue
        value = value_of(meaning, tokens[end - 1])
        if meaning.candidate >= 0 and candidates[meaning.candidate].alias >= 0:
            full = meanings[phrase_of[candidates[meaning.candidate].alias]]
            # A known acronym is better than an unknown long form, but a known surname may be someone else's.
            if full.value != UNKNOWN or value == UNKNOWN or not tk.is_acronym(tokens[start]):
                meaning, value = full, full.value
        if (value == UNKNOWN and not meaning.is_concept) or _is_in_other_name(tokens, start, end):
            continue
        seen, count = sightings[count], count + 1
        seen.key, seen.value, seen.candidate = meaning.key, value, meaning.candidate
        seen.start, seen.size, seen.is_term = start, place.size, value != UNKNOWN
        if place.size > 1:
            is_fixed, is_usual = _are_joined(tokens[start], tokens[start + 1]), False
            if meaning.candidate >= 0:
                candidate = candidates[meaning.candidate]
                is_fixed |= candidate.rules & lx.COMPOUND != 0
                is_usual = candidate.wholes > 1
                seen.is_term |= candidate.rules & lx.COMPOUND != 0
            is_usual |= value != UNKNOWN and facts[value].fitness > _LIKELY
            for at in range(start, end):
                cover[at, _USUAL] = max(cover[at, _USUAL], place.size * (is_usual or is_fixed))
                cover[at, _FIXED] = max(cover[at, _FIXED], place.size * is_fixed)
    return count


@inline
def _is_in_other_name(tokens: Array, start: int, end: int) -> bool:
    """As "England" is in "New England", or a title before a name. "Python API" is two names,
    and "Iraq War" is still about Iraq.
    """
    before, first, head, after = tokens[start - 1], tokens[start], tokens[end - 1], tokens[end]
    if first.shape == tk.LOWERCASE and head.shape == tk.LOWERCASE:
        return False
    if after.flags & tk.BREAKS and head.traits & lx.ROLE:
        return True
    return _are_joined(before, first) or (_are_joined(head, after) and not after.traits & _AFTER_NAMES)


@inline
def _are_joined(left: Record, right: Record) -> bool:
    if right.flags & tk.BREAKS or not tk.is_nominal(left) or not tk.is_nominal(right):
        return False
    return is_one_name(left, right) and not tk.is_acronym(left) and not tk.is_acronym(right)


@leaf
def _sight_adjectives(tokens: Array, positions: Array, forms: Array, sightings: Array, count: int) -> int:
    for index in range(len(positions)):
        at = positions[index]
        if tokens[at].tag == tags.ADJECTIVE:
            value = forms[find(forms, tokens[at].key + AS_ADJECTIVE)].value
            may_be_piece = tokens[at].flags & tk.HEADLINE and tk.is_nominal(tokens[at - 1])  # "North Korean"
            if value != UNKNOWN and not may_be_piece and not _is_in_other_name(tokens, at, at + 1):
                seen, count = sightings[count], count + 1
                seen.value, seen.candidate, seen.start, seen.size = value, -1, at, 1
    return count


@leaf
def _sight_listed(tokens: Array, values: Values, sightings: Array) -> int:
    """The longest forms of a controlled vocabulary, from left to right. They need not be noun phrases."""
    count, start = 0, 1
    while start < len(tokens) - 1:
        seen, key = sightings[count], ZERO
        seen.candidate, seen.start, seen.size = -1, start, 0
        for last in range(start, min(start + values.longest, len(tokens) - 1)):
            if not tokens[last].key_length and (last == start or tokens[last].shape != tk.POSSESSIVE):
                break
            key = tk.append_key(key, tokens[last])
            value = value_of(values.forms[find(values.forms, key)], tokens[last])
            if value != UNKNOWN:
                seen.value, seen.size = value, last + 1 - start
        if seen.size > 1 or (seen.size == 1 and _is_word_meant(tokens, start)):
            count += 1
        start += max(seen.size, 1)
    return count


@inline
def _is_word_meant(tokens: Array, at: int) -> bool:
    """A listed word is not meant where it is a small word or a plain verb, or a part of another name."""
    token = tokens[at]
    is_verb = token.tag == tags.VERB and tk.may_be(token, tags.NOUN)
    is_small = token.traits & lx.FUNCTION != 0 and not tk.is_nominal(token)
    return not (is_verb or is_small or _are_joined(tokens[at - 1], token))


@leaf
def _tally(tokens: Array, sightings: Array, facts: Array, cover: Array, slots: Array, uses: Array) -> int:
    count = 0
    for index in range(len(sightings)):
        seen = sightings[index]
        if facts[seen.value].is_hidden:
            continue
        key, start, end = (
            ~np.uint64(seen.value) if seen.value else seen.key,
            seen.start,
            seen.start + seen.size,
        )
        row = intern(slots, uses, count, key)
        use = uses[row]
        if row == count:
            use.key, use.value, use.candidate, use.first = key, seen.value, seen.candidate, start
            use.at, use.size = start, seen.size
            use.count = use.covered = use.adjectives = use.wholes = use.ends = use.capitalised = 0
            use.lowercase = use.plurals = use.determined = use.speakers = use.titled = 0
            count += 1
        _count(use, tokens, start, end)
        if seen.size == 1 or not seen.is_term:
            kind = _FIXED if facts[seen.value].stands_alone else _USUAL
            use.covered += min(cover[start, kind], cover[end - 1, kind]) > seen.size
    return count


@inline
def _count(use: Record, tokens: Array, start: int, end: int) -> None:
    """Add the mention `tokens[start:end]`."""
    before, head, after = tokens[start - 1], tokens[end - 1], tokens[end]
    use.first = min(use.first, start)
    use.count += 1
    use.adjectives += end - start == 1 and head.tag == tags.ADJECTIVE
    use.wholes += is_whole(tokens, start, end)
    use.ends += ends_phrase(after)
    use.capitalised += tk.is_capitalised(head)
    use.lowercase += head.shape == tk.LOWERCASE
    use.plurals += tk.is_plural(head)
    use.determined += before.tag == tags.DETERMINER
    use.speakers += (before.traits | after.traits) & lx.SPEECH != 0
    follows_title = tokens[start].flags & tk.BREAKS != 0 and before.traits & lx.PERSON != 0
    use.titled += follows_title or before.traits & lx.HONORIFIC != 0
    is_plainer = tokens[use.at].flags & _UNSURE_CAPITALS != 0 and not tokens[start].flags & tk.HEADLINE
    if end - start > use.size or (end - start == use.size and is_plainer):
        use.at, use.size = start, end - start
