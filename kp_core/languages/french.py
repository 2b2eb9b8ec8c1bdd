"""French. The lists here are closed classes, and are model-written."""

from kp_core.analysis import lexicon as lx
from kp_core.languages.profile import METRIC_UNITS, Profile

PROFILE = Profile(
    "fr",
    syntax=lx.ADJECTIVES_FOLLOW | lx.NOUNS_FOLLOW,
    links="de d' du des",
    weak_links="à en",
    articles="le la les l' du des",
    titles="président présidente ministre sénateur sénatrice député députée maire "
    "général roi reine pape juge",
    classes={
        lx.FUNCTION: "c' j' m' n' s' t' qu' jusqu' lorsqu' puisqu' quoiqu' aujourd'hui hier demain",
        lx.HONORIFIC: "m mm mme mmes mlle me dr pr mgr monsieur madame",
        lx.ABBREVIATION: "mm cf av env janv févr avr juil oct nov déc",
        lx.UNIT: f"{METRIC_UNITS} h ko mo go mètres kilomètres litres tonnes",
        lx.FILLER: """
            an année mois semaine jour journée heure minute matin soir soirée nuit après-midi fois moment
            dizaine centaine millier million milliard euro dollar personne gens chose cas exemple nombre
        """,
        lx.VAGUE: """
            premier première deuxième second seconde troisième dernier dernière prochain prochaine précédent
            précédente suivant suivante actuel actuelle ancien ancienne nouveau nouvel nouvelle autre même
            seul seule nombreux nombreuse divers diverse différent différente certain certaine principal
            principale
        """,
    },
    before_vowel={"nouveau": "nouvel", "beau": "bel", "vieux": "vieil"},
)
