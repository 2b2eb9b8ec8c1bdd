"""Dutch. The lists here are closed classes, and are model-written."""

import re

from kp_core.analysis import lexicon as lx
from kp_core.languages.profile import METRIC_UNITS, Forms, Frequency, Profile

_WITHOUT_E = {"e$": "", r"(.)\1e$": r"\1", r"([aeou])([^aeiou])e$": r"\1\1\2", "ële$": "eel"}
_WITH_E = {"$": "e", "(.)$": r"\1\1e", r"([aeou])\1(.)$": r"\1\2e", "ieel$": "iële"}
"""How the spelling changes with the ending: "nieuwe", "witte", "grote", "financiële"."""


def _decline(word: str, frequency: Frequency) -> Forms:
    """An adjective ends in -e, except before a neuter noun in the singular: "grote stad", "groot huis"."""
    if word.endswith(("en", "ste")):  # "houten", "grootste"
        return {}
    is_long = word.endswith("e")
    spellings = {re.sub(old, new, word) for old, new in (_WITHOUT_E if is_long else _WITH_E).items()}
    voiced = ("v$", "f"), ("z$", "s"), ("fe$", "ve"), ("se$", "ze")  # "actief", "actieve"
    spellings |= {re.sub(old, new, each) for old, new in voiced for each in spellings}
    other = max(sorted(spellings - {word}), key=frequency)
    if frequency(other) < frequency(word) / 100:
        return {}
    short, long = (other, word) if is_long else (word, other)
    return {lx.MASCULINE: long, lx.FEMININE: long, lx.NEUTER: short, lx.PLURAL_NOMINATIVE: long}


PROFILE = Profile(
    "nl",
    syntax=lx.COMPOUNDS | lx.DECLINES,
    links="van",
    articles="de het den der",
    titles="president premier minister staatssecretaris burgemeester wethouder koning koningin paus trainer",
    small_words="een en in met op voor",
    classes={
        lx.FUNCTION: "vandaag gisteren",
        lx.HONORIFIC: "dhr mevr mr dr drs ir prof meneer mevrouw",
        lx.ABBREVIATION: "dhr mevr mr dr drs ir prof bijv ca enz nr st",
        lx.UNIT: f"{METRIC_UNITS} uur meter kilometer liter ton",
        lx.FILLER: """
            jaar maand week weekend dag uur minuut ochtend middag avond nacht keer tijd moment begin eind
            miljoen miljard procent euro dollar mens persoon ding geval voorbeeld aantal
        """,
        lx.VAGUE: """
            eerste tweede derde laatste volgende vorige afgelopen komende huidige voormalige nieuwe andere
            dezelfde eigen enige verschillende diverse bepaalde zogenaamde
        """,
    },
    decline=_decline,
)
