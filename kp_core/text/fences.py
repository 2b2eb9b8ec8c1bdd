"""Markdown's fenced code. It goes before HTML is read, because code may hold tags."""

import re

from kp_core.text.edits import BREAK, Edit

_FENCE = re.compile(r"^ {0,3}+(`{3,}+|~{3,}+)[^`\n]*+$", re.MULTILINE)
_PAGE = ("<!DOCTYPE", "<!doctype", "<html")


def fenced_code(text: str) -> list[Edit]:
    """Drop fenced code. A fence that is never closed hides nothing."""
    if text.startswith(_PAGE) or not (("`" in text and "```" in text) or ("~" in text and "~~~" in text)):
        return []
    edits, opening = [], None
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]):
            edits.append((opening.start(), fence.end(), BREAK))
            opening = None
    return edits
