"""Stored results are only renewed when ALGORITHM rises, so results must not change without it.

After raising it, write the new golden file with: python -m tests.kp_core.pinned.test_pinned_results
"""

import json
import tomllib
from pathlib import Path

from kp_core import Document, Extractor
from kp_core.evaluation import Tally
from kp_core.extractor import ALGORITHM
from tests.support import models

HERE = Path(__file__).parent
GOLDEN = HERE / f"golden-{ALGORITHM}.jsonl"
LEAST_F1 = 50


def results():
    """The status, keyphrases and facets of some news and of every awkward text."""
    cases = map(json.loads, (HERE.parent / "awkward_texts.jsonl").read_text().splitlines())
    texts = {f"news-{line}": text for line, text in enumerate(models.news()[:30])}
    texts |= {case["id"]: case["text"] for case in cases}
    for name, found in zip(texts, Extractor().analyze(map(Document.of, texts.values())), strict=True):
        yield [name, found.status, [[*phrase] for phrase in found.keyphrases], found.facets]


def test_results_are_those_of_this_algorithm():
    assert GOLDEN.exists(), __doc__
    golden = [*map(json.loads, GOLDEN.read_text().splitlines())]
    assert [*results()] == golden, "Results have changed. If that is meant, raise ALGORITHM."


def test_f1_does_not_fall(extractor, news):
    tally = Tally([10])
    for line, labels in tomllib.loads((HERE / "labels.toml").read_text()).items():
        tally.add(labels, [phrase.text for phrase in extractor.extract(news[int(line)])])
    assert tally.f1(10) >= LEAST_F1


if __name__ == "__main__":
    with GOLDEN.open("x") as file:  # Never over an existing one: that is what ties it to ALGORITHM.
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in results())
    for old in set(HERE.glob("golden-*.jsonl")) - {GOLDEN}:
        old.unlink()
