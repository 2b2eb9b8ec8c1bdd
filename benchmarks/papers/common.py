"""What both reproductions share."""

from collections.abc import Iterable, Sequence
from typing import Any

from kp_core import Extractor, Fields
from kp_core.evaluation import Estimate, Score, Tally
from worker.evaluation import Predictor


def micro_scores(
    extractor: Extractor, records: list[dict[str, Any]], cutoffs: Sequence[int]
) -> dict[int, Score]:
    """What `kp-enrich evaluate` gives at each cut-off."""
    tally = Tally(cutoffs)
    predictions = Predictor(extractor, cutoffs).predict([*map(Fields().document, records)])
    for record, prediction in zip(records, predictions, strict=True):
        tally.add(record["keyphrases"], prediction.phrases, prediction.longer)
    return {score.cutoff: score for score in tally.scores() if score.average == "micro"}


def with_interval(estimate: Estimate) -> str:
    return f"{estimate.value:.1f} ({estimate.low:.1f}–{estimate.high:.1f})"


def markdown(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table for the docs."""
    lines = [f"| {' | '.join(map(str, row))} |" for row in (columns, *rows)]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:]])
