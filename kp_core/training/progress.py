"""How training tells of its progress."""

from collections.abc import Callable, Iterator, Sequence

Progress = Callable[[str, int, int | None], None]
"""Told the stage, how much of it is done, and how much there is, if that is known."""
STEP = 50


def in_steps(
    texts: Sequence[str], stage: str, progress: Progress, step: int = STEP
) -> Iterator[Sequence[str]]:
    """Some texts a few at a time, with a report after each step."""
    for first in range(0, len(texts), step):
        yield texts[first : first + step]
        progress(stage, min(first + step, len(texts)), len(texts))
