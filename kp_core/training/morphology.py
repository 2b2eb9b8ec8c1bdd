"""The forms of nouns and adjectives in any language: from the teacher, and by analogy for all other words.

A small teacher errs on one word in ten or twenty, so a form must also be in use, and a regular one prevails
over an odd one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import product

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis.words import SHORTEST_HEAD
from kp_core.languages.profile import Forms, Frequency
from kp_core.training.analogy import Analogy, Inflector
from kp_core.training.draft import Draft
from kp_core.training.lessons import Lesson
from kp_core.training.readings import Reading, gather_readings
from kp_core.training.vocabulary import share_with_plurals

Readings = Mapping[str, Reading]

_FORMS = (lx.MASCULINE, lx.FEMININE, lx.NEUTER, lx.PLURAL_NOMINATIVE)
_RARE_SINGULAR = 1 / 12
"""A plural whose singular is rarer than this is a word of its own: "vacances", "Eltern"."""
_SURE = 3
"""With this many uses, the teacher's word counts for more than an analogy."""
_LONG_STEM = 5
"""A shorter noun often starts another by chance, as "Link" does "Linke"."""
_UNSEEN = Reading()


def add_morphology(draft: Draft, lessons: Iterable[Lesson], frequency: Frequency) -> None:
    """Give the draft's words their singulars, genders and other forms. It must have its syntax."""
    readings = gather_readings(draft, lessons)
    known = (text for text, word in draft.words.items() if word.traits & (lx.KNOWN | lx.FUNCTION) == lx.KNOWN)
    words = [*dict.fromkeys([*readings, *known])]
    for word in draft.words.values():
        if 2 * word.tags[tags.NOUN] > word.uses:
            word.traits |= lx.COMMON | (lx.PROPER if word.capitals >= 80 else 0)
    if draft.syntax & lx.DECLINES:
        nouns = _add_adjectives(draft, words, readings, frequency)
        _add_nouns(draft, nouns, {word: readings[word] for word in nouns if word in readings}, frequency)
    else:
        _add_singulars(draft, words, readings, frequency)
    draft.forms |= {(word, lx.BEFORE_NOUN): short for word, short in draft.profile.before_noun.items()}
    draft.forms |= {(word, lx.BEFORE_VOWEL): short for word, short in draft.profile.before_vowel.items()}
    _share_traits(draft)


def _add_singulars(draft: Draft, words: list[str], readings: Readings, frequency: Frequency) -> None:
    """In a language without cases. A singular keeps its gender: "fortes" gives "forte", and not "fort"."""
    examples = _singular_examples(readings)
    inflector = Inflector(examples, frequency)
    for word in words:
        own = readings.get(word, _UNSEEN)
        may_stay = not (own.plurals >= _SURE and word in examples)
        singular = inflector.inflect(word, _RARE_SINGULAR, may_stay)
        if own.tag == tags.NAME:
            singular = word if own.uses >= _SURE else singular
        elif own.uses:
            regular = inflector.regular(word, _RARE_SINGULAR)
            is_likelier = own.tag == tags.ADJECTIVE or frequency(regular) > frequency(singular)
            is_better = is_likelier and singular != word and word.startswith(regular)  # "partie", not "party"
            if regular and (is_better or regular == own.lemma[0]):  # Its lemma is surer than its number.
                singular = regular
            elif own.singulars >= max(_SURE, own.plurals / 3):  # "cours", "serie"
                singular = word
        _set_singular(draft, word, singular)


def _singular_examples(readings: Readings) -> dict[str, str]:
    """The singular of each word whose number the teacher gave, by its lemma.

    A noun's lemma is its singular. An adjective's is masculine, and a participle's may be the verb.
    """
    common = sorted((own.uses, word, own) for word, own in readings.items() if own.tag != tags.NAME)
    singulars = {(own.lemma, own.gender): word for _, word, own in common if own.is_singular}
    examples = {word: word for _, word, own in common if own.is_singular}
    for _, word, own in common:
        is_lemma = own.tag == tags.NOUN or (own.gender != lx.FEMININE and word.startswith(own.lemma[0]))
        singular = singulars.get((own.lemma, own.gender), own.lemma[0] if is_lemma else word)
        if own.is_plural and singular != word:
            examples[word] = singular
    return examples


def _add_adjectives(draft: Draft, words: list[str], readings: Readings, frequency: Frequency) -> list[str]:
    """Give its forms to each word that may be an adjective. Returns the words that mostly are none."""
    kinds = Analogy({word: own.tag == tags.ADJECTIVE for word, own in readings.items()})
    adjectives = {word: own for word, own in readings.items() if own.tag == tags.ADJECTIVE}
    lemmas = {word: own.lemma for word, own in adjectives.items()}
    inflectors = {form: Inflector(_examples(adjectives, lemmas, form), frequency) for form in _FORMS}
    decline = draft.profile.decline or partial(_decline, inflectors)
    others = []
    for word in words:
        own = readings.get(word, _UNSEEN)
        looks_so = kinds.likeliest(word, False)
        is_adjective = own.tag == tags.ADJECTIVE if own.uses else looks_so
        may_be_one = 10 * own.tags[tags.ADJECTIVE] > own.uses or (looks_so and own.uses < _SURE)
        may_be_one |= own.tag == tags.NAME and draft.syntax & lx.CAPITALISES_NOUNS != 0  # "Vereinten"
        forms = decline(word, frequency) if may_be_one else {}
        draft.forms |= {(word, form): written for form, written in forms.items()}
        never_changes = draft.profile.decline and own.uses and draft.get(word).frequency >= 25
        if is_adjective and (forms or never_changes):
            _set_singular(draft, word, forms.get(lx.MASCULINE, word))
        elif own.tag != tags.ADJECTIVE:
            others.append(word)
    return others


def _decline(inflectors: Mapping[int, Inflector], word: str, _: Frequency) -> Forms:
    return {form: written for form, own in inflectors.items() if (written := own.inflect(word, 1 / 200))}


def _examples(readings: Readings, lemmas: Mapping[str, object], form: int) -> dict[str, str]:
    """Each word whose lemma the corpus has in a form, with the commonest spelling of that form."""
    by_use = sorted((own.forms[form], -len(word), word) for word, own in readings.items() if own.forms[form])
    spellings = {lemmas[word]: word for _, _, word in by_use}
    return {word: spellings[lemmas[word]] for word in readings if lemmas[word] in spellings}


def _add_nouns(draft: Draft, words: list[str], readings: Readings, frequency: Frequency) -> None:
    """The nominative singular of each noun and name, its gender, and whether it is a plural."""
    lemmas = {word: own.lemma[0] for word, own in readings.items()}
    inflector = Inflector({word: lemma for word, lemma in lemmas.items() if frequency(lemma)}, frequency)
    numbers = Analogy({word: own.is_plural for word, own in readings.items() if own.tag == tags.NOUN})
    plurals = {
        word
        for word in words
        if (readings[word].is_plural if word in readings else numbers.likeliest(word, False))
    }
    bases = {word: _find_base(word, word in plurals, readings, inflector, frequency) for word in words}
    bases |= _missed_plurals(bases, readings)
    bases = {word: bases.get(base) or base for word, base in bases.items()}  # "Ländern", "Länder", "Land"
    genders = _genders(readings, bases)
    analogy = Analogy(
        {base: gender for base, gender in genders.items() if draft.get(base).traits & lx.COMMON}
    )
    for word in words:
        head = _head(word, readings, frequency) if draft.syntax & lx.COMPOUNDS else word
        base = bases[head] and word.removesuffix(head) + bases[head]
        is_shown = word in readings and lemmas[word] == bases[word] and bases[word] in readings
        is_better = is_shown or frequency(bases[word]) > frequency(base)
        if is_better and bases[word] != word:  # "Soldaten" holds no "Daten", nor "Fahrzeugen" "Zeugen".
            head, base = word, bases[word]
        _set_singular(draft, word, base)
        gender = genders.get(bases[head]) or analogy.likeliest(base or word, 0 if genders else lx.MASCULINE)
        is_plural = head in plurals and (base != word or readings.get(head, _UNSEEN).tag == tags.NAME)
        is_case = base not in ("", word) and not is_plural
        draft.words[word].traits |= (
            gender << lx.GENDER_SHIFT | lx.PLURAL_FORM * is_plural | lx.PROPER * is_case
        )
    in_plural = {word: own for word, own in readings.items() if word in plurals and bases[word]}
    for word, nominative in _examples(in_plural, bases, lx.PLURAL_NOMINATIVE).items():
        draft.forms[word, lx.PLURAL_NOMINATIVE] = nominative


def _find_base(
    word: str, is_plural: bool, readings: Readings, inflector: Inflector, frequency: Frequency
) -> str:
    """The nominative singular. It is empty for a plural that has none, or none that can be told."""
    own = readings.get(word, _UNSEEN)
    lemma, is_name = own.lemma[0], own.tag == tags.NAME
    least_ratio = 1.0 if is_name else _RARE_SINGULAR if own.uses or is_plural else 1 / 4
    is_shown = readings.get(lemma, _UNSEEN).is_singular and frequency(lemma) >= least_ratio * frequency(word)
    base = lemma if lemma != word and is_shown else inflector.inflect(word, least_ratio)
    if not is_plural and own.uses >= 2 * _SURE and base not in readings:  # The corpus would have it too.
        base = word
    elif is_plural and not word.startswith(base) and 3 * frequency(base) < frequency(word):  # "Medien"
        base = ""
    is_also_singular = 8 * own.singulars > own.plurals or is_name  # "Lehrer"
    return "" if is_plural and base == word and not is_also_singular else base


def _missed_plurals(bases: Mapping[str, str], readings: Readings) -> dict[str, str]:
    """The base of each plural that has none yet, but is another noun with an ending: "Smartphones".

    Only an ending counts that mostly inflects, so "Arbeiter" is no plural of "Arbeit".
    """
    nouns = {word for word, own in readings.items() if own.tag == tags.NOUN}
    pairs: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for word, size in product(sorted(nouns), (2, 1)):
        own, stem = readings[word], word[:-size]
        may_be_plural = len(stem) >= _LONG_STEM and 3 * own.plurals > own.singulars
        if stem in nouns and (own.is_plural or may_be_plural):
            pairs[word[-size:]].append((word, stem))
    return {
        word: stem
        for alike in pairs.values()
        if 2 * sum(bases[word] not in ("", word) for word, _ in alike) > len(alike) >= _SURE
        for word, stem in alike
        if bases[word] in ("", word) and 4 * readings[stem].uses >= readings[word].uses
    }


def _genders(readings: Readings, bases: Mapping[str, str]) -> dict[str, int]:
    """By the base form. A singular shows its gender far better than a plural does."""
    votes: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for word, own in readings.items():
        for gender, count in own.genders.items() if bases[word] else ():
            votes[bases[word]][gender] += count * (1 if own.is_plural else 5)
    return {base: own.most_common(1)[0][0] for base, own in votes.items()}


def _head(word: str, readings: Readings, frequency: Frequency) -> str:
    """The better-known noun that ends a rare compound; the word itself if there is none."""
    own = readings.get(word, _UNSEEN)
    for at in range(3, len(word) - SHORTEST_HEAD + 1 if own.tag != tags.NAME else 0):
        head = readings.get(word[at:], _UNSEEN)
        is_better_known = head.tag == tags.NOUN and head.uses >= max(2 * own.uses, 2)
        if is_better_known and max(frequency(word[:at]), frequency(word[: at - 1])) >= 1e-7:
            return word[at:]
    return word


def _set_singular(draft: Draft, word: str, singular: str) -> None:
    """With no singular at all, a key leaves the word and its neighbours as they are."""
    if singular == word:
        draft.words[word].traits |= lx.INVARIANT | lx.KNOWN
    elif singular:
        draft.words[word].singular = singular
        draft.words[singular].traits |= lx.KNOWN


def _share_traits(draft: Draft) -> None:
    """A profile lists one form of a word, and means them all."""
    for word in [word for word in draft.words.values() if word.singular]:
        draft.words[word.singular].traits |= word.traits & (lx.VAGUE if draft.syntax & lx.DECLINES else 0)
    share_with_plurals(draft)
    for word in draft.words.values():
        word.traits |= draft.get(word.singular).traits & lx.VAGUE
