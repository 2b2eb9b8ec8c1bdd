"""How long the commands take on small input."""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.frame import Bench, Row, best_seconds
from benchmarks.suites._command import run_command


def run(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch, "one.txt")
        text.write_text(next(bench.documents(1))["text"], encoding="utf-8")
        commands = {
            "--help": (["--help"], 0.3),
            "extract, one text": (["extract", text], 1.3),
            "model inspect": (["model", "inspect", "bundled"], None),
            "evaluate, 2,000 abstracts": (["evaluate", bench.path("inspec")], None),
        }
        jobs = {name: partial(run_command, *arguments) for name, (arguments, _) in commands.items()}
        seconds = best_seconds(jobs, rounds=5, clock=time.perf_counter)
        with patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path(scratch, "kernels"))):
            first = run_command("extract", text).seconds
    yield Row("The first extraction of an installation, which compiles", first, "s", at_most=16)
    for name, (_, target) in commands.items():
        yield Row(f"kp-enrich {name}", seconds[name], "s", at_most=target)
