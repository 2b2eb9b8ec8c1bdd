"""How loops are compiled with numba, and where the machine code is kept.

numba judges a cached function by its own file alone, and would miss a change to one that it calls. So we
give it a folder that is named after the content of every source that goes into the function.
"""

import atexit
import hashlib
import inspect
import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np

Array = np.ndarray[Any, Any]
Record = Any
"""One element of a structured array. Compiled code reads and writes its fields as attributes."""
int64: Any = np.int64
"""Widens a small field, which numba would otherwise shift as an unsigned number."""
Hash = Any
"""An unsigned 64-bit integer."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parent
_CALLS_INTO = {
    "text": ("text",),
    "analysis": ("analysis",),
    "ranking": ("analysis", "ranking"),
    "facets": ("analysis",),
    "categories": ("analysis", "categories"),
    "training": ("analysis", "ranking"),
}
"""For each sub-package, those whose compiled functions its kernels may call."""
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
_NO_COUNTING: dict[str, Any] = _INNER | {"_nrt": False}


def leaf(function: _Function) -> _Function:
    """Compile a function that allocates nothing, and so need not count references to its arrays."""
    return numba.njit(**_NO_COUNTING)(function)


def inline(function: _Function) -> _Function:
    """A `leaf` on a path so hot that even calling it costs too much."""
    return numba.njit(**_NO_COUNTING, forceinline=True)(function)


def step(function: _Function) -> _Function:
    """Compile a function that allocates, and that only compiled code calls."""
    return numba.njit(**_INNER)(function)


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and keep its machine code for later processes."""
    config: Any = numba.config
    folder, theirs = _writable(_cache_folder(_sources(function))), config.CACHE_DIR
    config.CACHE_DIR = str(folder)
    try:
        return numba.njit(**_OPTIONS, nogil=True, cache=folder is not None)(function)
    finally:
        config.CACHE_DIR = theirs


def awaits_compiling(function: Callable[..., Any]) -> bool:
    """Whether the cache lacks the kernels beside a function, and another process could put them there."""
    folder = _cache_folder(_sources(function))
    return os.access(folder, os.W_OK) and not any(folder.glob("*/*.nbc"))


def _sources(function: Callable[..., Any]) -> frozenset[Path]:
    file = Path(inspect.getfile(function))
    package = file.parent.relative_to(_PACKAGE).parts[0] if _PACKAGE in file.parent.parents else ""
    called = (path for name in _CALLS_INTO.get(package, ()) for path in _PACKAGE.glob(f"{name}/*.py"))
    return frozenset([file, Path(__file__), _PACKAGE / "tables.py", *called])


@cache
def _cache_folder(sources: frozenset[Path]) -> Path:
    content = b"".join(path.read_bytes() for path in sorted(sources))
    build = f"{numba.__version__} {np.__version__} {os.environ.get('NUMBA_BOUNDSCHECK')}".encode()
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (never raises)
    root = os.environ.get("NUMBA_CACHE_DIR") or Path(caches, "kp-enrich", "kernels")
    return Path(root, hashlib.sha256(content + build).hexdigest()[:16])


@cache
def _writable(folder: Path) -> Path | None:
    """The folder or a copy, which can be written to. With neither, each process compiles for itself."""
    if not os.path.exists(folder):  # noqa: PTH110 (never raises)
        _announce()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return folder
    with suppress(OSError):
        return _writable_copy(folder)
    return None


def _writable_copy(folder: Path) -> Path:
    """numba reads only a cache that it could write to, and an image's is read-only."""
    copy = Path(tempfile.mkdtemp(prefix="kp-enrich-kernels-"))
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    for file in folder.glob("*/*"):
        (copy / file.parent.name).mkdir(exist_ok=True)
        shutil.copyfile(file, copy / file.parent.name / file.name)
    return copy


@cache
def _announce() -> None:
    logging.getLogger("kp_core").info("Compiling kernels. This takes up to a minute, once per installation.")
