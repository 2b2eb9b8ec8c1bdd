"""Failures, grouped by what the caller should do: retry, set the document aside, or stop.

Each message is one line that names the cause and the remedy, and holds no secret and no document text.
"""

import random
from enum import IntEnum

from kp_core.errors import KpError, OptionError


class ExitCode(IntEnum):
    """How a command ended."""

    OK = 0
    FAILED = 1
    """Bad input, a bad model, or a request that the cluster rejected."""
    USAGE = 2
    """A wrong flag or setting."""
    UNAVAILABLE = 3
    """A server is down or overloaded; trying again may help."""
    REFUSED = 4
    """A server denied access, or using it would not be safe."""
    INCOMPLETE = 5
    """The command ran, but some documents failed or something needs attention."""
    INTERRUPTED = 130


class RetryError(KpError):
    """Retry: a server is down, overloaded or blocked for now."""


class BlockedError(RetryError):
    """Park the work: one index is closed or has a block, which may be for good."""

    def __init__(self, message: str, index: str) -> None:
        super().__init__(message)
        self.index = index


class ConflictError(RetryError):
    """Retry: the document changed after it was fetched."""


class GivingWayError(RetryError):
    """Retry: we hold back for the owner's own work, and nothing is wrong."""


class DocumentError(KpError):
    """Set the document aside: trying it again cannot help."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


class SettingsError(KpError):
    """Stop: a setting is unknown, missing or cannot work."""


class UnsafeError(KpError):
    """Stop: using this index or this Redis could lose data, or cannot work."""


class AccessError(KpError):
    """Stop: a server refused our credentials or privileges, or we refused its certificate."""


class RequestError(KpError):
    """Stop: the cluster rejected a request. `kind` is its own name for the error."""

    def __init__(self, message: str, status: int, kind: str) -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind


class NotFoundError(RequestError):
    """Stop: the index or document does not exist."""


def backoff_seconds(attempts: int) -> float:
    """How long to wait after a RetryError: twice as long with each attempt, up to ten seconds."""
    return min(10.0, 0.1 * 2.0 ** min(attempts, 10)) * random.uniform(0.5, 1)


def exit_code(error: KpError) -> ExitCode:
    """The code with which a command ends on this error."""
    if isinstance(error, SettingsError | OptionError):
        return ExitCode.USAGE
    if isinstance(error, RetryError):
        return ExitCode.UNAVAILABLE
    if isinstance(error, UnsafeError | AccessError):
        return ExitCode.REFUSED
    return ExitCode.FAILED
