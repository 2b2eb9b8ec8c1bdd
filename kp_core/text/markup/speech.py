"""Subtitles, transcripts and posts."""

import re

from kp_core.text.edits import BREAK
from kp_core.text.markup.patterns import LABEL_CUE, LINE, LONG_LABEL_CUE, NAME, WORD_TAG_CUE
from kp_core.text.markup.table import Row

_TIME = r"(?:\d{1,2}:){1,2}\d\d(?:[.,]\d{1,3})?"
_SPEAKER = rf"{NAME}(?: {NAME}){{0,2}}+(?: [(\[][^()\[\]\n]{{1,30}}+[)\]])?"
_TURN = rf"{LINE}(?:- ?|[(\[]?{_TIME}[)\]]? )?"
_SPEECH = rf": .*+(?:(?!{_TURN}{_SPEAKER}: )\n.*+){{0,20}}+"
_SOUNDS = "applause|laughter|laughs|laughing|inaudible|crosstalk|unintelligible"
_ENGLISH = "the|and|you|we|is|it|with|that|uh"
_HESITATION_CUES = (r"\W[UuM][HhMm][hm]*[\s,.-]", r"\W[EeHhm][rm][mh]*[\s,.-]")
_TIME_CUE = r"\n[\s(\[\d]*:\d\d"
TRANSCRIPTS = (
    Row(
        "subtitle header",
        [r"\0\nWEBVTT"],
        r"\A\0\nWEBVTT.*+(?:\n[\w-]{1,40}[:=].*+|\s{0,9}\n(?:NOTE|STYLE|REGION)\b.*+(?:\n\S.*+)*+)*+",
    ),
    Row(
        "subtitle cue",  # A sentence runs on into the next cue.
        [r"\d --> \d", r"\d,\d:\d\d:"],
        rf"(?:\r?\n){{1,9}}+(?:(?:\d{{1,6}}+|(?<=\n\n)\S{{1,50}}+|(?<=\n\r\n)\S{{1,50}}+)\r?\n)?"
        rf"{_TIME}(?: --> |,){_TIME}(?: {{1,3}}\w{{1,9}}:\S{{1,30}})*+ ?\r?\n"
        rf"(?:[>-]{{0,2}} ?(?:{_SPEAKER}:|[(\[][^()\[\]\n]{{1,40}}[)\]]))?",
        put=lambda match: " " if match[0].endswith("\n") else BREAK,
        reach=150,
    ),
    Row("subtitle timing or voice", [r"<[v\d][ .\d]"], rf"<(?:{_TIME}|v[ .][^<>\n]{{1,60}}+)>"),
    Row(
        "sound",
        [WORD_TAG_CUE, r"\([AaLlIiCcUu][PpAaNnRr][PpUuAaOoIi][LlGgUuSsNn][AaHhDdSsTt]"],
        rf"(?i)\[(?:\w{{1,12}} )?(?:{_SOUNDS}|music|silence|noise)(?: [\w:]{{1,12}})?\](?!\()"
        rf"|\((?:{_SOUNDS})\.?\)",
        put=BREAK,
    ),
    Row(
        "speaker",
        [LABEL_CUE, LONG_LABEL_CUE, _TIME_CUE],
        rf"{_TURN}{_SPEAKER}:(?= )",
        put=BREAK,
        needs=rf"{_TURN}({_SPEAKER}){_SPEECH}(?:{_TURN}(?!\1:){_SPEAKER}{_SPEECH}){{1,3}}+{_TURN}\1: ",
    ),
    Row("speaker in subtitles", [LABEL_CUE], rf"{_TURN}{_SPEAKER}:", put=BREAK, needs=r" --> \d"),
    Row(
        "numbered speaker",
        [r"\nS[Pp][Ee][Aa][Kk]", _TIME_CUE],
        rf"{_TURN}(?i:speaker[ _]?\d{{1,2}}):",
        put=BREAK,
    ),
    Row(
        "hesitation",
        _HESITATION_CUES,
        r"(?<!\d)([\s,.\"“(])(?![A-Z]\w++ (?:[A-Z]\w|al-))"
        r"(?:[Uu](?:h++m*+|mm++)|[Ee]rm|[HhMm]mm++|[Mm]m-?hm++|[Uu]h-huh),?(?=[\s.])",
        put=lambda match: match[1],
    ),
    Row(
        "hesitation that is a word in German and Portuguese",
        _HESITATION_CUES,
        rf"(?:(?<=\b(?:and|the|but|you))|(?<=,)(?= (?:um|er),)|(?=\W.{{2,60}}? (?:{_ENGLISH})\b))"
        r"(?<!\d)([\s,.\"“(])(?:um|er|Um(?! [A-Z]\w)),?(?=[\s.])",
        put=lambda match: match[1],
    ),
)

_WORD_START = re.compile(r"(?<=[a-z]{2})(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})|_")
POSTS = (
    Row("repost", [r"RT @"], r"\bRT @\w{1,30}:?", put=BREAK),
    Row(
        "chat abbreviation",
        [
            r"[Ll][Oo][Ll]\W",
            r"[Oo]mg",
            r"[Ll][Mm][AaFf][OoAa]",
            r"[SsTt][mb]h\W",
            r"[BbIi][td][wk]\W",
            r"[Ii]mh*o\W",
            r"[Hh]aha",
        ],
        r"(?<![\w'’-])(?:LOL|LMF?AO|(?=.[a-z])(?i:lol|omg|lmf?ao|smh|tbh|btw|idk|(?:ha){2,9})|imh?o)"
        r"(?![\w'’-]|\.\w)",
        put=",",
    ),
    Row(
        "hashtag",
        [r"#[A-Za-z]"],
        r"(?<![\w/&])#(?![\da-fA-F]{6}\b)(?=\w{0,60}?(?:[a-z][A-Z\d]|[A-Z]{2}[a-z]|_))\w{2,60}+",
        put=lambda match: _WORD_START.sub(" ", match[0]),
    ),
)
