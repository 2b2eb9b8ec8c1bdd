"""Pieces of patterns and cues that several kinds of markup share."""

LINE = r"\n[ \t>]{0,40}+"  # The start of a line, which may be indented or quoted.
AFTER_LINE_START = r"(?:(?<=[\n>])|(?<=[\n> ] ))"
LINE_CUE = r"\n[ \t>]*"
NEXT_LINE = r"[ \t\r]{0,40}+\n[\s>]{0,80}+"  # HTML leaves blank lines between lines.
END = r"(?=[ \t\r]{0,40}+\n)"
NOT_WHOLE_TEXT = r"(?!(?<=\0\n).*+\n\Z)"  # A title or a typed phrase may be just these words.
CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-Ž]"
NAME = rf"{CAPITAL}(?:\w{{0,3}}+\.|[\w'’-]{{0,30}}+)"
TAG_CUE = r"\[[A-Za-z/*]"
WORD_TAG_CUE = r"\[[A-Za-z][\w-][\w ?-]"
LABEL_CUE = r"\n[ \t>-]*[A-Z][\w.'-]*:"
LONG_LABEL_CUE = rf"{LINE_CUE}[A-Z][\w.'-]* [A-Z(\[][\w .'()\[\]-]*:"


def nested(opener: str, other: str, closer: str, depth: int = 4) -> str:
    """A pattern for what stands between two brackets: `other` text, and further pairs of them."""
    inner = f"|{opener}{nested(opener, other, closer, depth - 1)}{closer}" if depth > 1 else ""
    return f"(?:{other}{inner})*+"


IN_BRACES = nested(r"\{", r"[^{}]++", r"\}", depth=8)
