"""Models of Wikipedia with other numbers of topics, trained once and kept."""

import sys

from benchmarks.frame import Bench
from kp_core import Fields
from kp_core.model import Model
from worker.files import read_documents


def wikipedia_model(bench: Bench, topics: int) -> Model:
    """A new bundled model, and so a new tagger, makes it train again."""
    if topics == len(Model.bundled().info["topics"]):
        return Model.bundled()
    folder = bench.cache / f"{Model.bundled().id}-{topics}-topics"
    if folder.exists():
        return Model.load(folder)

    from kp_core.training import train

    print(f"Training a model of {topics} topics, to be kept in {folder}", file=sys.stderr)
    documents = (document for _, document in read_documents([bench.path("wikipedia")], Fields()))
    return train(documents, folder, topics=topics)
