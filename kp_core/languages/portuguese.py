"""Portuguese. The lists here are closed classes, and are model-written."""

from kp_core.analysis import lexicon as lx
from kp_core.languages.profile import METRIC_UNITS, Profile

PROFILE = Profile(
    "pt",
    syntax=lx.ADJECTIVES_FOLLOW | lx.NOUNS_FOLLOW,
    links="de do da dos das",
    weak_links="em",
    articles="o a os as do da dos das",
    titles="presidente ministro ministra senador senadora deputado deputada prefeito prefeita governador "
    "governadora secretário secretária rei rainha papa juiz juíza",
    classes={
        lx.FUNCTION: "hoje ontem amanhã",
        lx.HONORIFIC: "sr sra srta dr dra eng prof dom dona senhor senhora",
        lx.ABBREVIATION: "sr sra srta dr dra eng prof av pág",
        lx.UNIT: f"{METRIC_UNITS} h r metros quilómetros quilômetros litros toneladas",
        lx.FILLER: """
            ano mês semana dia hora minuto manhã tarde noite madrugada vez momento dezena centena milhares
            milhão bilhão cento euro dólar pessoa gente coisa caso exemplo número
        """,
        lx.VAGUE: """
            primeiro primeira segundo segunda terceiro terceira último última próximo próxima passado passada
            anterior seguinte atual actual novo nova outro outra mesmo mesma próprio própria único única
            diverso diversa diferente certo certa principal
        """,
    },
)
