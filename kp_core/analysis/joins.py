"""Which symbols are part of a word: "state-of-the-art", "O'Brien", "U.S.", "Node.js", "C++", "AT&T"."""

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import (
    ALNUM,
    AMPERSAND,
    APOSTROPHE,
    COMMA,
    DIGIT,
    DOT,
    HYPHEN,
    LETTER,
    LOWER,
    NEWLINE,
    SLASH,
    SPACE,
    UPPER,
    WHITE,
    among,
    fold,
    kind,
    pack,
    packed,
    word_end,
)
from kp_core.analysis.lexicon import Lexicon
from kp_core.analysis.noise import LONGEST_WORD, is_switch
from kp_core.analysis.words import traits_of, word_hash
from kp_core.compiled import Array, Record, leaf

_COLON, _HASH, _PLUS, _RETURN, _LINE_FEED, _UNDERSCORE, _S = map(ord, ":#+\r\n_s")
_NAME_SUFFIXES = pack("js net io ai com py ts sh ly fm tv org")


@leaf
def read_word(chars: Array, token: Record, lexicon: Lexicon) -> int:
    """Extend a token over its inner symbols and set its shape. Returns the offset after its last hyphen."""
    part = last_part = token.start
    token.end = word_end(chars, token.end)
    while token.end - token.start <= LONGEST_WORD:
        following = _next_part(chars, part, token.end, lexicon)
        if not following:
            break
        symbol, end = fold(chars, token.end), word_end(chars, following)
        if symbol == HYPHEN or fold(chars, following - 1) == HYPHEN:
            token.flags |= tk.HYPHENATED | (tk.WRAPPED if kind(chars, following - 1) & WHITE else 0)
            last_part = following
        elif symbol == APOSTROPHE and among(packed(chars, following, end), lexicon.grammar.contractions):
            token.shape = tk.CONTRACTION
        elif symbol != APOSTROPHE and (symbol != DOT or end - following > 1):
            token.flags |= tk.DIGITS
        part, token.end = following, end
    _take_trailing_symbols(chars, token, part, lexicon.words)
    if token.shape != tk.CONTRACTION:
        _set_shape(chars, token)
    token.form, token.stem_length = word_hash(chars, token.start, token.end)
    token.tail = 0
    for at in range(max(token.end - 4, token.start), token.end if tk.is_word(token) else 0):
        token.tail = token.tail << 8 | fold(chars, at) & 0xFF
    return last_part


@leaf
def is_possessive(chars: Array, at: int) -> bool:
    """Whether 's starts at an offset."""
    return fold(chars, at) == APOSTROPHE and fold(chars, at + 1) == _S and not kind(chars, at + 2) & ALNUM


@leaf
def _set_shape(chars: Array, token: Record) -> None:
    upper = lower = digits = switches = 0
    for at in range(token.start, token.end):
        upper += kind(chars, at) == UPPER
        lower += kind(chars, at) == LOWER
        switches += is_switch(kind(chars, at - 1), kind(chars, at))
        digits += kind(chars, at) == DIGIT
    length, first = token.end - token.start, kind(chars, token.start)
    token.letters = min(upper + lower + digits, LONGEST_WORD)
    token.flags |= tk.DIGITS if digits else 0
    is_letter = length == 1 or (length == 2 and token.flags & tk.DOTTED != 0)
    has_suffix = first == DIGIT and upper + lower < 4 and switches == 1 and (digits > 1 or not upper)
    if length > LONGEST_WORD or (switches >= 3 and length >= 7):
        token.shape = tk.NOISE
    elif not upper + lower:
        token.shape = tk.NUMERAL
    elif has_suffix and not token.flags & tk.HYPHENATED:  # "3rd", "1990s" and "256GB", but not "3M".
        token.shape = tk.NUMERAL
        token.flags &= ~tk.DIGITS
    elif not upper or not lower:
        token.shape = tk.LOWERCASE if not upper else tk.CAPITALISED if is_letter else tk.CAPITALS
    else:
        is_regular = first == UPPER and (upper == 1 or token.flags & tk.HYPHENATED != 0)
        token.shape = tk.CAPITALISED if is_regular else tk.MIXED


@leaf
def _next_part(chars: Array, part: int, at: int, lexicon: Lexicon) -> int:
    """Where the word goes on after the symbol at an offset; zero if it ends there."""
    symbol, before, after = fold(chars, at), kind(chars, at - 1), kind(chars, at + 1)
    if symbol == HYPHEN and after == NEWLINE and before & LETTER:
        following = at + 2 + (chars[at + 1] == _RETURN and chars[at + 2] == _LINE_FEED)
        while kind(chars, following) == SPACE:
            following += 1
        return following if kind(chars, following) & LETTER else 0
    if symbol == HYPHEN and after == SPACE and before == LOWER and kind(chars, at + 2) == LOWER:
        return at + 2 if _is_broken_word(chars, part, at, lexicon.words) else 0
    if not after & ALNUM:  # Only as in "U.S.-based".
        is_initial = symbol == DOT and at - part == 1 and fold(chars, at + 1) == HYPHEN
        return at + 2 if is_initial and kind(chars, at + 2) & LETTER else 0
    end, between_letters = word_end(chars, at + 1), before & LETTER != 0 and after & LETTER != 0
    if symbol == APOSTROPHE and lexicon.grammar.has_possessive and is_possessive(chars, at):
        joins = traits_of(chars, part, end, lexicon.words) & lx.KNOWN != 0  # A name, such as "McDonald's".
    elif symbol == APOSTROPHE:
        joins = between_letters and not _elides(chars, part, at, lexicon.words)
    elif before == after == DIGIT and among(symbol, (DOT, COMMA, _COLON)):
        joins = True
    elif symbol == DOT:
        is_initial = at - part <= 2 and end - at == 2 and between_letters
        is_one_case = after == kind(chars, end - 1) or among(packed(chars, at + 1, end), _NAME_SUFFIXES[:2])
        joins = is_initial or (is_one_case and among(packed(chars, at + 1, end), _NAME_SUFFIXES))
    elif symbol == SLASH or symbol == AMPERSAND:
        is_short = max(at - part, end - at - 1) <= (2 if before == LOWER else 4)
        is_capitals = before == UPPER and kind(chars, end - 1) != LOWER
        joins = is_short and (is_capitals or symbol == AMPERSAND)
    else:
        joins = symbol == HYPHEN or symbol == _UNDERSCORE
    return at + 1 if joins else 0


@leaf
def _is_broken_word(chars: Array, start: int, hyphen: int, words: Array) -> bool:
    """Whether a hyphen and a space are left from a line end, as in "fermen- tation", and are no dash."""
    end = word_end(chars, hyphen + 2)
    if traits_of(chars, start, end, words) & lx.KNOWN:
        return True
    pieces = traits_of(chars, start, hyphen, words) | traits_of(chars, hyphen + 2, end, words)
    return pieces & lx.KNOWN == 0


@leaf
def _take_trailing_symbols(chars: Array, token: Record, part: int, words: Array) -> None:
    at, length = token.end, token.end - part
    if not kind(chars, at - 1) & LETTER:
        return
    if chars[at] == DOT:
        is_initial = length == 1 and (
            chars[part - 1] == DOT if part > token.start else kind(chars, part) == UPPER
        )
        if is_initial or traits_of(chars, token.start, at, words) & lx.ABBREVIATION:
            token.end += 1
            token.flags |= tk.DOTTED
    elif chars[at] == _PLUS and chars[at + 1] == _PLUS and chars[at + 2] != _PLUS:
        token.end += 2
        token.flags |= tk.DIGITS
    elif not kind(chars, at + 1) & ALNUM and chars[at + 1] != chars[at]:
        if (chars[at] == _HASH and length == 1) or (chars[at] == _PLUS and kind(chars, part) == UPPER):
            token.end += 1
            token.flags |= tk.DIGITS
    elif fold(chars, at) == APOSTROPHE and _elides(chars, part, at, words):
        token.end += 1


@leaf
def _elides(chars: Array, start: int, apostrophe: int, words: Array) -> bool:
    """Whether the letters before an apostrophe are a word of their own, as in the French "l'eau"."""
    return traits_of(chars, start, apostrophe + 1, words) & lx.FUNCTION != 0
