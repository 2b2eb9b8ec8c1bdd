"""German. The lists here are closed classes, and are model-written."""

import re

from kp_core.analysis import lexicon as lx
from kp_core.languages.profile import METRIC_UNITS, Forms, Frequency, Profile

_INFLECTED = re.compile(r"(.{3,})e[mnrs]?")
_SHARES = {"e": 0.02, "en": 0.02, "er": 0.001}
"""A true adjective has these endings too, at least so often beside any one of its forms."""


def _decline(word: str, frequency: Frequency) -> Forms:
    """The strong endings, which an adjective has without an article. "Wiener" has none, as "wiene" shows."""
    found = _INFLECTED.fullmatch(word)
    if not found or any(
        frequency(found[1] + end) < share * frequency(word) for end, share in _SHARES.items()
    ):
        return {}
    endings = {lx.MASCULINE: "er", lx.FEMININE: "e", lx.NEUTER: "es", lx.PLURAL_NOMINATIVE: "e"}
    return {form: found[1] + ending for form, ending in endings.items()}


PROFILE = Profile(
    "de",
    syntax=lx.COMPOUNDS | lx.DECLINES | lx.CAPITALISES_NOUNS,
    links="von van",
    articles="der die das den dem",
    titles="präsident präsidentin kanzler kanzlerin minister ministerin könig königin papst trainer",
    small_words="des ein eine für im in mit und zu zum zur",
    classes={
        lx.FUNCTION: "heute gestern",
        lx.PARTICLE: "bin al",
        lx.HONORIFIC: "dr prof mag dipl ing herr herrn",
        lx.ABBREVIATION: "dr prof mag dipl ing bzw ca usw vgl nr st mio mrd",
        lx.UNIT: f"{METRIC_UNITS} uhr meter kilometer liter tonnen",
        lx.DATE: "jänner feber sonnabend",
        lx.FILLER: """
            jahr monat woche wochenende tag stunde minute vormittag nachmittag abend nacht mal zeit anfang
            ende dutzend million milliarde mio mrd prozent euro dollar mensch person leute ding fall beispiel
            zahl
        """,
        lx.VAGUE: """
            erste zweite dritte letzte nächste vergangene kommende folgende bisherige aktuelle frühere
            ehemalige neue andere weitere gleiche eigene einzige zahlreiche verschiedene bestimmte sogenannte
        """,
    },
    decline=_decline,
)
