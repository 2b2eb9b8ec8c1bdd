"""What WordNet and spaCy's lexeme tables add to the English lexicon. Only the recipe uses this."""

import gzip
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path
from typing import Any

import wordfreq

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.compiled import Array
from kp_core.languages.english import wordnet as wn
from kp_core.languages.english.inflection import add_singulars, add_spellings, regular_forms
from kp_core.training.draft import Draft
from kp_core.training.entries import add_name_joint, join
from kp_core.training.vocabulary import share_with_plurals

Encoder = Callable[[list[str]], Mapping[str, Array]]

_PRIOR_USES, _GUESS_USES = 10, 3
"""The dictionary's word, and a guess without it, count as much as so many uses in the corpus."""


def add_dictionary(draft: Draft, wordnet: wn.WordNet, encoded: Mapping[str, Array], encode: Encoder) -> None:
    """Add words, their likely tags and capitals, singulars, spellings, kinds of meaning, and fixed phrases.

    The draft must have the corpus's usage and the frequencies. `encoded` has the common words' vectors.
    """
    for word, _ in wordnet.senses:
        if word.isalpha():
            draft.words[word].traits |= lx.KNOWN
    shares = web_shares()
    _add_capitals(draft, wordnet, shares)
    add_singulars(draft, wordnet, shares, encoded)
    _add_tags(draft, wordnet)
    _add_meanings(draft, wordnet)
    _add_possessive_names(draft, wordnet)
    share_with_plurals(draft)
    add_spellings(draft, wordnet)
    _add_phrases(draft, wordnet)
    _add_solid_pairs(draft, encoded, encode)


def web_shares() -> dict[str, float]:
    """Each word as web forums write it, with its share of all their words."""
    return {form: math.exp(log) for form, log in _lexeme_table("prob").items()}


def _lexeme_table(name: str) -> Any:
    path = distribution("spacy-lookups-data").locate_file(f"spacy_lookups_data/data/en_lexeme_{name}.json.gz")
    return json.loads(gzip.decompress(Path(str(path)).read_bytes()))


def _add_capitals(draft: Draft, wordnet: wn.WordNet, shares: Mapping[str, float]) -> None:
    """The table is of web forums, where a tenth of common words have a capital, and half of names."""
    totals: defaultdict[str, float] = defaultdict(float)
    for form, share in shares.items():
        totals[form.lower()] += share
    for text, word in draft.words.items():
        if totals.get(text):
            share = min(max((0.85 - shares.get(text, 0) / totals[text]) / 0.45, 0), 1)
        elif senses := wordnet.senses.get((text, tags.NOUN)):
            share = text not in senses[0].words
        else:  # A word that neither has is most often a name.
            share = (
                not any((text, tag) in wordnet.senses for tag in (tags.VERB, tags.ADJECTIVE, tags.OTHER))
                and not word.inside
            )
        weight = 3 if share or word.inside or totals.get(text) else 1
        word.inside, word.capitalised = word.inside + weight, word.capitalised + weight * share


def _add_tags(draft: Draft, wordnet: wn.WordNet) -> None:
    """Add the tags that a word's base forms suggest, or else those of the words in its Brown cluster."""
    priors: defaultdict[str, Any] = defaultdict(Counter)  # These counters hold fractions.
    for (base, tag), senses in wordnet.senses.items():
        if base.isalpha():
            uses = wordnet.uses[base, tag] + 0.5 * len(senses)
            is_name = tag == tags.NOUN and not any(base in sense.words or sense.hypernyms for sense in senses)
            for form, form_tag, share in regular_forms(base, tags.NAME if is_name else tag):
                priors[form][form_tag] += uses * share
                if tag == tags.VERB and wordnet.uses[base, tag] >= 3 and form in draft.words:
                    draft.words[form].is_verb = True
    for form, bases in wordnet.irregular(tags.VERB).items():
        priors[form][tags.VERB] += 0.3 * (wordnet.uses[bases[0], tags.VERB] + 1)
    for text, word in draft.words.items():
        if word.singular:
            priors[text][tags.NOUN] += 0.3 * (wordnet.uses[word.singular, tags.NOUN] + 1)
            priors[word.singular][tags.NOUN] += 0.1  # Whatever has a plural can be a noun.
    clusters, by_cluster = _lexeme_table("cluster"), defaultdict[int, Counter[int]](Counter)
    for text, word in draft.words.items():
        if word.uses >= 3 and clusters.get(text) and word.capitals < 50:
            by_cluster[clusters[text]].update({tag: count / word.uses for tag, count in word.tags.items()})
    for text, word in draft.words.items():
        prior, weight = priors.get(text), _PRIOR_USES
        if not prior:
            prior = Counter([tags.NAME]) if word.capitals >= 70 else by_cluster.get(clusters.get(text, 0))
            weight = _GUESS_USES
        if prior and word.traits & lx.KNOWN:
            word.tags.update({tag: weight * count / prior.total() for tag, count in prior.items()})


def _add_meanings(draft: Draft, wordnet: wn.WordNet) -> None:
    def first(*nouns: str) -> list[wn.Synset]:
        return [wordnet.senses[noun, tags.NOUN][0] for noun in nouns]

    def is_among(sense: wn.Synset, kinds: list[wn.Synset]) -> bool:
        return any(wordnet.is_kind_of(sense, kind) for kind in kinds)

    units = first("unit of measurement", "time unit", "year", "week", "month")
    posts = first(
        "leader", "official", "serviceman", "professional", "adjudicator", "advocate", "trainer", "lawman"
    )
    born_to = first("sovereign", "aristocrat", "pope", "relative", "deity", "adult male", "friend")
    for text, word in draft.words.items():
        senses, common = wordnet.senses.get((text, tags.NOUN), ()), wordnet.common_senses(text)
        if not senses or word.traits & lx.FUNCTION:
            continue
        is_surname = word.capitals >= 75 and any(
            sense.file == wn.PERSON and not sense.hypernyms for sense in senses
        )
        is_noun = word.tags[tags.NOUN] > word.tags[tags.ADJECTIVE] + word.tags[tags.VERB] / 4
        if common and not is_surname:
            word.foreignness = min(word.foreignness, word.foreignness // 2)
            is_person = common[0].file == wn.PERSON and is_noun
            is_post = any(is_among(sense, posts) for sense in common[:2]) and not is_among(common[0], born_to)
            word.traits |= (
                lx.COMMON | lx.PERSON * is_person | lx.ROLE * (is_person and is_post and word.capitals < 85)
            )
            word.traits |= lx.PRODUCT * any(sense.file in (wn.ARTIFACT, wn.FOOD) for sense in common[:2])
            word.traits |= lx.UNIT * (
                is_noun and len(text) > 3 and word.capitals < 50 and is_among(common[0], units)
            )
        if word.capitals >= 60 and senses[0].file in (wn.LOCATION, wn.OBJECT) and not senses[0].hypernyms:
            word.traits |= lx.PLACE
        if (
            word.capitals >= 75
            and not word.singular
            and senses[0].hypernyms
            and senses[0].file in (wn.PERSON, wn.TIME, wn.COMMUNICATION)
            and common[:1] != senses[:1]
        ):
            word.traits |= lx.PROPER


def _add_possessive_names(draft: Draft, wordnet: wn.WordNet) -> None:
    """Names that are written with 's about as often as without: "McDonald's", "Alzheimer's"."""
    shares = wordfreq.get_frequency_dict("en")
    for text, share in shares.items():
        owner = draft.get(text[:-2])
        if (
            text.endswith("'s")
            and owner.capitals >= 50
            and owner.frequency >= 25
            and share >= (0.4 if (text[:-2], tags.NOUN) in wordnet.senses else 0.25) * shares[text[:-2]]
        ):
            word = draft.words[text]
            word.traits, word.tags[tags.NAME], word.frequency = lx.KNOWN | lx.INVARIANT, 1, owner.frequency
            word.inside = word.capitalised = 1


def _add_phrases(draft: Draft, wordnet: wn.WordNet) -> None:
    """Compounds, names, loan phrases, and pairs that are also written as one word."""
    for synset in wordnet.synsets.values():
        for lemma in synset.words:
            words = re.split("[ -]", lemma)
            if owned := re.search(r"([A-Z]\w+)'s ([A-Z]\w+)", lemma):
                add_name_joint(draft, *owned.groups())
            if len(words) < 2 or not "".join(words).isalpha():
                continue
            first, last = words[0].lower(), words[-1].lower()
            is_pair, is_noun = len(words) == 2 and lemma.islower(), synset.tag == tags.NOUN
            if (
                is_pair
                and is_noun
                and first + last in synset.words
                and draft.get(first + last).frequency >= 30
            ):
                join(draft, first, last, lx.SOLID_RULE)
            if not is_noun:
                if is_pair and " " in lemma and _is_loan(first, last, draft, wordnet):
                    draft.rules[f"{first} {last}"] |= lx.LOAN
                    draft.words[last].traits |= lx.ENDS_LOAN | lx.KNOWN
            elif " " in lemma:
                _add_noun(draft, lemma.split(), synset, wordnet)


def _add_solid_pairs(draft: Draft, encoded: Mapping[str, Array], encode: Encoder) -> None:
    """A noun that means the same with a space in it: "data set" is "dataset", but "car pet" is no carpet."""

    def share(text: str, tag: int, least_frequency: int) -> float:
        word = draft.get(text)
        is_plain = not word.traits & lx.FUNCTION and not word.singular and word.capitals < 60
        return (
            word.tags[tag] / (word.tags.total() or 1) if is_plain and word.frequency >= least_frequency else 0
        )

    least_cosines = {
        (text[:at], text[at:]): 0.62 if share(text[:at], tags.NOUN, 35) > 0.3 else 0.8
        for text in sorted(encoded)
        if share(text, tags.NOUN, 26) > 0.3
        for at in range(3, len(text) - 2)
        if share(text[at:], tags.NOUN, 35) > 0.1
        and share(text[:at], tags.NOUN, 35) + share(text[:at], tags.ADJECTIVE, 35) > 0.3
    }
    spaced = encode([*map(" ".join, least_cosines)])
    for (left, right), least in least_cosines.items():
        if spaced[f"{left} {right}"] @ encoded[left + right] >= least and _is_usually_solid(
            left, right, draft
        ):
            join(draft, left, right, lx.SOLID_RULE)


def _is_usually_solid(left: str, right: str, draft: Draft) -> bool:
    """Where the dictionary has the pair with a space, the solid form must be common."""
    return not draft.rules.get(f"{left} {right}", 0) & lx.COMPOUND or draft.get(left + right).frequency >= 36


def _is_loan(first: str, last: str, draft: Draft, wordnet: wn.WordNet) -> bool:
    is_english = any(
        (last, tag) in wordnet.senses for tag in (tags.NOUN, tags.VERB, tags.ADJECTIVE, tags.OTHER)
    )
    is_inflected = draft.get(last).singular or last.endswith(("ed", "ing", "er", "est", "s"))
    return (
        len(first) <= 4
        and draft.get(last).frequency < 42
        and not is_english
        and not is_inflected
        and not draft.get(last).traits & lx.FUNCTION
    )


def _add_noun(draft: Draft, words: list[str], synset: wn.Synset, wordnet: wn.WordNet) -> None:
    key, lemma = draft.key(*" ".join(words).replace("-", " ").split()), " ".join(words).lower()
    if not all(draft.get(part).frequency >= 20 for part in key.split()):
        return
    is_name = words[-1][0].isupper()
    is_countable = not is_name or (synset.hypernyms and synset.file == wn.PERSON)
    draft.rules[key] |= (
        lx.COMPOUND if is_countable and not draft.get(words[-1].lower()).singular else lx.NAME * is_name
    )
    singular = " ".join([*lemma.split()[:-1], draft.singular(words[-1])])
    if singular != lemma and (is_name or (singular, tags.NOUN) not in wordnet.senses):
        draft.rules[lemma] |= lx.PLURAL
    capitals = [at for at, word in enumerate(words) if word[0].isupper()]
    for left, right in pairwise(capitals):
        if right - left > 1 and all(draft.get(small).traits & lx.JOINER for small in words[left + 1 : right]):
            add_name_joint(draft, *words[left : right + 1])
