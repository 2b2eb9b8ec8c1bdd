"""HTML: keep what a reader would see as prose."""

import re
from html import unescape

from kp_core.text.edits import BREAK, Edit

_INLINE = (
    "a|span|b|i|em|strong|abbr|bd[io]|big|cite|code|data|dfn|font|ins|kbd|mark|nobr|q|s|samp|small|sub|time"
    "|tt|u|var|wbr|c|v"  # The last two are WebVTT's.
)
_LONE = "br|hr|img|p|li|div|tr|td|h[1-6]|meta|link|input|html|body|b|i|em|strong"

# "a<b and c>d" and "List<String>" have no closing tag, attribute value or comment, so they stay text.
_MARKUP = re.compile(
    rf"<(?:/[a-z][\w:-]{{0,40}}\s?>|!--|!doctype|[a-z][\w:-]{{0,40}}\s[\w\s:-]{{1,80}}=[\"'\w/#]"
    rf"(?:[^<>]{{0,2000}}>|(?<=[\"']))|(?:{_LONE})\s?/?>)",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,30};|nbsp)")
_BROKEN_ENTITY = re.compile(r";(?:(?<= quot;)|(?<= amp;)(?=\w)|(?:(?<= #\d\d;)|(?<= #\d\d\d;))(?=\w))")
_LAID_OUT = re.compile(r"</(?i:p|div|li|td|section|article|main|body)>")
_PREFORMATTED = re.compile(r"</(?i:pre)>")

# What follows the "<" of a tag. As for a browser, whatever is never closed ends with the text.
_ATTRIBUTES = r"""[^>=]*+(?:=\s*+(?:"[^"]*+"?|'[^']*+'?)?+[^>=]*+)*+>?"""
_ANY_TAG = rf"/?[a-zA-Z]{_ATTRIBUTES}"
_COMMENT = r"!--(?:-?>|(?s:.*?)(?:--!?>|\Z))|!\[CDATA\[|[!?][^>]*+>?"
_NEXT_ITEM = r"/a>\s{0,80}+<a\b|/span><(?:a|span)\b[^<>]{0,500}+>[A-Z]"  # Menus and tag clouds.
_TAG = (
    rf"(?!{_NEXT_ITEM})/?(?i:{_INLINE})(?![^\s/>]){_ATTRIBUTES}"
    rf"|(){_ANY_TAG}(?:\s*+<{_ANY_TAG})*+|{_COMMENT}"
)
_TAGS = re.compile(f"<(?:{_TAG})")
_TAGS_AND_LINE_ENDS = re.compile(rf"[<\r\n\t](?:(?<=<)(?:{_TAG})|(?<!<)(\s*+))")
_PUT = {None: "", 1: BREAK, 2: " "}  # By the group that matched: an inline tag, a block, a line end.


def is_html(text: str) -> bool:
    """Whether a text has tags, rather than just angle brackets."""
    return _MARKUP.search(text) is not None


def tags(text: str) -> list[Edit]:
    """Drop tags and comments. Blocks end phrases, and where they lay the text out, its line ends do not."""
    if not is_html(text):
        return []
    is_laid_out = _LAID_OUT.search(text) and not _PREFORMATTED.search(text)
    pattern = _TAGS_AND_LINE_ENDS if is_laid_out else _TAGS
    return [(match.start(), match.end(), _PUT[match.lastindex]) for match in pattern.finditer(text)]


def entities(text: str) -> list[Edit]:
    """Decode character references, also those escaped twice. "R&D" and "a&copy=1" are left alone."""
    return [(*match.span(), unescape(f"&{match[1]}")) for match in _ENTITY.finditer(text)]


def broken_entities(text: str) -> list[Edit]:
    """Decode references whose "&" a feed has turned into a space. "See order #39; it" is left alone."""
    spans = ((text.rindex(" ", 0, match.end()), match.end()) for match in _BROKEN_ENTITY.finditer(text))
    return [(start, end, unescape(f"&{text[start + 1 : end]}")) for start, end in spans]
