"""Forms that stand for one thing: "Bush" and "George W. Bush", "EU" and "European Union", "Iraqi" and "Iraq".

Spelling proposes each pair, and the corpus decides: the texts of the two must be about the same things.
A twin in a sidebar is a smaller fault than two things under one name, so in doubt they stay apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.compiled import Array
from kp_core.ranking.mentions import AS_NAME
from kp_core.training.facets.forms import Forms, Pairs

_RELATED, _ALIKE, _SAME = 0.4, 0.65, 0.8
"""Degrees of `Forms.likeness`."""
_USUAL_PHRASE = 10
"""A phrase that is no name needs so many texts before initials alone can tie an acronym to it."""
_DOMINANT = 0.75
"""The share of the evidence that one reading of a short form needs."""
_WIDESPREAD = 0.005
"""An acronym and a name that are each in this share of a general corpus mean the same in any other."""


def find_variants(forms: Forms, known: Sequence[Sequence[int]], *, is_general: bool) -> Array:
    """For each row, the row whose value it takes. `known` are groups of keys that usually mean the same.

    A general vocabulary is to serve other corpora, where a surname or a rare acronym may mean anything.
    """
    groups = [[forms.row_of[key] for key in group if key in forms.row_of] for group in known]
    forms.unite(_same_keys(forms))
    forms.unite(_same_letters(forms))
    forms.join(_legal_forms(forms))
    forms.join(_titled_names(forms))
    forms.unite(_synonyms(forms, groups))
    forms.unite(_acronyms(forms, _WIDESPREAD * forms.survey.holders.shape[1] if is_general else 0))
    forms.unite(_plural_names(forms))
    forms.unite(_initials_left_out(forms))
    forms.unite(_shortened_names(forms))
    if not is_general:
        forms.unite(_derived_words(forms))
        forms.join(_surnames(forms))
    forms.join(_demonyms(forms))
    forms.join(_known_demonyms(forms, groups))
    forms.join(_peoples(forms))
    return np.array([*map(forms.root, range(len(forms.keys)))])


def _same_keys(forms: Forms) -> Pairs:
    first: dict[str, int] = {}
    for row in forms.nouns:
        yield row, first.setdefault(forms.survey.key(row), row)


def _same_letters(forms: Forms) -> Pairs:
    """Spellings that differ in dots and spaces alone: "Node.js" and "NodeJS", but not "1.1" and "11"."""
    first: dict[tuple[str, bool], int] = {}
    for row in forms.nouns:
        letters = re.sub(r"(?<=[^\W\d])[-. ](?=[^\W\d])", "", forms.survey.key(row))
        other = first.setdefault((letters, forms.survey.is_name[row]), row)
        if other != row and forms.likeness(row, other) >= _RELATED:
            yield row, other


def _legal_forms(forms: Forms) -> Pairs:
    """A firm with and without its "Corp.". A person's "Jr." tells two apart."""
    is_titled = forms.survey.mean("titled") > 0
    for words, row in forms.names.items():
        short = forms.names.get(words[:-1], 0)
        is_firm = short and forms.has(row, lx.ABBREVIATION) and not forms.has(short, lx.PLACE)
        if is_firm and not is_titled[short] + is_titled[row] and forms.may_be_alike(row, short, _RELATED):
            yield row, short


def _titled_names(forms: Forms) -> Pairs:
    """A person with and without a title: "President Bush"."""
    for words, row in forms.names.items():
        short = forms.names.get(words[1:], 0)
        is_titled = short and forms.has(row, lx.ROLE, 0) and not forms.has(short, lx.PLACE)
        if is_titled and forms.likeness(row, short) >= _RELATED:
            yield row, short


def _synonyms(forms: Forms, groups: list[list[int]]) -> Pairs:
    """Nouns that usually mean the same, unless the corpus shows that its "film" is no movie."""
    is_name, is_adjective = forms.survey.is_name, forms.survey.is_adjective
    for group in groups:
        nouns = [row for row in group if not is_adjective[row]]
        nouns = [row for row in nouns if forms.has(row, lx.PLACE) or not forms.adjective_of(row)]
        usual = max(nouns, key=forms.precedence, default=0)
        for row in nouns:
            if is_name[row] == is_name[usual] and (is_name[row] or forms.may_be_alike(row, usual, _RELATED)):
                yield row, usual


def _acronyms(forms: Forms, least_texts: float) -> Pairs:
    """An acronym stands for what texts define it as, or else for the one name or phrase with its initials."""
    defined: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for short, full, count in forms.aliases():
        if forms.words[short][0] not in forms.words[full]:
            defined[short][forms.root(full)] += count
    names = _by_initials(forms, forms.names.values())
    phrases = _by_initials(forms, (row for row in forms.nouns if forms.texts[row] >= _USUAL_PHRASE))
    for short in filter(forms.is_acronym, forms.nouns):
        letters = forms.words[short][0].replace(".", "")
        alike = {row for row in names[letters] if forms.likeness(short, row) >= _ALIKE}
        alike |= {row for row in phrases[letters] if forms.likeness(short, row) >= _SAME}
        full = _dominant(defined[short]) or _dominant(forms.texts_by_group(sorted(alike)))
        is_common = full and min(forms.texts[short], forms.texts[full]) >= least_texts
        if is_common and forms.may_be_alike(short, full, _RELATED):
            yield short, full


def _by_initials(forms: Forms, rows: Iterable[int]) -> defaultdict[str, list[int]]:
    found = defaultdict(list)
    for row in rows:
        if len(words := forms.words[row]) > 1:
            is_nominal = np.isin(forms.survey.phrases[row]["tag"], tags.NOMINALS)
            found["".join(word[0] for word, kept in zip(words, is_nominal, strict=False) if kept)].append(row)
        elif re.fullmatch(r"([A-Z][a-z]+){2,}", written := forms.survey.spelling(row)):  # "JavaScript"
            found["".join(filter(str.isupper, written)).lower()].append(row)
    return found


def _plural_names(forms: Forms) -> Pairs:
    """A name and its plural: "Tory" and "Tories", but not "window" and "Windows"."""
    for row in forms.names.values():
        plural = forms.row_of.get(forms.keys[row] + int(AS_NAME), 0)
        is_plural = plural and forms.survey.phrases[plural][-1]["key"] == forms.keys[row]
        if is_plural and forms.likeness(row, plural) >= _ALIKE:
            yield row, plural


def _initials_left_out(forms: Forms) -> Pairs:
    """A name with and without a middle initial, if the corpus has only one such."""
    longer = defaultdict(list)
    for words, row in forms.names.items():
        if len(words) == 3 and len(words[1].rstrip(".")) == 1 and (words[0], words[2]) in forms.names:
            longer[forms.names[words[0], words[2]]].append(row)
    for short, (full, *others) in longer.items():
        if not others and forms.may_be_alike(short, full, _RELATED):
            yield short, full


def _shortened_names(forms: Forms) -> Pairs:
    """A name and its last words, unless other names end so too: "Boston Red Sox" and "Red Sox"."""
    for short, longer in _endings(forms).items():
        full = _dominant(forms.texts_by_group(longer))
        if full and len(forms.words[short]) > 1 and not forms.has(short, lx.PLACE):
            is_usual = forms.texts[full] >= 0.3 * forms.texts[short]
            if is_usual and forms.likeness(short, full) >= _ALIKE:
                yield short, full


def _derived_words(forms: Forms) -> Pairs:
    """Words of one stem that are close in meaning and in use: "terrorism" and "terrorist"."""
    stems = defaultdict(list)
    for row in forms.nouns:
        if len(forms.words[row]) == 1 and forms.texts[row] >= 4 and forms.survey.phrases[row][-1]["vector"]:
            stems[forms.words[row][0][:4], forms.survey.is_name[row]].append(row)
    for (_, is_name), rows in stems.items():
        for one, other in combinations(rows, 2):
            short, long = sorted(forms.words[one] + forms.words[other], key=len)
            is_stem = long.startswith(short if is_name else short[:-3])
            if is_stem and forms.likeness(one, other) >= _ALIKE and forms.cosine(one, other) >= 0.78:
                yield one, other


def _surnames(forms: Forms) -> Pairs:
    """A name's last word stands for it, unless other names end so too, or it is a place or a first name."""
    first_names, links = Counter[str](), Counter[tuple[int, int]]()
    for words, row in forms.names.items():
        first_names[words[0]] += forms.texts[row] * (len(words) > 1)
    for short, full, count in forms.aliases():
        links[short, forms.root(full)] += count
    is_person = forms.survey.mean("titled") + forms.survey.mean("speakers") >= 0.05
    for short, longer in _endings(forms).items():
        fulls = forms.texts_by_group(row for row in longer if forms.root(row) != short)
        full, (word, *others) = _dominant(fulls), forms.words[short]
        if not full or others or forms.is_acronym(short) or first_names[word] > fulls[full]:
            continue
        is_linked = links[short, full] >= (1 if forms.texts[short] <= fulls[full] else 2)
        is_plain = not forms.has(short, lx.PLACE | lx.COMMON | lx.ENDS_NAMES)
        if (is_person[short] or (is_linked and is_plain)) and forms.likeness(short, full) >= _RELATED:
            yield short, full


def _endings(forms: Forms) -> dict[int, list[int]]:
    """Each name that longer ones end in, with those. "Bank of England" is not a longer "England"."""
    endings = defaultdict(list)
    for words, row in forms.names.items():
        if np.isin(forms.survey.phrases[row]["tag"], tags.NOMINALS).all():
            for short in filter(None, (forms.names.get(words[first:]) for first in range(1, len(words)))):
                endings[short].append(row)
    return endings


def _demonyms(forms: Forms) -> Pairs:
    """An adjective stands for the place that starts like it, is closest in meaning, and is met beside it."""
    places, holders = defaultdict(list), forms.survey.holders
    for words, row in forms.names.items():
        if len(words) == 1 and forms.has(row, lx.PLACE):
            places[words[0][:2]].append(row)
    for row in np.flatnonzero(forms.survey.is_adjective).tolist():
        word = " ".join(forms.words[row])
        if word.isalpha() and places[word[:2]]:
            cosine, place = max((forms.cosine(row, it), it) for it in places[word[:2]])
            if cosine >= 0.6 and (holders[[row]] * holders[[place]]).nnz >= 0.2 * forms.texts[row]:
                yield row, place


def _known_demonyms(forms: Forms, groups: list[list[int]]) -> Pairs:
    """Where the place is seldom met, its adjective means something else, as "German" does for software."""
    is_adjective = forms.survey.is_adjective
    for group in groups:
        nouns = [row for row in group if not is_adjective[row] and not forms.adjective_of(row)]
        texts = sum(forms.texts[row] for row in nouns)
        for row in group:
            if is_adjective[row] and forms.root(row) == row and texts >= 0.2 * forms.texts[row]:
                yield row, max(nouns, key=forms.precedence)


def _peoples(forms: Forms) -> Pairs:
    """A noun goes with its adjective's place, "Iraqis" with "Iraq", unless it has no plural and so is more
    likely a language. An adjective that has no place goes with its noun: "Olympic".
    """
    is_counted = forms.survey.mean("plurals") >= 0.2
    for row in forms.nouns:
        adjective = forms.adjective_of(row)
        if forms.root(adjective) != adjective:
            if forms.root(row) == row and is_counted[row]:
                yield row, adjective
        elif adjective and forms.likeness(row, adjective) >= _ALIKE:
            yield adjective, row


def _dominant(counts: Counter[int]) -> int:
    """The row that has most of the counts; zero for none."""
    return next((row for row, count in counts.most_common(1) if count >= _DOMINANT * counts.total()), 0)
