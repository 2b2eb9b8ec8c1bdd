"""Phrases that people type, such as keywords and lists, read by the same code as documents."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kp_core.analysis import tokens as tk
from kp_core.analysis.batch import TYPED, Batch, analyze
from kp_core.analysis.characters import AMPERSAND, decode, encode
from kp_core.analysis.keys import reads_as_name, room_for, write_key, write_terms
from kp_core.analysis.lexicon import Lexicon
from kp_core.analysis.lists import BLOCK, KEEP, LISTED, NO_LISTS, SYNONYM, Lists
from kp_core.analysis.noise import code_end
from kp_core.compiled import Array, int64, kernel, leaf
from kp_core.errors import OptionError
from kp_core.tables import build, frozen
from kp_core.text.cleaning import clean_all

LONGEST_ENTRY = 200

AS_WRITTEN, AS_NAME, AS_COMMON, AS_TERMS, AS_WORDS = range(5)
"""What to write for a phrase: its key, taking it for a name if it reads as one, always, or never; or each
of its words in the singular, with pairs such as "fire house" joined or left apart."""


class Typist(NamedTuple):
    """Reads typed phrases by one model and the user's lists."""

    lexicon: Lexicon
    tagger: Array
    lists: Lists = NO_LISTS

    def spell(self, phrases: Sequence[str], style: int = AS_WRITTEN) -> list[str]:
        """Each phrase in one of the styles above; empty if it has no words."""
        lines = _spell(self._analyze(phrases), self.lexicon, self.lists.spellings, style)
        return decode(lines).split("\n")[:-1]

    def compile_lists(
        self, blocked: Sequence[str], synonyms: Mapping[str, str], keep: Sequence[str]
    ) -> Lists:
        """Tables of the user's lists. A blocked phrase stays blocked, whatever the other lists say.

        Raises OptionError for a phrase that is too long or has no words, and for a circle of synonyms.
        """
        phrases = [*synonyms.values(), *synonyms, *keep, *blocked]
        if not phrases:
            return NO_LISTS
        keys = self.spell(phrases)
        for phrase, key in zip(phrases, keys, strict=True):
            if not key or len(phrase) > LONGEST_ENTRY:
                raise OptionError(
                    f"A listed phrase needs words, within {LONGEST_ENTRY} letters: {phrase[:60]!r}"
                )
        batch, rows = self._analyze(phrases), np.zeros(len(phrases), LISTED)
        _describe(batch, rows)
        rows["row"] = range(len(phrases))
        rows["action"] = [SYNONYM] * 2 * len(synonyms) + [KEEP] * len(keep) + [BLOCK] * len(blocked)
        sources = rows[len(synonyms) : 2 * len(synonyms)]
        targets = rows[_final_targets(sources["key"].tolist(), rows["key"].tolist(), [*synonyms])]
        for field in ("row", "target", "first_word", "last_word"):
            sources[field] = targets[field]
        sources["action"][np.isin(targets["key"], rows["key"][rows["action"] == BLOCK])] = BLOCK
        is_needless = (rows["action"] == KEEP) & np.isin(rows["key"], rows["key"][rows["action"] == SYNONYM])
        width = max(map(len, keys))
        spellings = encode("".join(key.ljust(width, "\0") for key in keys)).reshape(-1, width)
        longest = max(len(key.replace("-", " ").split()) for key in keys) + 1
        table = build(rows[~is_needless])  # Of two rows with one key, the later holds.
        return Lists(table, frozen(spellings), max(longest, int(np.diff(batch.bounds).max())))

    def _analyze(self, phrases: Sequence[str]) -> Batch:
        return analyze(clean_all(phrases), self.lexicon, self.tagger, self.lists, TYPED)


def _final_targets(sources: list[int], hashes: list[int], names: list[str]) -> list[int]:
    """For each synonym, the row of the target that ends its chain. Row `i` is the target of source `i`."""
    row_of = {source: row for row, source in enumerate(sources) if source != hashes[row]}
    targets = []
    for row, name in enumerate(names):
        seen = {row}
        while hashes[row] in row_of:
            if (row := row_of[hashes[row]]) in seen:
                raise OptionError(f"The synonyms of {name!r} go round in a circle. Map each to one final key")
            seen.add(row)
        targets.append(row)
    return targets


@kernel
def _describe(batch: Batch, rows: Array) -> None:
    """Fill in the hashes of each listed phrase, and the token that stands for it."""
    for text in range(len(rows)):
        phrase, row = batch.tokens[batch.bounds[text] + 1 : batch.bounds[text + 1] - 1], rows[text]
        last = phrase[len(phrase) - 1]
        row.key, row.first_word, row.last_word = tk.phrase_key(phrase), phrase[0].key, last.key
        target = row.target
        target.key, target.stem = row.key, tk.phrase_stem(phrase)
        target.vector, target.frequency = last.vector, last.frequency
        for at in range(len(phrase)):
            is_apart = at > 0 and phrase[at].key_length > 0 and not phrase[at].flags & tk.FUSED
            target.key_length += phrase[at].key_length + is_apart
            target.stem_length += phrase[at].stem_length
            target.letters += phrase[at].letters


@kernel
def _spell(batch: Batch, lexicon: Lexicon, listed: Array, style: int) -> Array:
    out, at = np.empty(room_for(batch.tokens, listed), np.uint32), int64(0)
    for text in range(len(batch.bounds) - 1):
        words = batch.tokens[batch.bounds[text] : batch.bounds[text + 1]]
        words = words[: _keep_words(batch.chars, words)]
        if len(words) and style < AS_TERMS:
            is_name = reads_as_name(words, lexicon.entries) if style == AS_WRITTEN else style == AS_NAME
            at = write_key(batch.chars, words, is_name, lexicon, listed, out, at)
        else:
            at = write_terms(batch.chars, words, style == AS_TERMS, lexicon, listed, out, at)
    return out[:at]


@leaf
def _keep_words(chars: Array, tokens: Array) -> int:
    """Drop punctuation, and noise that could not be a keyword, in place. Returns how many are left."""
    count = 0
    for at in range(1, len(tokens) - 1):
        token = tokens[at]
        if token.shape == tk.NOISE and not token.entry:
            token.end = code_end(chars, token.start, token.end)
        is_ampersand = token.end - token.start == 1 and chars[token.start] == AMPERSAND
        joins = is_ampersand and count > 0 and tk.is_word(tokens[at + 1])
        if (joins or not tk.is_punctuation(token)) and token.end > token.start:
            tokens[count] = token
            count += 1
    return count
