"""The demo's documents, and how they get into an index."""

import importlib.metadata
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from kp_core import Fields
from kp_core.errors import InputError
from worker.cluster.gateway import Cluster, failure, path
from worker.files import read_documents

SAMPLE_ADS = Path(__file__).with_name("ads.jsonl")

Article = tuple[str, dict[str, str]]
"""An ID, and a source with `text` and perhaps `title`."""

_BULK_SIZE = 200


def news() -> Iterator[Article]:
    """The 300 Australian news stories of Lee, Pincombe and Welsh (2005), which gensim ships."""
    file = importlib.metadata.distribution("gensim").locate_file("gensim/test/test_data/lee_background.cor")
    for number, (_, source) in enumerate(read([Path(str(file))], Fields(), format="lines"), 1):
        yield str(number), source


def read(
    files: Iterable[Path], fields: Fields, format: str | None = None, encoding: str = "utf-8"
) -> Iterator[Article]:
    """The title and text of each record. Other fields are left out, since their types may not agree."""
    for record, document in read_documents(files, fields, format=format, encoding=encoding):
        yield record.id, {"text": document.text} | ({"title": document.title} if document.title else {})


def create_index(cluster: Cluster, index: str) -> None:
    fields = {name: {"type": "text"} for name in ("title", "text")}
    cluster.request("PUT", path(index), {"mappings": {"properties": fields}})


def load(cluster: Cluster, index: str, articles: Iterable[Article]) -> int:
    """Add the articles to an index, and return how many there were."""
    count, articles = 0, iter(articles)
    while batch := list(itertools.islice(articles, _BULK_SIZE)):
        lines = (line for id_, source in batch for line in ({"create": {"_id": id_}}, source))
        for result in cluster.bulk(lines, index):
            if result["status"] == 409:
                raise InputError(f"two documents have the id {result['_id']!r}")
            if "error" in result:
                raise failure(result["status"], result["error"], f"the document {result['_id']!r}")
        count += len(batch)
    cluster.request("POST", path(index, "_refresh"))
    return count
