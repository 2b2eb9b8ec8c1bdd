"""Drawing a random sample of a corpus, for each of its languages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random

from kp_core.documents import MAX_CHARACTERS, Document
from kp_core.text.cleaning import clean_parts
from kp_core.text.edits import BREAK
from kp_core.training import detection
from kp_core.training.progress import STEP, Progress

SAMPLE_CHARACTERS = 20_000
"""Only this much of the start of each document is learnt from."""


class Reservoir:
    """An even sample of the documents that it is offered (Vitter 1985)."""

    def __init__(self, size: int, seed: int) -> None:
        self.seen = 0
        self._size, self._draws = size, Random(seed)
        self._kept: list[list[str]] = []

    def offer(self, document: Document) -> None:
        self.seen += 1
        slot = len(self._kept) if self.seen <= self._size else self._draws.randrange(self.seen)
        if slot < self._size:
            self._kept[slot : slot + 1] = [_start_of(clean_parts(document))]

    def shuffled(self) -> list[list[str]]:
        """The plain title and parts of each document of the sample, in random order."""
        self._draws.shuffle(self._kept)
        return self._kept


def draw(
    documents: Iterable[Document], languages: Sequence[str], size: int, seed: int, progress: Progress
) -> dict[str, Reservoir]:
    """Up to `size` documents in each of some languages, or in every one if none is given; commonest first.

    A document that names its language is believed. Where only one language is given, so is a document whose
    words leave it open. English needs no detection here, since its analyzer passes over foreign sentences.
    """
    assumed = languages[0] if len(languages) == 1 else ""
    detects = not assumed or (assumed != "en" and assumed in detection.languages())
    samples: defaultdict[str, Reservoir] = defaultdict(lambda: Reservoir(size, seed))
    for read, document in enumerate(documents, 1):
        if read % STEP == 0:
            progress("Reading", read, None)
        if 0 < len(document.title) + len(document.text.strip()) <= MAX_CHARACTERS:
            language = document.language_code or (detection.detect(document) if detects else "") or assumed
            if language in languages or (language and not languages):
                samples[language].offer(document)
    return dict(sorted(((it, samples[it]) for it in languages or samples), key=lambda it: -it[1].seen))


def _start_of(parts: list[str]) -> list[str]:
    """As much of some parts as makes SAMPLE_CHARACTERS when they are joined."""
    starts = accumulate((len(part) + len(BREAK) for part in parts), initial=0)
    rooms = (SAMPLE_CHARACTERS - start for start in starts)
    return [part[:room] for part, room in zip(parts, rooms, strict=False) if room >= 0]
