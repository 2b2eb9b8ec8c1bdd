"""Writing a phrase out: its text as the document has it, and its key."""

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.agreement import has_named_head, write_agreeing
from kp_core.analysis.characters import ALNUM, APOSTROPHE, BLANK, DIGIT, HYPHEN, WHITE, fold, kind
from kp_core.analysis.lexicon import Lexicon, copy_string
from kp_core.analysis.words import is_silent
from kp_core.compiled import Array, Hash, Record, inline, leaf
from kp_core.tables import ZERO, extend, find

END = ord("\n")
"""Follows each string that compiled code writes."""
_S = ord("s")
_OFTEN_NAME = 40
_SOMETIMES_NAME = 12
"""A noun that is capitalised in this percentage of its uses often ends a name: "Motors", "Airlines"."""


@leaf
def room_for(phrase: Array, listed: Array) -> int:
    """The most characters that the text and the key of some tokens can take together."""
    room = 2
    for at in range(len(phrase)):
        token = phrase[at]
        grows = token.cut or token.traits & lx.RESPELT or token.flags & (tk.HYPHENATED | tk.OWN_SYNTAX)
        room += 2 * (token.end - token.start + 2) + (listed.shape[1] if token.entry else 0)
        room += (token.end - token.start + 1) * lx.STRING_LENGTH if grows else 0
    return room


@leaf
def text_end(phrase: Array) -> int:
    """The offset at which a mention ends. The dot of "vitamin C." is the sentence's."""
    last = phrase[len(phrase) - 1]
    return last.end - (last.flags & tk.DOTTED != 0 and last.end - last.start == 2)


@leaf
def write_text(chars: Array, phrase: Array, out: Array, at: int) -> int:
    """Write tokens as the document spells them, on one line. Returns the next free offset."""
    end = text_end(phrase)
    for index in range(len(phrase)):
        token = phrase[index]
        if index and token.start > phrase[index - 1].end:
            out[at] = BLANK
            at += 1
        for source in range(token.start, min(token.end, end)):
            if not kind(chars, source) & WHITE:
                out[at] = chars[source]
                at += 1
            elif fold(chars, source - 1) == HYPHEN:
                at -= 1 if token.flags & tk.WRAPPED else 0
            elif token.entry and not _parts(out[at - 1]) and not token.flags & tk.WRAPPED:
                out[at] = BLANK
                at += 1
    out[at] = END
    return at + 1


@leaf
def reads_as_name(phrase: Array, entries: Array) -> bool:
    """Whether a mention is a name, which keeps its plural and its spelling: "Steve Jobs", "Labour Party".

    "Solar Panels" is not. Only the mention itself is looked at, so a typed phrase gets the same answer.
    """
    if phrase[0].flags & tk.OWN_SYNTAX:
        return has_named_head(phrase)
    head = phrase[_head(phrase)]
    if not tk.has_capital(phrase[0]) or not tk.has_capital(head):
        return False
    if len(phrase) == 1:
        return is_name_alone(head)
    rules = lx.rules(entries, tk.phrase_key(phrase))
    if rules & (lx.COMPOUND | lx.NAME) == lx.COMPOUND or (head.shape == tk.MIXED and tk.is_plural(head)):
        return False
    has_name = False
    for at in range(len(phrase)):
        word = phrase[at]
        is_named = tk.is_name_like(word) or (tk.is_capitalised(word) and word.capitals >= _OFTEN_NAME)
        is_number = word.likely & 7 == tags.NUMBER and word.tag == tags.NAME
        is_joined = tk.is_in_name(word) or word.traits & (lx.JOINER | lx.LINK) == lx.JOINER
        has_name |= word.start != head.start and (is_named or is_number or is_joined)
    often_ends_name = head.capitals >= _SOMETIMES_NAME and not head.traits & lx.PROPER
    if tk.is_capitalised(head):
        return rules & lx.NAME != 0 or has_name or often_ends_name or not head.traits & lx.KNOWN
    return rules & lx.NAME != 0 or (has_name and often_ends_name)


@inline
def is_name_alone(word: Record) -> bool:
    """Whether a word by itself is a name: "Teams" and "AIDS", but not "Democrats" or "GPUs"."""
    if word.shape == tk.MIXED or word.traits & lx.PROPER or word.flags & tk.HYPHENATED:
        return False
    return tk.is_capitalised(word) or (word.shape == tk.CAPITALISED and word.capitals >= tk.NAME_LIKE)


@leaf
def write_key(
    chars: Array, phrase: Array, is_name: bool, lexicon: Lexicon, listed: Array, out: Array, at: int
) -> int:
    """Write the key of some tokens: lower case, one way to hyphenate, and unless it is a name, a singular
    head and standard spellings. `listed` holds the targets of synonyms. Returns the next free offset.
    """
    if lexicon.grammar.syntax:
        at = write_agreeing(chars, phrase, is_name, lexicon, listed, out, at)
        out[at] = END
        return at + 1
    start, head, has_joint = at, _head(phrase), False
    for index in range(len(phrase)):
        token = phrase[index]
        has_joint |= (
            token.flags & (tk.FUSED | tk.HYPHENATED) != 0 or not tk.is_nominal(token) or token.entry != 0
        )
        if token.shape == tk.POSSESSIVE:
            owner = phrase[max(index - 1, 0)]
            is_irregular = tk.is_plural(owner) and owner.tail & 0xFF != _S and index < head  # "women's"
            is_part_of_name = is_name or (index > head and tk.is_in_name(token))
            if index and token.end - token.start > 1 and (is_irregular or is_part_of_name):
                out[at], out[at + 1] = APOSTROPHE, _S
                at += 2
            continue
        first, at = at + (at > start), _write_token(chars, token, lexicon, listed, out, start, at)
        is_owner = index + 1 < head and phrase[index + 1].shape == tk.POSSESSIVE and token.tail & 0xFF == _S
        loses_plural = tk.is_plural(token) and not is_name and (is_owner or index == head)
        if loses_plural and not _keeps_plural(out, start, at, lexicon):
            at = copy_string(lexicon.strings, token.ending, out, max(at - token.cut, start))
        stands_out = tk.is_name_like(token) or phrase[head].shape == tk.LOWERCASE  # "Labour Party policy"
        if not is_name and not (tk.is_capitalised(token) and stands_out):
            at = _respell(token, lexicon, out, first, at)
    at = _join(out, start, at, lexicon) if has_joint else at
    out[at] = END
    return at + 1


@leaf
def write_terms(
    chars: Array, words: Array, joined: bool, lexicon: Lexicon, listed: Array, out: Array, at: int
) -> int:
    """Write every word in the singular, with spaces between. Returns the next free offset."""
    start = at
    for index in range(len(words)):
        token = words[index]
        if token.shape != tk.POSSESSIVE and token.shape != tk.PUNCTUATION:
            first, at = at + (at > start), _write_token(chars, token, lexicon, listed, out, start, at)
            is_owner = at - first > 2 and out[at - 2] == APOSTROPHE and out[at - 1] == _S
            cut = 2 if is_owner else token.cut + (token.flags & tk.DOUBTFUL != 0)
            at = copy_string(lexicon.strings, token.ending, out, max(at - cut, start))
            at = _respell(token, lexicon, out, first, at)
    at = _join(out, start, at, lexicon) if joined else at
    for index in range(start, at):
        out[index] = BLANK if out[index] == HYPHEN else out[index]
    out[at] = END
    return at + 1


@leaf
def spelling_hash(chars: Array, start: int, end: int) -> Hash:
    """The hash of some written characters, as the lexicon's entries have it. Hyphens count as spaces."""
    value = ZERO
    for at in range(start, end):
        value = extend(value, BLANK if chars[at] == HYPHEN else chars[at])
    return value


@leaf
def _head(phrase: Array) -> int:
    """The word that carries the number: the last, or the one before "of"."""
    for index in range(1, len(phrase) - 1):
        if phrase[index].traits & lx.LINK:
            return index - 1
    return len(phrase) - 1 - (len(phrase) > 1 and phrase[len(phrase) - 1].shape == tk.POSSESSIVE)


@inline
def _write_token(
    chars: Array, token: Record, lexicon: Lexicon, listed: Array, out: Array, start: int, at: int
) -> int:
    """Add a word in lower case to the phrase that begins at `start`, with the hyphen that "wifi" lacks."""
    if at > start:
        out[at] = BLANK
        at += 1
    if token.entry:
        return copy_string(listed, token.entry - 1, out, at)
    is_solid = not token.flags & tk.HYPHENATED
    first = split = at
    if is_solid and token.traits & (lx.KNOWN | lx.HAS_JOINT) != lx.KNOWN:
        split += lexicon.entries[find(lexicon.entries, token.stem)].split
    for source in range(token.start, token.end):
        letter = fold(chars, source)
        if kind(chars, source) & ALNUM or not is_silent(chars, source) or (letter == HYPHEN and not is_solid):
            if first < split == at:
                out[at] = HYPHEN
                at += 1
            out[at] = letter
            at += 1
    return at


@leaf
def _respell(token: Record, lexicon: Lexicon, out: Array, start: int, end: int) -> int:
    """Give each part of the word that was written last its standard spelling. Returns the new end."""
    if not (token.traits & lx.RESPELT or token.flags & tk.HYPHENATED):
        return end
    while start < end:
        stop = start
        while stop < end and out[stop] != HYPHEN:
            stop += 1
        row = lexicon.entries[find(lexicon.entries, spelling_hash(out, start, stop))].spelling
        if row:
            rest = end + lx.STRING_LENGTH  # Free space, where the parts after this one wait.
            for at in range(end - stop):
                out[rest + at] = out[stop + at]
            waiting, stop = end - stop, copy_string(lexicon.strings, row, out, start)
            for at in range(waiting):
                out[stop + at] = out[rest + at]
            end = stop + waiting
        start = stop + 1
    return end


@leaf
def _keeps_plural(out: Array, start: int, end: int, lexicon: Lexicon) -> bool:
    """Whether the words so far end in one of the lexicon's plural phrases, such as "human rights"."""
    for first in range(start, end):
        is_word_start = first == start or _parts(out[first - 1])
        if is_word_start and lx.rules(lexicon.entries, spelling_hash(out, first, end)) & lx.PLURAL:
            return True
    return False


@leaf
def _join(out: Array, start: int, end: int, lexicon: Lexicon) -> int:
    """Give each pair of words the joint that the language prefers, whichever the document chose."""
    at, word, length = start, ZERO, 0
    while end > start and _parts(out[end - 1]):  # What is left of "heat-s" in the singular.
        end -= 1
    for source in range(start, end):
        char = out[source]
        if _parts(char):
            following, prefix = source + 1, extend(word, BLANK)
            pair = prefix
            while following < end and not _parts(out[following]):
                pair, following = extend(pair, out[following]), following + 1
            rule = lx.rules(lexicon.entries, pair) & lx.JOINT_RULES
            if not rule and not _is_function_word(out, source + 1, following, lexicon):  # "pre and post"
                rule = lx.rules(lexicon.entries, prefix)
                is_awkward = (
                    following == source + 1
                    or (at > start and out[source + 1] == out[at - 1])
                    or kind(out, source + 1) == DIGIT
                )
                rule = lx.HYPHEN_RULE if (rule and is_awkward) or (char == HYPHEN and length == 1) else rule
            word, length = ZERO, 0
            if rule & lx.SOLID_RULE or (rule & lx.UNHYPHEN_RULE and char == HYPHEN):
                continue
            char = HYPHEN if rule & lx.HYPHEN_RULE else BLANK
        else:
            word, length = extend(word, char), length + 1
        out[at] = char
        at += 1
    return at


@leaf
def _is_function_word(out: Array, start: int, end: int, lexicon: Lexicon) -> bool:
    is_spaced = out[start - 1] == BLANK
    return (
        is_spaced
        and lexicon.words[find(lexicon.words, spelling_hash(out, start, end))].traits & lx.FUNCTION != 0
    )


@inline
def _parts(char: int) -> bool:
    return char == BLANK or char == HYPHEN
