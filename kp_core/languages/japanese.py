"""Japanese, by Sudachi. The lists here are closed classes, and are model-written."""

import re
import threading
from functools import cache

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.languages.profile import Profile
from kp_core.languages.segmenter import HAN, KANA, Script, Segmenter

_FORMAL_NOUN = re.compile("[\u3041-\u3096]{1,2}")
"""A short noun in hiragana belongs to the grammar: こと, もの, ため."""
_MAKES_VERB = frozenset(("為る", "出来る"))
"""After one of these, a noun is a verb: 発表する, "to announce"."""


class _Sudachi(Segmenter):
    language, name, licence = "ja", "sudachipy", "Apache-2.0"

    def __init__(self) -> None:
        self.require("sudachidict_core")
        self._dictionary = self.require("sudachipy").Dictionary()
        self._own = threading.local()  # A tokenizer serves one thread at a time.

    def tag(self, sentence: str) -> list[tuple[str, int]]:
        if not hasattr(self._own, "tokenizer"):
            self._own.tokenizer = self._dictionary.tokenizer(mode="C")
        words: list[tuple[str, int]] = []
        previous = tags.OTHER
        for morpheme in self._own.tokenizer.tokenize(sentence):
            word, kind = morpheme.surface(), morpheme.part_of_speech()
            if not word:  # One character, such as "…", may stand for several morphemes.
                continue
            tag = _tag(kind, previous)
            if tag in tags.NOMINALS and _FORMAL_NOUN.fullmatch(word):
                tag = tags.OTHER
            elif tag == tags.NOUN and word.endswith("的") and len(word) > 2:  # As "-ic" does: 科学的.
                tag = tags.ADJECTIVE
            elif previous == tags.NOUN and word in "なに" and kind[0] == "助動詞":  # 便利な, "convenient".
                words[-1] = words[-1][0], tags.ADJECTIVE
            if previous == tags.NOUN and tag == tags.VERB and morpheme.normalized_form() in _MAKES_VERB:
                words[-1] = words[-1][0], tags.VERB
            words.append((word, tag))
            previous = tag
        return words


@cache
def _tag(kind: tuple[str, ...], previous: int) -> int:
    """The tag for a part of speech of UniDic, after a word with another."""
    major, minor, detail = kind[:3]
    is_counter = detail.startswith("助数詞") or major == "接尾辞"
    if minor == "数詞" or (is_counter and previous == tags.NUMBER):
        return tags.NUMBER
    if major == "名詞":
        return tags.NAME if minor == "固有名詞" else tags.OTHER if detail == "副詞可能" else tags.NOUN
    if major == "接尾辞":
        return (
            tags.NOUN
            if minor == "名詞的" and detail != "副詞可能" and previous in tags.NOMINALS
            else tags.OTHER
        )
    return {"接頭辞": tags.ADJECTIVE, "形状詞": tags.ADJECTIVE, "動詞": tags.VERB}.get(major, tags.OTHER)


PROFILE = Profile(
    "ja",
    syntax=lx.SEGMENTED,
    segmenter=_Sudachi,
    script=Script(HAN + KANA, needs=KANA),
    classes={lx.FUNCTION: "氏 さん 様 等 用 お ご", lx.FILLER: "人 人々 方 物 事 時間 年 月 日"},
    small_words="の と や に を で は が",
)
