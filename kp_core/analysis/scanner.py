"""The scanner: code points to tokens, in one pass."""

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import (
    ALNUM,
    APOSTROPHE,
    BLANK,
    COMMA,
    DOT,
    IDEOGRAPH,
    LETTER,
    LOWER,
    NEWLINE,
    UPPER,
    WHITE,
    among,
    fold,
    kind,
    pack,
    packed,
    word_end,
)
from kp_core.analysis.joins import is_possessive, read_word
from kp_core.analysis.lexicon import Lexicon
from kp_core.analysis.noise import LONGEST_WORD, chunk_end, code_end, ends_chunk, is_noise
from kp_core.analysis.words import identify, word_hash
from kp_core.compiled import Array, Record, inline, int64, leaf
from kp_core.tables import ZERO, extend

_STOPS = tuple(map(ord, ".!?:|•…。\t\f\u2029"))
_LINE_FEED, _RETURN = map(ord, "\n\r")
(_NET,) = pack("net")
_ORDINARY = 15
"""A word that is capitalised in fewer than this percentage of its uses has a capital to open a sentence."""


@leaf
def scan(chars: Array, start: int, end: int, lexicon: Lexicon, tokens: Array, count: int) -> int:
    """Append the tokens of `chars[start:end]` to `tokens[:count]`, and return the new count.

    The text must end in a blank line, and yields at most one token more than it has characters.
    Its first and last tokens are STOPs, so that every word has neighbours.
    """
    count = _add(tokens, count, start, start, tk.STOP)
    at = line = start
    chunk, chunk_count = start, count  # Where the text since the last space starts, and its first token.
    checked = start  # Chunks up to this offset have been checked for noise.
    line_length = 0  # Of the line that has just ended; zero once the next one has a token.
    while at < end:
        first = kind(chars, at)
        if first & WHITE:
            if first == NEWLINE and not (chars[at] == _RETURN and chars[at + 1] == _LINE_FEED):
                if line_length or tokens[count - 1].end <= line:
                    count = _add_stop(tokens, count, at)
                line_length, line = max(tokens[count - 1].end - line, 0), at + 1
            at += 1
            chunk, chunk_count = at, count
            continue
        following = _read(chars, at, lexicon, tokens, count)
        token, previous = tokens[count], tokens[count - 1]
        if (line_length or previous.flags & tk.DOTTED) and _opens_sentence(previous, token, line_length):
            tokens[count + 1] = token
            chunk_count = count = _add(tokens, count, at, at, tk.STOP)
            token = tokens[count]
        count, line_length = count + 1, 0
        if chars[following] == BLANK and _is_plain(token):
            following += 1  # Most tokens take this way.
            chunk, chunk_count = following, count
        elif token.shape == tk.UNSPACED or ends_chunk(chars[following - 1]):
            chunk, chunk_count = following, count
        elif following > checked and _may_be_noise(chars, token):
            checked = chunk_end(chars, following)
            if is_noise(chars, chunk, checked):
                following = checked - (chars[checked - 1] == DOT and checked > following)
                count = _add_noise(chars, tokens, chunk_count, chunk, following)
        at = following
    return _add_stop(tokens, count, end)


@inline
def _read(chars: Array, start: int, lexicon: Lexicon, tokens: Array, count: int) -> int:
    """Write the token that starts at an offset, and return its end."""
    first = kind(chars, start)
    if not first & ALNUM and not (chars[start] == DOT and _is_dot_net(chars, start)):
        return _read_symbols(chars, start, lexicon.grammar.has_possessive, tokens, count)
    tail = int64(fold(chars, start))
    at, form = start + 1, extend(ZERO, tail)
    while kind(chars, at) == LOWER:
        form, tail = extend(form, fold(chars, at)), tail << 8 | fold(chars, at) & 0xFF
        at += 1
    _add(tokens, count, start, at, tk.CAPITALISED if first == UPPER else tk.LOWERCASE)
    token, last_part = tokens[count], start
    token.form, token.tail, token.letters, token.stem_length = form, tail, at - start, at - start
    is_simple = kind(chars, at) & WHITE or (chars[at] == COMMA and chars[at + 1] == BLANK)
    if not is_simple or not first & LETTER or at - start > LONGEST_WORD:
        last_part = read_word(chars, token, lexicon)
    token.key = token.stem = token.form
    token.key_length = token.stem_length
    if tk.is_word(token):
        identify(chars, token, last_part, lexicon)
    elif token.shape == tk.CONTRACTION:
        token.traits = lx.KNOWN | lx.FUNCTION
    return token.end


@leaf
def _read_symbols(chars: Array, start: int, has_possessive: bool, tokens: Array, count: int) -> int:
    """A run of punctuation or of unspaced script is one token. So is a possessive ending."""
    at, first, shape, before = start, kind(chars, start), tk.PUNCTUATION, tokens[count - 1]
    if has_possessive and fold(chars, start) == APOSTROPHE and before.end == start:
        if is_possessive(chars, start) and (tk.is_word(before) or before.shape == tk.NUMERAL):
            at, shape = start + 2, tk.POSSESSIVE
        elif tk.is_plural(before) and chars[at + 1] == BLANK:
            at, shape = start + 1, tk.POSSESSIVE
    while shape != tk.POSSESSIVE and kind(chars, at) == first and not _is_dot_net(chars, at):
        shape = tk.UNSPACED if first == IDEOGRAPH else tk.STOP if among(chars[at], _STOPS) else shape
        at += 1
        if ends_chunk(chars[at - 1]):
            break
    _add(tokens, count, start, at, shape)
    token = tokens[count]
    if shape == tk.PUNCTUATION:
        token.form = token.stem = token.key = extend(ZERO, fold(chars, start))
        token.stem_length = token.key_length = 1
    return at


@inline
def _add(tokens: Array, count: int, start: int, end: int, shape: int) -> int:
    """Append a token that leaves the hashes of a phrase as they are."""
    token = tokens[count]
    token.form, token.stem, token.key = extend(ZERO, shape), ZERO, ZERO
    token.start, token.end, token.shape, token.tag = start, end, shape, tags.OTHER
    token.entry = token.tail = token.traits = token.ending = token.vector = token.cut = token.capitals = 0
    token.tag_set = token.likely = token.frequency = token.foreignness = token.flags = token.letters = 0
    token.topicality = token.stem_length = token.key_length = 0
    return count + 1


@leaf
def _add_stop(tokens: Array, count: int, at: int) -> int:
    return count if tokens[count - 1].shape == tk.STOP else _add(tokens, count, at, at, tk.STOP)


@leaf
def _add_noise(chars: Array, tokens: Array, count: int, start: int, end: int) -> int:
    """Noise that could be a keyword gets hashes, so that a user's list can name it."""
    _add(tokens, count, start, end, tk.NOISE)
    token = tokens[count]
    token.stem, token.stem_length = word_hash(chars, start, code_end(chars, start, end))
    token.key, token.key_length = token.stem, token.stem_length
    return count + 1


@leaf
def _is_dot_net(chars: Array, at: int) -> bool:
    """Whether ".NET" starts here, the one common name that starts with a dot."""
    return (
        chars[at] == DOT
        and not kind(chars, at - 1) & ALNUM
        and chars[at - 1] != DOT
        and packed(chars, at + 1, word_end(chars, at + 1)) == _NET
    )


@inline
def _is_plain(token: Record) -> bool:
    return ((token.shape == tk.LOWERCASE) | (token.shape == tk.CAPITALISED)) & (token.flags == 0)


@inline
def _may_be_noise(chars: Array, token: Record) -> bool:
    """Whether the chunk around a token must be checked. That of a word before a comma or space need not."""
    runs_on = not kind(chars, token.end) & WHITE
    if _is_plain(token):
        return runs_on and not kind(chars, token.end + 1) & WHITE
    return runs_on or not tk.is_punctuation(token)


@leaf
def _opens_sentence(previous: Record, token: Record, line_length: int) -> bool:
    """Whether a sentence starts after an abbreviation, or after a line of this length, if not zero.

    A line of a hard-wrapped paragraph runs on; a heading or an item of a list does not.
    """
    starts_word = tk.is_word(token) or token.shape == tk.NUMERAL or token.shape == tk.CONTRACTION
    if previous.shape == tk.STOP or not starts_word:
        return False
    is_seldom_name = token.traits & lx.KNOWN != 0 and token.capitals < _ORDINARY
    is_ordinary = token.shape == tk.CAPITALISED and is_seldom_name
    if not line_length:
        is_letter = previous.letters == 1 and previous.shape == tk.CAPITALISED  # "vitamin C.", "John F."
        is_opener = is_ordinary and (is_letter or token.traits & lx.FUNCTION != 0 or token.capitals < 5)
        return is_opener and not previous.traits & (lx.HONORIFIC | lx.JOINER)
    if previous.traits & lx.FUNCTION or previous.shape == tk.PUNCTUATION:
        return is_ordinary and previous.shape == tk.PUNCTUATION
    if token.shape == tk.LOWERCASE:
        return line_length < 20 and not token.traits & lx.FUNCTION
    return not 45 <= line_length <= 100 or (is_ordinary and previous.shape == tk.LOWERCASE)
