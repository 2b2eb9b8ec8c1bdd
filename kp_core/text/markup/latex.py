"""LaTeX, as it is left in abstracts and in the sources of papers."""

import re
import unicodedata

from kp_core.text.edits import BREAK
from kp_core.text.markup.patterns import IN_BRACES
from kp_core.text.markup.table import Row

_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvck",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_LETTERS = dict(zip(("ss", "o", "O", "l", "L", "ae", "AE", "oe", "aa", "AA"), "ßøØłŁæÆœåÅ", strict=True))
_COMMAND_CUE = r"\\[a-zA-Z]*[*\[{]"
_ARGUMENTS = rf"\*?(?:\[[^\[\]]{{0,200}}+\]|\{{{IN_BRACES}\}})++"
_ACCENTED = r"\\([`'^~=.\"]|[urHvck](?=[ {]))(?:(?<=\w) )?(\{)?\\?([a-zA-Z])(?(3)\})(?:(?<=\\i) )?"


def _accented(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", match[4] + _ACCENTS[match[2]])


LATEX = (
    Row(
        "LaTeX accent",
        [r"\{*\\[`'^~=.\"urHvck][ {\\a-zA-Z]"],
        # A quotation mark that was escaped for JSON or SQL is no accent: it opens a word, or is in "it\'s".
        rf"(?!(?<!\w)\\\"\w|(?<!\w)\\'[^E{{]|\\'[dlmrstv]|\\\.\w)(\{{)?{_ACCENTED}(?(1)\}})",
        put=_accented,
    ),
    Row(
        "LaTeX letter",
        [r"\{\\", _COMMAND_CUE],
        rf"(\{{)?\\({'|'.join(_LETTERS)})(?(1)\}}|\{{\}})",
        put=lambda match: _LETTERS[match[2]],
    ),
    Row(
        "LaTeX formula or listing",
        [_COMMAND_CUE],
        r"\\begin\{((?:equation|align|eqnarray|gather|verbatim|lstlisting|tikzpicture)\*?)\}"
        r"(?:[^\\]++|\\(?!(?:begin|end)\{\1))*+\\end\{\1\}",
        put=BREAK,
    ),
    Row(
        "LaTeX formula in a sentence", [r"\$[a-zA-Z\\]"], r"(?<!\w)\$[^$\n]{1,200}+(?<=\S)\$(?!\w)", put="[]"
    ),
    Row("LaTeX comment", [r"\n%"], r"\n%.*+", needs=r"\\[a-z]{3,20}\{"),
    Row(
        "LaTeX command on prose",
        [_COMMAND_CUE],
        rf"\\(?:emph|underline|mbox|text(?:[a-z]{{2}}|color\{{\w{{1,20}}\}})?|href\{{[^{{}}]*+\}})\{{(?P<keep>{IN_BRACES})\}}",
    ),
    Row(
        "LaTeX font switch",
        [r"\{\\"],
        rf"\{{\\(?:em|it|bf|sc|tt|sl|rm)(?:shape|series)? (?P<keep>{IN_BRACES})\}}",
    ),
    Row(
        "LaTeX heading",
        [_COMMAND_CUE],
        r"\\(?:title|chapter|(?:sub){0,2}section|paragraph|caption|footnote|keywords)\*?"
        rf"\{{(?P<keep>{IN_BRACES})\}}",
        put=BREAK,
    ),
    Row(
        "LaTeX command on a label or file",
        [_COMMAND_CUE],
        r"\\(?:begin|end|label|[a-z]{0,5}ref|[a-z]{0,5}cite[a-z]{0,6}|url|author|date|input|include[a-z]{0,8}"
        rf"|usepackage|documentclass|(?:re)?newcommand|bibliography(?:style)?|bibitem|[hv]space){_ARGUMENTS}",
        put="[]",
    ),
    Row(
        "any other LaTeX command", [_COMMAND_CUE], rf"\\[a-zA-Z]{{2,30}}+\{{(?P<keep>{IN_BRACES})\}}", put=" "
    ),
)
