"""Italian. The lists here are closed classes, and are model-written."""

from kp_core.analysis import lexicon as lx
from kp_core.languages.profile import METRIC_UNITS, Profile

_OF_THE = "del dello della dei degli delle dell'"

PROFILE = Profile(
    "it",
    syntax=lx.ADJECTIVES_FOLLOW | lx.NOUNS_FOLLOW,
    links=f"di d' {_OF_THE}",
    weak_links="a da in",
    articles=f"il lo la i gli le l' {_OF_THE}",
    titles="presidente ministro ministra premier senatore senatrice deputato deputata sindaco sindaca "
    "governatore segretario segretaria re regina papa giudice",
    classes={
        lx.FUNCTION: """
            c' m' s' t' v' un' all' dall' nell' sull' coll' quest' quell' nessun' tutt' anch' com' dov' cos'
            senz' oggi ieri domani
        """,
        lx.HONORIFIC: "sig dott dr prof avv ing on don signor signora",
        lx.ABBREVIATION: "sig dott dr prof avv ing ecc pag art",
        lx.UNIT: f"{METRIC_UNITS} h metri chilometri litri tonnellate",
        lx.FILLER: """
            anno mese settimana giorno giornata ora minuto mattina pomeriggio sera notte volta momento decina
            centinaia migliaia milione miliardo cento euro dollaro persona gente cosa caso esempio numero
        """,
        lx.VAGUE: """
            primo prima secondo seconda terzo terza ultimo ultima prossimo prossima scorso scorsa precedente
            seguente successivo successiva attuale nuovo nuova altro altra stesso stessa proprio propria unico
            unica numeroso numerosa diverso diversa vario varia certo certa principale
        """,
    },
    before_noun={"buono": "buon", "bello": "bel"},
    before_vowel={"bello": "bell'", "bella": "bell'"},
)
