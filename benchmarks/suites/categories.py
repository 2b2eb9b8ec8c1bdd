"""Categories and sensitive topics on the test splits, beside the whole network of a sentence encoder.

The encoder is given the same descriptions, and its thresholds are chosen on `dev`.
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.frame import Bench, Row
from benchmarks.suites._ad_quality import encoder_rows
from benchmarks.suites._peers import whole_text
from kp_core import Extractor, Fields, Taxonomy
from kp_core.categories.classifier import Tree
from kp_core.compiled import Array
from kp_core.evaluation import category_quality
from kp_core.training.vectors import encode

Records = list[dict[str, Any]]

ENCODER = "all-MiniLM-L6-v2"
LIFESTYLE = ("style & beauty", "food & drink", "money")
FEEDS = {
    "art_and_culture": ["Entertainment", "Pop Culture", "Genres", "Fine Art", "Books and Literature"],
    "business": ["Business and Finance"],
    "crime": ["Crime", "Law"],
    "fashion": ["Style & Fashion"],
    "health": ["Healthy Living", "Medical Health"],
    "politics_us": ["Politics"],
    "politics_world": ["Politics", "War and Conflicts"],
    "science": ["Science"],
    "sports": ["Sports"],
    "tech": ["Technology & Computing", "Video Gaming"],
}
"""The model-written top categories of each of 500N's feeds."""
_ENCODED_CHARACTERS = 1200  # About the 256 word pieces that the encoder is made for.


def run(bench: Bench) -> Iterator[Row]:
    extractor, whole = Extractor(), bench.scale >= 1
    short = bench.corpus("sections", "test")
    full = [record | {"categories": FEEDS[record["category"]]} for record in bench.corpus("500n", "test")]
    for name, records, target in ("Headlines", short, 0.6), ("Articles", full, 0.8):
        found = extractor.analyze(map(Fields().document, records))
        ours = _quality(records, [[category.id for category in each.categories] for each in found])
        start, vectors, end = time.process_time(), _encode(records), time.process_time()
        theirs = _quality(records, _by_encoder(vectors))
        yield Row(
            f"{name}: first category right", ours.first_right, "share", at_least=target if whole else None
        )
        yield Row(f"{name}: first category right", ours.first_right, "share", ENCODER, theirs.first_right)
        yield Row(f"{name}: any category right", ours.any_right, "share")
        yield Row(f"{name}: no category", ours.uncategorized, "share")
        yield Row(f"{name}: {ENCODER}", len(records) / (end - start), "documents/s")
    own = Taxonomy.of({record["section"]: [] for record in short})
    found = Extractor(taxonomy=own).analyze(map(Fields().document, short))
    pairs = (
        ([record["section"]], [it.id for it in each.categories])
        for record, each in zip(short, found, strict=True)
    )
    yield Row(
        "Headlines, by section names alone: first right", category_quality(pairs, own).first_right, "share"
    )
    yield from _sensitive(extractor, short, bench.corpus("sections", "dev"))
    yield from encoder_rows(bench, extractor, ENCODER, _encode)


def _sensitive(extractor: Extractor, test: Records, dev: Records) -> Iterator[Row]:
    def closeness(records: Records) -> Array:
        return (_encode(records) @ encode(Taxonomy.sensitive().texts).T).max(axis=1)

    ours = np.array([bool(each.sensitive) for each in extractor.analyze(map(Fields().document, test))])
    theirs = closeness(test) > np.quantile(closeness([it for it in dev if it["section"] in LIFESTYLE]), 0.96)
    for name, sections, target in (
        ("Crime", ["crime"], {"at_least": 0.9}),
        ("Lifestyle", LIFESTYLE, {"at_most": 0.04}),
    ):
        among = [record["section"] in sections for record in test]
        yield Row(f"{name} stories marked sensitive", ours[among].mean(), "share", **target)
        yield Row(
            f"{name} stories marked sensitive", ours[among].mean(), "share", ENCODER, theirs[among].mean()
        )


def _encode(records: Records) -> Array:
    return encode([whole_text(record)[:_ENCODED_CHARACTERS] for record in records])


def _by_encoder(vectors: Array) -> list[list[str]]:
    """The top category whose descriptions have most of the softmax, as in our own classifier."""
    taxonomy, described = Taxonomy.iab(), encode(Taxonomy.iab().texts)
    tree, tops = Tree.of(taxonomy, described), taxonomy.children()
    under = np.array([[taxonomy.lineages[owner][0] == top for top in tops] for owner in tree.owners])
    chances = np.exp(vectors @ tree.vectors.T / 0.03) * tree.priors @ under
    return [[tops[best].id] for best in chances.argmax(axis=1)]


def _quality(records: Records, found: list[list[str]]) -> Any:
    return category_quality(
        zip([record["categories"] for record in records], found, strict=True), Taxonomy.iab()
    )
