"""From paths to streams of text: folders, standard input and gzip."""

import codecs
import gzip
import io
import logging
import os
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from kp_core.errors import InputError
from worker.files.records import error_at

MAX_RECORD_CHARACTERS = 100_000_000
"""A longer record is refused, so that one stray quote cannot pull a whole file into memory."""
TOO_LONG = f"this record is longer than the limit of {MAX_RECORD_CHARACTERS:,} characters"

SUFFIXES = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".md", ".markdown"), "text"),
    **dict.fromkeys((".txt", ".text"), None),  # Spreadsheets save tables under .txt too.
}
"""The files that a folder contributes, and their format where the name settles it."""

_SAVE_AS = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers", ".parquet"), "save it as CSV"),
    **dict.fromkeys((".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages"), "save it as plain text"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"), "unpack it first"),
}
_PIECE_CHARACTERS = 1 << 20

_log = logging.getLogger("kp_core")


def suffix(name: str) -> str:
    """The lower-case extension, under any `.gz`."""
    return Path(name.lower().removesuffix(".gz")).suffix


def expand(paths: Iterable[str | os.PathLike[str]]) -> Iterator[str]:
    """Each file to read, in order. A mistyped path is refused before the first is read."""
    names = [os.fspath(path) for path in paths]
    for name in names:
        if name != "-" and not os.access(name, os.F_OK):
            raise InputError(f"{name[:200]}: no such file or folder")
    for name in names:
        yield from _walk(name) if name != "-" and Path(name).is_dir() else [name]


def _walk(folder: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}") from error

    read = skipped = 0
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = _visible(folders)
        for name in _visible(files):
            if suffix(name) in SUFFIXES:
                read += 1
                yield str(Path(parent, name))
            else:
                skipped += 1
    if not read:
        raise InputError(f"{folder}: no file in this folder ends in {', '.join(SUFFIXES)}")
    if skipped:
        _log.warning("%s: passed over %d files that are not text, HTML, JSON or CSV", folder, skipped)


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith((".", "~$", "__MACOSX")))


class Source:
    """An open file as pieces of text. A piece is a line with its ending, or part of a very long line."""

    def __init__(self, name: str, stream: io.TextIOBase, encoding: str) -> None:
        self.name = name
        self._stream = stream
        self._encoding = encoding
        self._ahead: deque[str] = deque()
        self._lines_read = 0

    def error(self, line: int, cause: str) -> InputError:
        """An error to raise, which names this file and a line."""
        return error_at(self.name, line, cause)

    def piece(self) -> str:
        """The next piece; empty at the end of the file."""
        return self._ahead.popleft() if self._ahead else self._read()

    def lines(self) -> Iterator[str]:
        """The remaining lines, whole."""
        while line := self.piece():
            while line[-1] not in "\r\n" and (rest := self.piece()):
                line += rest
                if len(line) > MAX_RECORD_CHARACTERS:
                    raise self.error(self._lines_read + 1, TOO_LONG)
            yield line

    def peek(self, count: int) -> list[str]:
        """The first pieces, left in place to be read again."""
        while len(self._ahead) < count and (piece := self._read()):
            self._ahead.append(piece)
        return list(self._ahead)[:count]

    def text(self) -> str:
        """The whole of the file."""
        pieces, size = [], 0
        while piece := self.piece():
            pieces.append(piece)
            if (size := size + len(piece)) > MAX_RECORD_CHARACTERS:
                raise self.error(1, TOO_LONG)
        return "".join(pieces)

    def _read(self) -> str:
        try:
            piece = self._stream.readline(_PIECE_CHARACTERS)
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            raise self._undecodable(self._lines_read + 1 + before.count(b"\n")) from error
        except (OSError, EOFError, zlib.error) as error:
            raise self.error(self._lines_read + 1, f"the file is damaged or cut short ({error})") from error
        if not self._lines_read and piece.count("\0") > len(piece) / 4:
            raise self._undecodable(1)
        self._lines_read += piece.endswith(("\n", "\r"))
        return piece

    def _undecodable(self, line: int) -> InputError:
        return self.error(
            line,
            f"this is not {self._encoding} text; save the file as UTF-8, or name its encoding with "
            "--encoding (Windows programs often write cp1252 or utf-16)",
        )


@contextmanager
def open_source(name: str, encoding: str) -> Iterator[Source]:
    """Open a file, or standard input for `-`. Gzip is known by its content, since pipes have no name."""
    if remedy := _SAVE_AS.get(suffix(name)):
        raise InputError(f"{name}: {suffix(name)} files cannot be read; {remedy}")
    with ExitStack() as stack:
        try:
            raw: Any = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))
            if not hasattr(raw, "peek"):
                raw = io.BufferedReader(raw)
            if raw.peek(2).startswith(b"\x1f\x8b"):
                raw = stack.enter_context(gzip.GzipFile(fileobj=raw))
            codec = "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding
            if codec == "utf-8-sig" and raw.peek(2).startswith(codecs.BOM_UTF16_LE):
                codec = encoding = "utf-16"  # As Google Ads Editor saves its exports.
            stream = io.TextIOWrapper(raw, encoding=codec, newline="")
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}") from error
        except LookupError as error:
            raise InputError(f"no encoding is named {encoding!r}; try utf-8, cp1252 or utf-16") from error
        stack.callback(stream.detach)  # Standard input is not ours to close.
        yield Source("stdin" if name == "-" else name, stream, encoding)
