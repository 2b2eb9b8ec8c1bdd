"""English. The lists here are closed classes, and are model-written."""

from kp_core.analysis import lexicon as lx
from kp_core.languages.english.styles import restyle
from kp_core.languages.profile import Profile

_DETERMINERS = """
a an the this that these those each every either neither some any no all both another other others such
many much more most few fewer less least several enough own same various certain
"""
_PRONOUNS = """
i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers
herself it its itself they them their theirs themselves one ones oneself who whom whose which what whoever
whatever whichever someone somebody something anyone anybody anything everyone everybody everything nobody
nothing none somewhere anywhere everywhere nowhere elsewhere else y'all ur
"""
_CONJUNCTIONS = (
    "and but or if when while because although though that which who where until unless so whether"
)
_CONNECTIVES = """
nor yet then than whilst whereas till since as whenever wherever why how however therefore thus hence moreover
furthermore nevertheless otherwise whereby wherein thereby herein thereof hereby etc eg ie et al cf viz
"""
_PREPOSITIONS = """
of in on at by for with without within from to into onto upon about above below across after against along
amid among amongst around before behind beneath beside besides between beyond despite during except off out
over per through throughout toward towards under underneath unlike up via versus vs v
"""
_AUXILIARIES = """
be am is are was were been have has had having do does did done doing can cannot could may might must shall
should will would ought gonna wanna gotta
im ive youre youve youll theyre theyve weve hes shes dont doesnt didnt cant couldnt wont wouldnt shouldnt
isnt arent wasnt werent hasnt havent hadnt aint thats theres whats lets
"""
_ADVERBS = """
not never always often sometimes also too very just only even ever again already almost quite rather really
today tomorrow yesterday tonight here there now soon once twice together instead perhaps maybe pm
"""
_INTERJECTIONS = "yes ok okay oh hey hi hello thanks thank please lol omg btw imo fyi pls plz thx"
_QUANTIFIERS = (
    "dozen dozens hundred hundreds thousand thousands million millions billion billions trillion percent"
)
_HONORIFICS = "mr mrs ms mx dr prof sir dame madam sen rep gov lt sgt capt col maj adm rev"
_SHORT_MONTHS = "jan feb aug sept oct nov dec"
_SUFFIXES = "inc corp ltd co bros jr sr"

PROFILE = Profile(
    "en",
    classes={
        lx.FUNCTION: " ".join(
            [
                _DETERMINERS,
                _PRONOUNS,
                _CONJUNCTIONS,
                _CONNECTIVES,
                _PREPOSITIONS,
                _AUXILIARIES,
                _ADVERBS,
                _INTERJECTIONS,
                _QUANTIFIERS,
            ]
        ),
        lx.CONJUNCTION: _CONJUNCTIONS,
        lx.ALSO_NAME: "us it who may will a i v al",
        lx.JOINER: "of for and the on upon in without v",
        lx.LINK: "of",
        lx.PARTICLE: "al bin ibn van von der de du da del della di la le",
        lx.HONORIFIC: _HONORIFICS,
        lx.ABBREVIATION: f"""
            mr mrs ms dr prof sen rep gov gen lt sgt capt col maj adm rev st mt ft dept univ {_SUFFIXES}
            v vs etc eg ie al cf fig figs eq vol pp approx {_SHORT_MONTHS}
        """,
        lx.DATE: f"""
            january february march april june july august september october november december {_SHORT_MONTHS}
            monday tuesday wednesday thursday friday saturday sunday
        """,
        lx.FILLER: f"{_SUFFIXES} ii iii iv bc bce ce fig figs eq vol pp",
        lx.SPEECH: "said says told added adds according",
        # Symbols, and counting words that the dictionary does not have as units.
        lx.UNIT: """
            mm cm m km ft yd mi sq cu ha ml cl dl l fl gal qt pt tsp tbsp cup cups mcg μg ng mg g kg oz lb lbs
            iu mol mmol ppm ms ns sec min mins hr hrs mph kph kmh rpm hz khz mhz ghz w kw mw gw wh kwh mwh
            gwh twh kv mv ma mah hp cc nm psi kpa db btu cal kcal kj kb mb gb tb kbps mbps gbps mp px dpi fps
            count ct pack pk piece pieces pair pairs pc pcs size foot feet
        """,
    },
    small_words="a an and at by for from in of on the to with",
    contractions="t ll ve re d m",
    has_possessive=True,
    plurals={"ies": "y", "s": "", "es": ""},
    solid_prefixes=("non", "anti", "multi", "pre", "intra"),
    hyphenated_prefixes=("self", "quasi", "pseudo"),
    restyle=restyle,
)
