"""Spanish. The lists here are closed classes, and are model-written."""

from kp_core.analysis import lexicon as lx
from kp_core.languages.profile import METRIC_UNITS, Profile

PROFILE = Profile(
    "es",
    syntax=lx.ADJECTIVES_FOLLOW | lx.NOUNS_FOLLOW,
    links="de del",
    weak_links="a en",
    articles="el la los las del",
    titles="presidente presidenta ministro ministra senador senadora diputado diputada alcalde alcaldesa "
    "gobernador gobernadora secretario secretaria rey reina papa juez jueza",
    classes={
        lx.FUNCTION: "hoy ayer anoche",
        lx.HONORIFIC: "sr sra srta dr dra lic ing prof don doña señor señora",
        lx.ABBREVIATION: "sr sra srta dr dra lic ing prof ud uds av avda pág núm ee uu",
        lx.UNIT: f"{METRIC_UNITS} h metros kilómetros litros toneladas",
        lx.FILLER: """
            año mes semana día hora minuto mañana tarde noche vez momento decena cientos miles millón euro
            dólar peso persona gente cosa caso ejemplo número
        """,
        lx.VAGUE: """
            primer primero primera segundo segunda tercer tercero tercera último última próximo próxima pasado
            pasada anterior siguiente actual nuevo nueva otro otra mismo misma propio propia único única
            numeroso numerosa diverso diversa diferente distinto distinta cierto cierta principal
        """,
    },
    before_noun={"primero": "primer", "tercero": "tercer", "bueno": "buen", "malo": "mal", "grande": "gran"},
)
