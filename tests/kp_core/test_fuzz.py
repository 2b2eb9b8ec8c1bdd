"""numba checks no bounds, so random texts are run through kernels that are compiled to check them.

For a longer run: NUMBA_BOUNDSCHECK=1 python tests/kp_core/test_fuzz.py ROUNDS
"""

import os
import random
import subprocess
import sys

PIECES = [
    *" " * 25,
    *".,-'’/&#+_:@=\\()[]<>*`\"!?|\n\n\r\t\0\x0c\x85\u00ad\u200b\u0301\u2014\u2028\ufeff\ud800\udfff😀这éİßﬁ𝐀sSaAI0",
    *(
        "heat",
        "pumps",
        "Heat",
        "PUMPS",
        "of",
        "of the",
        "and",
        "'s",
        "s'",
        "n't",
        "U.S.",
        "Dr.",
        ".NET",
        "C++",
    ),
    *(
        "mice",
        "women's",
        "self",
        "non",
        "wifi",
        "e-mail",
        "ies",
        "GPUs",
        "747",
        "3rd",
        "bin Laden",
        "New York",
    ),
    *(
        "-\n",
        "-\r\n  ",
        "\n\n",
        "www.",
        "://",
        ".com",
        "<p>",
        "</p>",
        "<b>",
        "&amp;",
        "&#0;",
        "](",
        "```\n",
        "x" * 47,
    ),
    *(" the new heat pump ", " is running in the ", " (HP) ", " sea wall ", " nyc ", " cookie policy "),
    *(
        " & ",
        " v. ",
        " for the ",
        " Mr ",
        "President ",
        " 500 mg ",
        "McDonald's",
        "colours",
        "-colour",
        " in vitro ",
    ),
]
LISTS = {
    "blocked": ["cookie policy"],
    "keep": ["heat and", "U.S. self-heat"],
    "synonyms": {"nyc": "New York " * 9},
}


def fuzz(rounds):
    from kp_core import Document, Extractor
    from kp_core.options import METHODS, SCORINGS

    for seed in range(rounds):
        draws = random.Random(seed)
        extractor = Extractor(
            method=draws.choice(METHODS),
            scoring=draws.choice(SCORINGS),
            top=draws.choice([1, 10, 1000]),
            window=draws.choice([2, 10, 100]),
            directed=draws.random() < 0.5,
            **(LISTS if seed % 2 else {}),
        )
        pieces = draws.sample(PIECES, draws.choice([2, 5, 20, len(PIECES)]))
        texts = ["".join(draws.choices(pieces, k=draws.choice([0, 1, 2, 5, 30, 300]))) for _ in range(40)]
        results = extractor.analyze(map(Document.of, texts), offsets=True)
        assert [result.keyphrases for result in results] == [extractor.extract(text) for text in texts], seed
        assert len(extractor.keys(texts)) == len(extractor.terms_many(texts)) == len(texts), seed
        for text, result in zip(texts, results, strict=True):
            check(text, result)


def check(text, result):
    keys = [phrase.key for phrase in result.keyphrases]
    assert len(set(keys)) == len(keys), ascii(text)
    assert {span.key for span in result.spans} == set(keys), ascii(text)
    assert all(0 <= span.start < span.end <= len(text) for span in result.spans), ascii(text)
    assert all(0 < phrase.score <= 1 for phrase in result.keyphrases), ascii(text)
    for value in [*keys, *result.facets, *(phrase.text for phrase in result.keyphrases)]:
        assert value and value.isprintable() and value == " ".join(value.split()), ascii(text)


def test_random_texts_stay_in_bounds_and_give_well_formed_results():
    run = subprocess.run(
        [sys.executable, __file__, "300"],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr


if __name__ == "__main__":
    fuzz(int(sys.argv[1]))
