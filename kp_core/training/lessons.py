"""Text that a teacher has labelled, which the lexicon and the tagger both learn from."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.batch import NO_TAGGER, analyze, tags_by_offset
from kp_core.analysis.characters import decode
from kp_core.analysis.lexicon import SEGMENTED, Lexicon
from kp_core.analysis.tags import Label, Labels
from kp_core.compiled import Array
from kp_core.languages.profile import Sentence


@dataclass(frozen=True)
class Lesson:
    """Some texts, their labels, and their tokens."""

    texts: Sequence[str]
    labels: Sequence[Labels]
    tokens: Array
    """With the teacher's tags. A token that the teacher split otherwise is UNTAGGED."""
    words: list[str]
    """Each token as it is written."""

    @classmethod
    def of(cls, texts: Sequence[str], labels: Sequence[Labels], lexicon: Lexicon) -> "Lesson":
        """Scan the texts, and give their tokens the tags of the labels."""
        batch = analyze(
            texts, lexicon, NO_TAGGER, labels=labels if lexicon.grammar.syntax & SEGMENTED else None
        )
        tokens, text = batch.tokens.copy(), decode(batch.chars)
        tokens["tag"] = tags_by_offset(texts, labels)[tokens["start"]]
        tokens["tag"][tokens["shape"] == tk.STOP] = tags.OTHER
        return cls(
            texts,
            labels,
            tokens,
            [sys.intern(text[start:end]) for start, end in tokens[["start", "end"]].tolist()],
        )

    def labelled(self) -> Iterator[tuple[str, Label]]:
        """Each of the teacher's words in lower case, with its label."""
        for text, labels in zip(self.texts, self.labels, strict=True):
            ends = [*(label.start for label in labels[1:]), len(text)]
            for label, end in zip(labels, ends, strict=False):
                yield text[label.start : end].strip().lower().replace("’", "'"), label

    def lemmas(self) -> Iterator[tuple[int, str, str]]:
        """The tag, word and lemma of each noun and verb, in lower case."""
        for word, label in self.labelled():
            if label.lemma and label.tag in (tags.NOUN, tags.VERB):
                yield label.tag, word, label.lemma.lower()

    def sentences(self) -> Iterator[Sentence]:
        """The words and tags of each sentence, without its stop."""
        sentence = []
        for word, (shape, tag) in zip(self.words, self.tokens[["shape", "tag"]].tolist(), strict=True):
            if shape != tk.STOP:
                sentence.append((word, tag))
            elif sentence:
                yield sentence
                sentence = []
