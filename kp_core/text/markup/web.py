"""Markdown, shortcodes, BBCode, wiki text, and the notices of web sites."""

from kp_core.text.edits import BREAK
from kp_core.text.markup.patterns import END, IN_BRACES, NOT_WHOLE_TEXT, TAG_CUE, WORD_TAG_CUE, nested
from kp_core.text.markup.table import Row

MARKDOWN = (
    Row("terminal colour", [r"\x1b\["], r"\x1b\[[0-9;?]{0,40}+[a-zA-Z]"),
    Row(
        "footnote mark or editor's note",
        [WORD_TAG_CUE, r"\[\^"],
        r"\[(?:\^[\w-]{1,40}|edit|sic|update|note \d{1,4}|(?:\w{1,20} ){1,2}needed|\w{2,12}\?)\](?!\()",
        put="[]",
    ),
    Row(
        "link definition",
        [r"\[[\w -]*\]: "],
        r"\[[\w -]{1,40}+\]: {1,9}+[\w/.]{1,10}[:/.][^\s\[]{1,2000}+(?: \"[^\"\n]{0,200}+\")?",
        put="[]",
    ),
    Row(
        "link",
        [r"\[[^\[\]]*\]\(", r"\[[^\[\]]*\]\[[a-zA-Z]"],
        r"\[(?P<keep>[^\[\]]{0,500}+)\]"
        r"(?:\([^()\s]{0,2000}+(?:\([^()\s]{0,200}+\)[^()\s]{0,200}+)?(?: \"[^\"\n]{0,200}+\")?\)"
        r"|\[[a-zA-Z][\w -]{0,40}+\])",
    ),
    Row(
        "emphasis",
        [r"[*_][*_]*[\w.\[?]", r"`[\w.][^`\n]*`"],
        r"(?<![\w*`])([*_`])\1{0,2}+(?=[\w.\[])(?P<keep>(?:(?!\1).){1,300}+)(?<=\S)\1{1,3}+(?![\w'])",
    ),
    Row(
        "front matter",
        [r"\0\n[-+][-+][-+]\s"],
        r"\A\0\n(---|\+\+\+)(?= ?\r?\n[\w-]{1,40} ?[:=])"
        r"(?:\s{0,9}\ntitle ?[:=](?P<keep>.*+)|\s{0,9}\n(?:[\w-]{1,40} ?[:=]|[ \t#\[]|- ).*+){1,200}+"
        r"\s{0,9}\n(?:\1|\.\.\.)",
        put=BREAK,
    ),
)

_INLINE_CODES = "b|i|u|s|em|strong|size|color|font|url|email|highlight"
_VALUE = r"(?:\"[^\"\[]{0,2000}+\"|'[^'\[]{0,500}+'|[”“″][^”“″\[]{0,500}+[”“″]|[^\s\[\]]{1,500}+)"
SHORTCODES = (
    Row(
        "BBCode that holds no prose",
        [WORD_TAG_CUE],
        r"(?i)\[(code|img|video|youtube|attach|embed)\b[^\[\]]{0,200}+\](?:[^\[]++|\[(?!/?\1))*+\[/\1\]",
        put=BREAK,
    ),
    Row("BBCode in a sentence", [TAG_CUE], rf"(?i)\[/?(?:{_INLINE_CODES})(?:=[^\[\]]*+)?\]", needs=r"\[/\w"),
    Row(
        "shortcode with attributes",
        [WORD_TAG_CUE],
        rf"\[[a-z][\w-]{{2,40}}+(?: {{1,9}}+[\w-]{{1,60}}+={_VALUE})++ ?/?\]"
        r"|\[[a-z]{2,20}+[_-][\w-]{3,60}+ ?/\]|\[[a-z]{2,20}+_[a-z_]{3,60}+\](?![(:])",
        put=BREAK,
    ),
    Row(
        "shortcode or BBCode that is closed",
        [TAG_CUE],
        r"\[/?[A-Za-z*][\w-]{0,40}+(?:=[^\[\]]*+| [^\[\]=]*+=[^\[\]]*+)?\](?!\()",
        put=BREAK,
        needs=r"\[/[A-Za-z][\w-]{0,40}\]",
    ),
)
_IN_BRACKETS = nested(r"\[", r"[^\[\]]++", r"\]")
WIKI = (
    Row("template", [r"\{[{%]"], rf"\{{\{{{IN_BRACES}\}}\}}|\{{%[^{{}}]*+\}}", put="[]"),
    Row("wiki file or category", [r"\[\["], rf"\[\[:?(?i:file|image|category):{_IN_BRACKETS}\]\]", put=BREAK),
    Row("wiki link", [r"\[\["], r"\[\[(?:[^\[\]|\n]*+\|)?(?P<keep>[^\[\]\n]++)\]\]"),
    Row(
        "wiki emphasis",
        [r"''[\w\[?']"],
        r"(?<![\w'.,!?])'{2,5}+(?P<keep>[\w\[](?:[^'\n]|'\w){0,200}+)'{2,5}+",
    ),
)

# Crawlers often store the text of a page without the markup that tells these from the article.
NOTICES = (
    Row(
        "cookie notice",
        [r"We [uas][snet]\w* [co][ou][or]", r"[TO][hu][ir]s* [sw][ie][tb]"],
        r"\b(?:We(?: and our partners)?|(?:This|Our) (?:web ?)?site) (?:uses?|stores?|sets?) cookies\b"
        r"(?=.{0,200}?\b(?:site|website|experience|consent|privacy|analy[stz]|personal|advertising|accept))"
        r".{0,150}?(?:\.|(?=\n))"
        r"(?: [^.\n]{0,150}?\b(?i:cookie|consent|privacy|accept|agree)[^.\n]{0,150}+\.?){0,5}+",
        put=BREAK,
    ),
    Row(
        "label of an advertisement or a skip link",
        [r"\n *[AS][DdKk][VvIi]"],
        rf"\n{NOT_WHOLE_TEXT} {{0,9}}+(?i:advertisement|skip (?:to )?(?:main )?(?:content|navigation)){END}",
        put=BREAK,
    ),
)
