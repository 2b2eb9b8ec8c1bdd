"""Chunks between spaces that are not language: URLs, e-mail addresses, paths, code and encoded data."""

from kp_core.analysis.characters import (
    ALNUM,
    COMMA,
    DIGIT,
    DOT,
    HYPHEN,
    IDEOGRAPH,
    LETTER,
    LOWER,
    SLASH,
    UPPER,
    WHITE,
    among,
    kind,
    pack,
    packed,
    word_end,
)
from kp_core.compiled import Array, leaf

LONGEST_WORD = 48

_AT, _BACKSLASH, _COLON, _EQUALS, _PLUS, _TAB, _UNDERSCORE = map(ord, "@\\:=+\t_")
_WWW, _NET, _COM, _BASE64 = pack("www net com ;base64")
_DOMAINS = pack("com org net edu gov mil info biz co uk de fr ca au eu nl ru cn jp")
_FILES = pack("html htm php aspx pdf doc docx xls xlsx csv txt log png jpg jpeg gif svg zip gz exe")


@leaf
def chunk_end(chars: Array, at: int) -> int:
    """Where the chunk without spaces ends."""
    while not kind(chars, at) & (WHITE | IDEOGRAPH) and not ends_chunk(chars[at]):
        at += 1
    return at


@leaf
def ends_chunk(char: int) -> bool:
    """Tabs and em dashes part words as spaces do."""
    return char == _TAB or char == 0x2014


@leaf
def is_noise(chars: Array, start: int, end: int) -> bool:
    """Whether a whole chunk is to be passed over."""
    slashes = switches = strays = letters = 0
    for at in range(start, end):
        char, before, after = chars[at], kind(chars, at - 1), kind(chars, at + 1)
        letters = letters + 1 if kind(chars, at) & ALNUM else 0
        if letters > LONGEST_WORD or (char == COMMA and packed(chars, max(at - 7, start), at) == _BASE64):
            return True
        if letters:
            switches += is_switch(before, kind(chars, at)) or (before == LOWER and kind(chars, at) == UPPER)
        elif _is_address(chars, at, start) or (char == _EQUALS and before & ALNUM and not after & WHITE):
            return True
        elif char == SLASH:
            slashes += after & ALNUM != 0
        elif not among(char, (_PLUS, _EQUALS, _UNDERSCORE, HYPHEN)):
            strays += 1
    is_path = slashes >= 2 and not kind(chars, start) & ALNUM and SLASH in (chars[start], chars[start + 1])
    return is_path or (end - start >= 20 and strays <= 4 and 5 * switches >= end - start)


@leaf
def code_end(chars: Array, start: int, end: int) -> int:
    """Where noise ends if it could be a keyword, like "example.com" or "zq81xk27"; else `start`."""
    while end > start and not kind(chars, end - 1) & ALNUM:
        end -= 1
    for at in range(start, end):
        if end - start > LONGEST_WORD or (
            not kind(chars, at) & ALNUM and not among(chars[at], (DOT, HYPHEN))
        ):
            return start
    return end


@leaf
def is_switch(before: int, after: int) -> bool:
    """Whether a letter meets a digit. Serial numbers and hashes do so again and again."""
    return (before == DIGIT and after & LETTER != 0) or (after == DIGIT and before & LETTER != 0)


@leaf
def _is_address(chars: Array, at: int, start: int) -> bool:
    """Whether the symbol at an offset gives away a URL, an e-mail address, a handle or a file name."""
    if chars[at] == _COLON:
        return chars[at + 1] == SLASH and chars[at + 2] == SLASH
    if not kind(chars, at + 1) & ALNUM:
        return False
    if chars[at] != DOT or not kind(chars, at - 1) & ALNUM:
        return chars[at] in (_AT, _BACKSLASH)
    end = word_end(chars, at + 1)
    suffix = packed(chars, at + 1, end)
    if packed(chars, max(at - 3, start), at) == _WWW:
        return True
    if chars[end] == SLASH and kind(chars, at + 1) == LOWER and kind(chars, start) != UPPER:
        return True
    is_name = (suffix == _NET and at - start <= 4) or (suffix == _COM and kind(chars, start) == UPPER)
    is_known = among(suffix, _DOMAINS) or among(suffix, _FILES)  # Unlike "ASP.NET" and "Amazon.com".
    return is_known and (chars[end] == SLASH or not is_name) and kind(chars, end - 1) == kind(chars, at + 1)
