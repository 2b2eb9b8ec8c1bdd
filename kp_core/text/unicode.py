"""One spelling for letters that Unicode can write in several ways."""

import re
import unicodedata

import numpy as np

from kp_core.compiled import Array, kernel
from kp_core.text.edits import Edit

_INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b\u200d-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
_MARKS = "\u0300-\u036f\u0653-\u0655\u1160-\u11ff\u1ab0-\u1aff\u1dc0-\u1dff\u3099\u309a"
# Ligatures, subscripts, and wide and mathematical letters. Not all of NFKC, which would glue
# trade marks and footnote numbers onto words.
_VARIANTS = "\u00b5\u0132\u0133\u017f\u2080-\u2089\u2126\u212a\u212b\u2160-\u217f\ufb00-\ufb06\uff01-\uff5e"
_ODD_RANGES = f"{_INVISIBLE}\u200c{_MARKS}{_VARIANTS}"
_ODD = re.compile(f"[{_ODD_RANGES}\U0001d400-\U0001d7ff]{{1,30}}")
_UNSEEN = re.compile(f"[{_INVISIBLE}\u200c]")
_IS_ODD = np.zeros(0x10000, np.bool_)
for _first, _last in re.findall("(.)(?:-(.))?", _ODD_RANGES):
    _IS_ODD[ord(_first) : ord(_last or _first) + 1] = True
_IS_ODD[0xD835] = True  # In UTF-16, each mathematical letter starts with it.


def variants(text: str) -> list[Edit]:
    """Compose accents, spell out ligatures, and drop invisible characters."""
    if text.isascii() or not _has_any(text.encode("utf-16", "surrogatepass"), _IS_ODD):
        return []
    edits: list[Edit] = []
    for match in _ODD.finditer(text):
        start, end = match.span()
        if unicodedata.category(match[0][0]) in ("Mn", "Lo") and start > (edits[-1][1] if edits else 0):
            start -= 1  # An accent joins the letter before it.
        edits.append((start, end, unicodedata.normalize("NFKC", _UNSEEN.sub("", text[start:end]))))
    return edits


@kernel
def _has_any(utf_16: bytes, is_wanted: Array) -> bool:
    """Whether a text has any of some characters. A regular expression would take ten times as long."""
    found = False
    for char in np.frombuffer(utf_16, np.uint16)[1:]:  # After the byte order mark.
        found |= is_wanted[char]
    return found
