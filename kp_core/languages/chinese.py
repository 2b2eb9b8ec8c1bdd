"""Chinese, by jieba. The lists here are closed classes, and are model-written."""

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.languages.profile import Profile
from kp_core.languages.segmenter import HAN, KANA, Script, Segmenter

_TAGS = (
    dict.fromkeys(("n", "nz", "ng", "vn", "an", "j", "l", "eng"), tags.NOUN)
    | dict.fromkeys(("nr", "nrt", "nrfg", "ns", "nt"), tags.NAME)
    | dict.fromkeys(("a", "b"), tags.ADJECTIVE)
    | dict.fromkeys(("m", "q", "mq"), tags.NUMBER)
    | {"v": tags.VERB, "r": tags.DETERMINER}
)
_FUNCTION = """
可以 可能 能够 应该 必须 需要 认为 表示 指出 宣布 称 说
进行 成为 作为 包括 具有 拥有 没有 提供 使用 允许 用于 是否 如下
所有 一些 各种 多种 其他 不同 时 等
"""
_NEVER_NOUNS = frozenset(_FUNCTION.split())
_AFTER_NOUNS = frozenset("，,。、;；:：!！?？)）的和与及或是")


class _Jieba(Segmenter):
    language, name, licence = "zh", "rjieba", "MIT"

    def __init__(self) -> None:
        self._tag = self.require("rjieba").tag

    def tag(self, sentence: str) -> list[tuple[str, int]]:
        words = [(word, _tag(word, kind)) for word, kind in self._tag(sentence)]
        for at, (word, tag) in enumerate(words):
            if tag == tags.VERB and len(word) > 1 and word not in _NEVER_NOUNS and _acts_as_noun(words, at):
                words[at] = word, tags.NOUN
        return words


def _tag(word: str, kind: str) -> int:
    """jieba tags a word that its dictionary lacks as it does punctuation. Most such words are nouns."""
    return _TAGS.get(kind, tags.NOUN if kind == "x" and len(word) > 1 and word.isalpha() else tags.OTHER)


def _acts_as_noun(words: list[tuple[str, int]], at: int) -> bool:
    """jieba gives a word one tag wherever it stands, but a verb is a noun where it has no object: as in
    机器学习, "machine learning", and 一个学习工具, "a learning tool"."""
    edge = ("。", tags.OTHER)
    earlier, before = (words[at - back] if at >= back else edge for back in (2, 1))
    after, later = (words[at + ahead] if at + ahead < len(words) else edge for ahead in (1, 2))
    if after[0] in _AFTER_NOUNS:
        return before[1] == tags.NOUN and after[0] != "的"
    opener = earlier if before[1] in tags.NOUNS else before
    is_inside = opener[0] == "的" or opener[1] == tags.NUMBER
    return is_inside and after[1] == tags.NOUN and later[0] in _AFTER_NOUNS


PROFILE = Profile(
    "zh",
    syntax=lx.SEGMENTED,
    segmenter=_Jieba,
    script=Script(HAN, unless=KANA),
    classes={lx.FUNCTION: _FUNCTION, lx.FILLER: "人 人们 时候 时间 方面 情况 东西 事情"},
    small_words="的 和 与 及 在 之",
)
