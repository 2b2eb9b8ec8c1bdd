"""Chooses how an index is written to, from what is known of its versions."""

from enum import Enum

from worker.cluster.indices import Index
from worker.cluster.layout import Layout
from worker.errors import UnsafeError
from worker.settings import IndexSettings

LEAST_TOMBSTONE_SECONDS = 10


class Method(Enum):
    """Each value is what `setup` says of it."""

    SAME_VERSION = "keeping each _version"
    """The whole source at the version it was read at. It keeps the source's bytes and `_version`."""
    IF_SEQ_NO = "raising each _version"
    """The whole source, on condition of its sequence number. It keeps the bytes, and raises `_version`."""
    UPDATE = "by partial updates, which raise each _version and respell decimals"
    """A partial update on that condition. The cluster respells the source, and raises `_version`."""


def choose(index: Index, config: IndexSettings) -> Method:
    """Raises UnsafeError if the index rules out the write that keeps versions, and they may be external.

    No setting of an index shows that a producer writes with `version_type=external`. If it does, and we
    raise a document's version, the producer's next write of that document is rejected as stale.
    """
    rerun = _would_run_again(index)
    if config.versioning == "internal" or index.data_stream:  # A data stream takes no external versions.
        return Method.UPDATE if rerun else Method.IF_SEQ_NO
    if rerun:
        obstacle, remedy = f"would run {rerun} again", ""
    elif tombstone_seconds(index) < LEAST_TOMBSTONE_SECONDS:
        obstacle, remedy = "could revive a deleted document", "set index.gc_deletes to 60s, or "
    else:
        return Method.SAME_VERSION
    cause = f"the index {index.name} cannot be written to at the same version, which {obstacle}"
    if config.versioning == "external" or Layout.of(index, config).has_external_versions:
        raise UnsafeError(f"{cause}, and has external versions: {remedy}use `enrich_actions` as you write")
    raise UnsafeError(
        f"{cause}: {remedy}set `versioning` (KP_VERSIONING) to internal, "
        "if no producer writes with version_type=external"
    )


def tombstone_seconds(index: Index) -> float:
    """How long a shard remembers the version of a deleted document."""
    return index.seconds("index.gc_deletes", 60)


def _would_run_again(index: Index) -> str:
    """What indexing a whole document sets off, even with the default pipeline skipped."""
    if index.settings.get("index.final_pipeline", "_none") != "_none":
        return "its final pipeline"
    return "the inference of its semantic fields" if index.has_inference else ""
