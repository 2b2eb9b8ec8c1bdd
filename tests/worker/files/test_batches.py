import os
import time

import pytest

from kp_core import Document, KpError
from kp_core.errors import InputError
from worker.files.batches import map_batches


def numbered(count, text="x"):
    return ((number, Document.of(text)) for number in range(count))


def tags_and_process(batch):
    time.sleep(0.02 * (batch[0][0] % 1500 == 0))  # So that later batches finish first.
    return [tag for tag, _ in batch], os.getpid()


def test_order_is_kept_across_processes():
    results = list(map_batches(tags_and_process, numbered(8000), processes=3))
    assert [tag for tags, _ in results for tag in tags] == list(range(8000))
    assert len({process for _, process in results}) > 2


def test_a_small_input_forks_nothing():
    assert list(map_batches(tags_and_process, numbered(3))) == [([0, 1, 2], os.getpid())]


def test_reading_stays_a_few_batches_ahead():
    documents = numbered(1000, "x" * 300_000)
    results = map_batches(len, documents, processes=2)
    assert [next(results) for _ in range(4)] == [2] * 4
    results.close()
    assert next(documents)[0] <= 20


def test_everything_before_a_fault_comes_out_first():
    def documents():
        yield from numbered(2345)
        raise InputError("line 2346")

    sizes = []
    with pytest.raises(InputError, match="line 2346"):
        sizes.extend(map_batches(len, documents(), processes=2))
    assert sum(sizes) == 2345


def test_a_dead_process_is_an_error_rather_than_a_hang():
    parent = os.getpid()
    with pytest.raises(KpError, match="a process died"):
        list(map_batches(lambda _: os.getpid() == parent or os._exit(1), numbered(5000), processes=2))
