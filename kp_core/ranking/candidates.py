"""Candidates: the phrases that have a chance, each with a tally of how the text uses it."""

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import BRACKET
from kp_core.compiled import Array, Record, inline, leaf, step
from kp_core.ranking.mentions import Mentions, ends_phrase, starts_phrase

CANDIDATE = np.dtype(
    [
        ("at", "i4"),  # The first token of the mention that shows it best,
        ("size", "i4"),  # how many tokens that has,
        ("merit", "i4"),  # and how well it shows it.
        ("first", "i4"),  # The tokens at which the first and last mentions start.
        ("last", "i4"),
        ("absorbed", "i4"),  # As in PHRASE.
        ("count", "i4"),  # Its mentions, and of those:
        ("wholes", "i4"),  # the ones that are not just a part of a longer phrase;
        ("starts", "i4"),  # that no telling modifier comes before;
        ("ends", "i4"),  # that no noun follows;
        ("runs", "i4"),  # that neither any modifier nor a noun stands beside, as the papers have it;
        ("capitalised", "i4"),
        ("lowercase", "i4"),
        ("fragments", "i4"),  # that cut a name in two;
        ("titles", "i4"),  # that are the title of the person who is named next;
        ("titled", "i4"),  # that come after such a title, or an honorific;
        ("plurals", "i4"),
        ("headlines", "i4"),
        ("determined", "i4"),  # that follow a determiner;
        ("governed", "i4"),  # that follow a preposition or another small word;
        ("closed", "i4"),  # that come before punctuation;
        ("subjects", "i4"),  # that come before a verb;
        ("speakers", "i4"),  # that stand beside a word such as "said".
        ("bracket", "i4"),  # The token after a bracket that follows a mention; zero for none.
        ("alias", "i4"),  # For a surname or an acronym, the candidate that it stands for; else -1.
        ("aliased", "i4"),  # Mentions of the candidates that stand for this one.
        ("commonness", "f4"),  # These two are as in TERM, and the next as in the lexicon's ENTRY.
        ("repeated", "u1"),
        ("rules", "u2"),
        ("is_linked", "?"),
        ("is_weak", "?"),
    ],
    align=True,
)

LATE_TOKEN, LATE_PHRASE = 400, 300
"""A phrase that first comes after so many tokens and other phrases, and only once, is not worth scoring."""
_BRACKET = np.uint64(BRACKET)


@step
def find_candidates(tokens: Array, mentions: Mentions, keep_all: bool) -> Array:
    """The candidates of one text, in the order of their first mentions. Sets each phrase's `candidate`."""
    candidates = np.empty(len(mentions.phrases), CANDIDATE)
    return candidates[: _tally(tokens, mentions, keep_all, candidates)]


@leaf
def _tally(tokens: Array, mentions: Mentions, keep_all: bool, candidates: Array) -> int:
    count = 0
    for index in range(len(mentions.places)):
        place = mentions.places[index]
        phrase = mentions.phrases[place.phrase]
        if phrase.candidate < 0:
            if not keep_all and not _has_chance(phrase, place, tokens):
                continue
            phrase.candidate = count
            _open(candidates[count], phrase, place)
            count += 1
        _count(candidates[phrase.candidate], tokens, place.start, place.start + place.size)
    return count


@inline
def _has_chance(phrase: Record, place: Record, tokens: Array) -> bool:
    if place.is_weak or phrase.count > 1 or tokens[place.start].flags & tk.KEPT:
        return not place.is_weak
    is_late = place.start > LATE_TOKEN and place.phrase > LATE_PHRASE
    if is_late:  # It has a chance only if a surname or an acronym may stand for it.
        head, after = tokens[place.start + place.size - 1], tokens[place.start + place.size]
        return place.size > 1 and (after.form == _BRACKET or (phrase.wholes > 0 and tk.is_capitalised(head)))
    return phrase.wholes > 0 or place.size > 1


@inline
def _open(new: Record, phrase: Record, place: Record) -> None:
    new.first, new.merit, new.absorbed, new.wholes = place.start, -1, phrase.absorbed, phrase.wholes
    new.is_linked, new.is_weak, new.alias, new.commonness = place.is_linked, place.is_weak, -1, 0
    new.count = new.runs = new.starts = new.ends = new.capitalised = new.lowercase = new.fragments = 0
    new.titles = new.titled = new.plurals = new.headlines = new.determined = new.governed = new.closed = 0
    new.subjects = new.speakers = new.bracket = new.aliased = new.repeated = new.rules = 0


@inline
def _count(candidate: Record, tokens: Array, start: int, end: int) -> None:
    """Add the mention `tokens[start:end]`."""
    before, first, head, after = tokens[start - 1], tokens[start], tokens[end - 1], tokens[end]
    last = end - 1
    while head.flags & (tk.TRAILS | tk.BOUND) == tk.TRAILS and last > start:
        last -= 1
        head = tokens[last]
    starts, ends = starts_phrase(before, first), ends_phrase(after)
    capitalised = tk.is_capitalised(head)
    candidate.last = start
    candidate.count += 1
    candidate.starts += starts
    candidate.ends += ends
    candidate.runs += ends & ((not tk.is_nominal(before)) | (first.flags & tk.BREAKS != 0))
    candidate.capitalised += capitalised
    candidate.lowercase += head.shape == tk.LOWERCASE
    if first.shape != tk.LOWERCASE or head.shape != tk.LOWERCASE:
        cuts_name = (not starts and is_one_name(before, first)) or (
            (not ends or after.flags & tk.TRAILS != 0) and is_one_name(head, after)
        )
        candidate.fragments += cuts_name
        candidate.titles += after.flags & tk.BREAKS != 0 and head.traits & lx.ROLE != 0
        follows_title = first.flags & tk.BREAKS != 0 and before.traits & lx.PERSON != 0
        candidate.titled += follows_title or before.traits & lx.HONORIFIC != 0
    candidate.plurals += tk.is_plural(head)
    candidate.headlines += head.flags & tk.HEADLINE != 0
    candidate.determined += before.tag == tags.DETERMINER
    candidate.governed += (before.tag == tags.OTHER) & tk.is_word(before)
    candidate.closed += tk.is_punctuation(after)
    candidate.subjects += after.tag == tags.VERB
    candidate.speakers += (before.traits | after.traits) & lx.SPEECH != 0
    if after.form == _BRACKET and not candidate.bracket:
        candidate.bracket = end + 1
    is_plain = not first.flags & (tk.OPENS | tk.HEADLINE | tk.WRAPPED)
    is_usual_case = capitalised == (candidate.capitalised > candidate.lowercase)
    merit = 16 * (not head.flags & tk.DOUBTFUL) + 8 * is_plain + 4 * (not head.flags & tk.HEADLINE)
    merit += 2 * is_usual_case + (starts & ends)
    if merit > candidate.merit:
        candidate.at, candidate.size, candidate.merit = start, end - start, merit


@leaf
def is_one_name(left: Record, right: Record) -> bool:
    if left.shape == tk.LOWERCASE or right.shape == tk.LOWERCASE:
        return False
    if right.flags & tk.HEADLINE:
        return left.tag == right.tag == tags.NAME and tk.is_name_like(left) and tk.is_name_like(right)
    return tk.is_capitalised(right) and (tk.is_capitalised(left) or left.tag == tags.NAME)
