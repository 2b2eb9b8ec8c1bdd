"""Which words have several senses. `python -m kp_core.languages.senses WORDNET` writes the English list."""

import sys
from functools import cache
from pathlib import Path

_ENGLISH = Path(__file__).with_name("english") / "ambiguous.txt"


def may_be_ambiguous(word: str, language: str) -> bool:
    """False for a word, in lower case and singular, that has one sense. Only English has a list."""
    return language != "en" or word in _english()


@cache
def _english() -> frozenset[str]:
    return frozenset(_ENGLISH.read_text(encoding="utf-8").split())


def _write_english(folder: Path) -> None:
    """The nouns that WordNet puts in more than one broad class, as it does "bat" in animals and artifacts."""
    from kp_core.analysis.tags import NOUN
    from kp_core.languages.english.wordnet import WordNet

    senses = WordNet(folder).senses.items()
    words = (word for (word, tag), own in senses if tag == NOUN and len({sense.file for sense in own}) > 1)
    _ENGLISH.write_text("".join(f"{word}\n" for word in sorted(words) if word.isalpha()), encoding="utf-8")


if __name__ == "__main__":
    _write_english(Path(sys.argv[1]))
