"""What the commands that read files have in common."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from worker.cli.flags import Command
from worker.files import FORMATS
from worker.settings import IndexSettings, Settings

if TYPE_CHECKING:
    from kp_core import Extractor


def file_options(command: Command) -> Command:
    """Give a command the flags that `worker.files` takes as `format` and `encoding`."""
    click.option("--encoding", default="utf-8", show_default=True, help="Encoding of the files.")(command)
    return click.option(
        "--format",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="Format of the files, where their names and first lines do not tell.",
    )(command)


def files_or_input(files: Sequence[str]) -> Sequence[str]:
    """The named files, or else standard input if something is piped into it."""
    if not files and sys.stdin.isatty():
        raise click.UsageError("Name a file or folder, or pipe text in.")
    return files or ["-"]


def index_or_defaults(settings: Settings) -> IndexSettings:
    """The fields and options for files: those that the workers use, if there is just one index."""
    return settings.indices[0] if len(settings.indices) == 1 else settings.defaults


def load_extractor(index: IndexSettings) -> "Extractor":
    """The extractor for a command that does nothing but extract until it exits."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Extraction needs none of its threads.
    # What is loaded here lives to the end, and results hold no cycles: looking for garbage would be waste.
    gc.disable()
    from kp_core import Extractor

    extractor = Extractor(list(index.model) or None, **index.keywords)
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    return extractor
