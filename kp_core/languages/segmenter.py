"""What the languages that are written without spaces share: a library finds and tags their words."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from kp_core.analysis.tags import Label
from kp_core.errors import ModelError

HAN, KANA = "\u3005\u3400-\u9fff\uf900-\ufaff", "\u3041-\u30fa\u30fc"
"""Ranges of characters, for a regular expression."""
_PASSAGE = re.compile(r"[^\n。\0\ud800-\udfff]{1,2000}。?")
"""A sentence, or as much of one as a segmenter takes."""
_SCRIPT_CHANGE = re.compile(f"(?<=[a-zA-Z0-9])[{HAN}{KANA}]|(?<=[{HAN}{KANA}])[a-zA-Z0-9]")


class Script(NamedTuple):
    """A language's `letters`. A text of it has many of the range `needs`, or few of the range `unless`."""

    letters: str
    needs: str = ""
    unless: str = ""

    def count(self, text: str) -> int:
        """How many of a text's characters are of this language."""
        letters = len(re.findall(f"[{self.letters}]", text))
        marks = len(re.findall(f"[{self.needs or self.unless}]", text)) if letters else 0
        return letters if (10 * marks > letters) == bool(self.needs) else 0


class Segmenter(ABC):
    """Takes the place of a teacher in training, and of the tagger in extraction."""

    language: str
    name: str
    """That of the package."""
    licence: str

    def label(self, texts: Sequence[str]) -> list[list[Label]]:
        """The labels of each text's words, in reading order."""
        return [[*self._labels(text)] for text in texts]

    @abstractmethod
    def tag(self, sentence: str) -> list[tuple[str, int]]:
        """Words that make up the whole sentence, each with its tag."""

    def require(self, package: str) -> ModuleType:
        """Import a package of the language's extra."""
        try:
            return import_module(package)
        except ImportError as error:
            command = f"pip install 'kp-enrich[{self.language}]'"
            raise ModelError(f"The language {self.language!r} needs a segmenter. Run: {command}") from error

    def _labels(self, text: str) -> Iterator[Label]:
        for found in _PASSAGE.finditer(text):
            start = found.start()
            for word, tag in self.tag(found[0]):
                yield Label(start, tag)
                if word[0].isascii() != word[-1].isascii():  # The scanner reads "T恤" as two tokens.
                    yield from (Label(start + part.start(), tag) for part in _SCRIPT_CHANGE.finditer(word))
                start += len(word)
