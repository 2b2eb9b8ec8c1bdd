"""What the forms of one English word have in common. The list is a closed class, and is model-written."""

import re

# Forms that are mostly another word are left out: "ground", "left", "rose", "wound".
_IRREGULAR = """
arise arose arisen, awake awoke awoken, beat beaten, become became, begin began begun, bend bent,
bite bitten, bleed bled, blow blew blown, break broke broken, breed bred, bring brought, build built,
burn burnt, buy bought, catch caught, choose chose chosen, cling clung, come came, creep crept, deal dealt,
dig dug, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten,
fall fell fallen, feed fed, fight fought, flee fled, fling flung, fly flew flown, forbid forbade forbidden,
forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given,
go went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept, kneel knelt,
know knew known, lay laid, lead led, leap leapt, learn learnt, lend lent, light lit, lose lost, make made,
mean meant, meet met, mislead misled, mistake mistook mistaken, overtake overtook overtaken,
overthrow overthrew overthrown, pay paid, prove proven, rebuild rebuilt, repay repaid, ride rode ridden,
ring rang rung, rise risen, run ran, say said, see seen, seek sought, sell sold, send sent, sew sewn,
shake shook shaken, shine shone, shoot shot, show shown, shrink shrank shrunk, sing sang sung, sink sank sunk,
sit sat, slay slew slain, sleep slept, slide slid, smell smelt, speak spoke spoken, speed sped, spend spent,
spill spilt, spin spun, spit spat, spoil spoilt, spring sprang sprung, stand stood, steal stole stolen,
stick stuck, sting stung, stink stank stunk, strike struck stricken, swear swore sworn, sweep swept,
swell swollen, swim swam swum, swing swung, take took taken, teach taught, tear tore torn, tell told,
think thought, throw threw thrown, undergo underwent undergone, understand understood, uphold upheld,
wake woke woken, wear wore worn, weave wove woven, weep wept, win won, withdraw withdrew withdrawn,
withhold withheld, write wrote written
"""
BASES = {form: base for base, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms}
"""The base form of each irregular past tense and participle."""

_ENDINGS = re.compile(r"(ing|ed|e|s|'){1,6}$")
_DOUBLED = re.compile(r"(.)\1$")


def without_endings(word: str) -> str:
    """A word less -s, -ed and -ing, and less what they respell: "die", "died" and "dying" give "di".

    It cuts too much to be used alone, as "caring" to "car". But unlike a stemmer it keeps -ity and -ment.
    """
    return _DOUBLED.sub(r"\1", _ENDINGS.sub("", word)).replace("y", "i")
