"""What is scored: an extractor's results, or those that a file holds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kp_core.documents import Document
from worker.evaluation.labelled import phrases
from worker.files import Record

if TYPE_CHECKING:
    from kp_core.extractor import Extractor


class Prediction(NamedTuple):
    """One document's phrases as written, its facet values and the IDs of its categories, each best first."""

    phrases: list[str]
    facets: list[str]
    categories: list[str]
    longer: Mapping[int, list[str]]
    """For each cut-off above the extractor's `top`, the phrases that it gives when asked for that many."""


class Predictor:
    """Extracts just what a user would get at each cut-off, so that scores match those of `extract`."""

    def __init__(self, extractor: "Extractor", cutoffs: Iterable[int]) -> None:
        self._extractor = extractor
        self._longer = {top: extractor.replace(top=top) for top in cutoffs if top > extractor.options.top}

    def predict(self, documents: Sequence[Document]) -> list[Prediction]:
        """One prediction a document."""
        longer = {top: extractor.analyze(documents) for top, extractor in self._longer.items()}
        return [
            Prediction(
                [phrase.text for phrase in found.keyphrases],
                found.facets,
                [category.id for category in found.categories],
                {top: [phrase.text for phrase in longer[top][row].keyphrases] for top in longer},
            )
            for row, found in enumerate(self._extractor.analyze(documents))
        ]


def join(
    labelled: Iterable[tuple[list[str], Record]], predictions: Iterable[Record]
) -> Iterator[tuple[list[str], Prediction]]:
    """Pair each record's labels with the prediction of the same ID."""
    by_id: dict[str, Prediction] = {}
    for record in predictions:
        prediction = Prediction(
            phrases(record, "keyphrases"), record.strings("facets"), phrases(record, "categories"), {}
        )
        if by_id.setdefault(record.id, prediction) != prediction:
            raise record.error(f"an earlier prediction has the ID {record.id!r} too")
    for labels, record in labelled:
        if record.id not in by_id:
            raise record.error(f"no prediction has the ID {record.id!r}")
        yield labels, by_id[record.id]
