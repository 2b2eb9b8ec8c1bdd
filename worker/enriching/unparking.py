"""Gives parked batches back to the workers once their index is no longer blocked."""

import logging
from contextlib import suppress

from worker.cluster.gateway import Cluster
from worker.cluster.indices import describe
from worker.errors import NotFoundError
from worker.queue.parking import Parking
from worker.settings import IndexSettings

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 3.0


def unpark(cluster: Cluster, config: IndexSettings, parking: Parking) -> float:
    """Ask once about each index that has parked batches, and return how long to pause."""
    for name in parking.sizes():
        with suppress(NotFoundError):  # The workers then count its documents as deleted.
            if any(index.block for index in describe(cluster, config, name)):
                continue
        log.info("Resuming work on %s", name)
        parking.release(name)
    return _PAUSE_SECONDS
