"""Citations, datelines, and what a PDF leaves of its pages."""

from kp_core.text.edits import BREAK
from kp_core.text.markup.patterns import CAPITAL, END, NAME, NOT_WHOLE_TEXT
from kp_core.text.markup.table import Row

_MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
_SURNAME = (
    rf"(?!(?:{_MONTHS})\b)(?:(?:van|von|de|der|den|da|di) ){{0,2}}(?:O['’])?"
    rf"{CAPITAL}(?![A-Z])[^\W\d]{{1,20}}+(?:['’-][^\W\d]{{1,20}}+)?"
)
_YEAR = r"(?:1[89]|20)\d\d[a-z]?"
_YEARS = rf"{_YEAR}(?:, ?{_YEAR}){{0,5}}(?:[,:] ?(?:pp?\. ?)?\d{{1,4}}(?:[-–]\d{{1,4}})?)?"
_AUTHORS = rf"{_SURNAME}(?:(?:,\s|,?\s(?:and|&)\s){_SURNAME}){{0,5}}+(?:,?\set\sal\.?)?"
_SOURCE = rf"(?:(?:see|also|e\.g\.|cf\.),?\s){{0,2}}{_AUTHORS},?\s{_YEARS}"
_CITATION_CUE = r"[(\[][A-Zcdesv?][^()\[\]\d]*[12][089]\d\d"
_PLACE = r"[A-ZÀ-Þ][A-ZÀ-Þ .'/-]{2,30}(?<=[A-ZÀ-Þ.])"
_REGION_AND_DATE = r"(?:, {1,2}[A-Z][\w.]{1,15}(?: [A-Z\d][\w.]{0,15}){0,2}|, \d{4}){0,3}"
_AGENCIES = "AAP|AFP|ANSA|AP|Associated Press|Bloomberg|Canadian Press|dpa|PA|PTI|Reuters|UPI|Xinhua"
_DASH = r" {0,2}(?:--?|[–—]) {0,2}"
PRESS = (
    Row(
        "citation",
        [_CITATION_CUE],
        rf"[(\[](?=[^()]{{1,200}}?(?:\set\sal\b|\s&\s|\d; |\d, pp?\.)|{_SURNAME} and {_SURNAME},)"
        rf"{_SOURCE}(?:[;,]\s{_SOURCE}){{0,20}}+[)\]]",
        put="[]",
    ),
    Row(
        "citation among others",  # By itself, "(London, 1851)" may be a place and a date.
        [_CITATION_CUE],
        rf"\({_SOURCE}\)",
        put="[]",
        needs=rf"\([^()\d]{{1,60}}?(?:\set\sal\b|\s&\s|, {_YEAR}\)(?s:.){{0,600}}?\({_SURNAME}, {_YEAR})",
    ),
    Row("authors in a sentence", [r"et al[ .,]"], rf"\b{_SURNAME}\set al\b\.?", put="[]", reach=40),
    Row(
        "dateline with an agency",
        [r"[a-zA-Z][a-zA-Z][)/] *[-?]-* *[A-Z\d\"'?]"],
        rf"\n {{0,9}}(?:{_PLACE}{_REGION_AND_DATE} {{1,2}})?"
        rf"(?:\([A-Z][\w .-]{{1,25}}\)|/[A-Z][\w -]{{1,25}}/){_DASH}(?=[A-Z\d\"“'‘])",
        put=BREAK,
        reach=100,
    ),
    Row(
        "credit to a news agency",
        [r"\([ABCDPRUXd][A-Za-z ]*\)[ \n][-?\n]", r"\0\n *[ABRUX][A-Za-z]* -"],
        rf"\A\0\n(?:{NAME}(?:,? {NAME}){{0,2}} \(| ?)(?:{_AGENCIES})\)?{_DASH}|\((?:{_AGENCIES})\)(?=\n\Z)",
        put=BREAK,
        reach=60,
    ),
    Row(
        "dateline",
        [r"\0\n *[A-Z][A-Z.][A-Z. ]"],
        rf"\A\0\n {{0,9}}(?![A-Z]{{2,4}}{_DASH}){_PLACE}{_REGION_AND_DATE}"
        r"(?: {1,2}--?|--| ?[–—]) {0,2}(?=[A-Z\"“'‘].{0,80}? [a-z]+ [a-z]+ )",
        put=BREAK,
    ),
    Row(
        "page number",  # It becomes a form feed, which tells where running headers are.
        [r"[Pp]age \d", r"- \d\d* -"],
        rf"{NOT_WHOLE_TEXT}(?:\bPage \d{{1,4}}(?: ?(?:of|/) ?\d{{1,4}})?|\bpage \d{{1,4}} of \d{{1,4}}"
        rf"|(?<![^\n ])- \d{{1,4}} -){END}",
        put="\f",
    ),
    Row(
        "word broken by a hyphen and a blank line",  # The scanner reads on over a hyphen and one line feed.
        [r"[a-zß-ÿ]-[ \r\n][ \r\n][ \r\n]*[a-zß-ÿ]"],
        r"(?<=[^\W\d])(.-)(?!\r?\n *\w) ?\r?\n\s{0,6}+(?!(?:and|or|to|und|oder)\b)(?=[^\W\d]{2})",
        put=lambda match: f"{match[1]}\n",
    ),
)
