"""No text may take clean-up more than linear time. Texts are made by repeating pieces of real markup.

For a longer run: python -m tests.kp_core.text.test_linear_time ROUNDS
"""

import random
import re
import sys
import time

import pytest

from kp_core.text.cleaning import clean
from tests.kp_core.text.examples import EXAMPLES

SAMPLES = [
    *(text for examples in EXAMPLES.values() for text, _ in examples),
    "~~~`\n```py\nx\n```\n",
    '<body><div class="ad" hidden><a href="/x">b</a><!-- c --></div><h1>d</h1><main><p>e, f.</main></body>',
    "<table><td><b><li><script>a</script><![CDATA[b]]><?c?></p>",
    "&amp;lt;p&gt;&#233; e\u0301\u200b",
    "Header 1\n\nText.\n\fHeader 2\n\nMore.\n\f",
]


def seconds(function, text):
    start = time.thread_time()
    function(text)
    return time.thread_time() - start


def grows_too_fast(function, before, piece, after):
    """Whether four times the text takes over eight times as long, at each size until that is sure."""
    for size in (1500, 6000, 24_000):
        small, large = (before + piece * (length // len(piece)) + after for length in (size, 4 * size))
        for _ in range(3):  # A busy machine slows one run, but not three.
            if (slow := seconds(function, large)) < max(0.002, 8 * seconds(function, small)):
                return False
        if slow > 0.05:
            break
    return True


def repetitions(seed, count):
    """What comes before, what repeats and what follows: every character of the samples, and random pieces."""
    draws = random.Random(seed)
    for sample in SAMPLES:
        for char in sorted(set(sample)):
            if not char.isalnum():
                at = sample.index(char)
                yield sample[:at], char, sample[at:]
        for _ in range(count):
            start = draws.randrange(len(sample)) * draws.randrange(2)
            end = draws.randrange(start, len(sample)) + 1
            after = draws.choice([sample[end:], "", draws.choice(SAMPLES)])
            yield sample[:start], sample[start:end] + draws.choice(["", "", " ", "\n"]), after


def test_no_repetition_takes_more_than_linear_time():
    assert [case for case in repetitions(0, 12) if grows_too_fast(clean, *case)] == []


@pytest.mark.parametrize("pattern", [r"(?m)^ {0,3}(`{3,}|~{3,})[^`\n]*$", r"\{\{[^}]*\}\}", r"\s+wrote:"])
def test_a_pattern_that_takes_longer_would_be_caught(pattern):
    assert any(grows_too_fast(re.compile(pattern).findall, *case) for case in repetitions(0, 12))


if __name__ == "__main__":
    for case in repetitions(1, int(sys.argv[1])):
        if grows_too_fast(clean, *case):
            print(ascii(case))
