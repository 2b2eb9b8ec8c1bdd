"""Logs go to standard error: by default plain lines on a terminal, and JSON lines anywhere else."""

import json
import logging
import re
import sys
from datetime import UTC, datetime

# At their lower levels these report every request or task, and at DEBUG the bodies, which hold documents.
_LIBRARY_LEVELS = {
    "elastic_transport": logging.ERROR,
    "elasticsearch": logging.ERROR,
    "urllib3": logging.ERROR,
    "botocore": logging.ERROR,  # At DEBUG it prints each signed request, with the session token.
    "celery": logging.WARNING,
    "kombu": logging.WARNING,
    "gensim": logging.ERROR,
    "httpx2": logging.WARNING,  # It would print the signed address of each download.
    "numba": logging.WARNING,
}
_STANDARD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", "asctime", "data", "color_message"}
_URL_CREDENTIALS = re.compile(r"(?<=://)[^\s/]*@")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def configure_logging(level: int | str = logging.INFO, format: str = "auto") -> None:
    """Replace the root logger's handlers. Fields passed as `extra` are kept."""
    handler = logging.StreamHandler()
    is_text = format == "text" or (format == "auto" and sys.stderr.isatty())
    handler.setFormatter(TextFormatter() if is_text else JsonFormatter())
    logging.basicConfig(
        level=level.upper() if isinstance(level, str) else level, handlers=[handler], force=True
    )
    logging.captureWarnings(True)
    for name, library_level in _LIBRARY_LEVELS.items():
        logging.getLogger(name).setLevel(library_level)


def without_credentials(text: str) -> str:
    """Mask the user and password of every URL in `text`."""
    return _URL_CREDENTIALS.sub("***@", text)


def _extra_fields(record: logging.LogRecord) -> dict[str, object]:
    return {name: value for name, value in vars(record).items() if name not in _STANDARD_ATTRIBUTES}


class TextFormatter(logging.Formatter):
    """Control characters are escaped, so a document's ID can neither forge a line nor drive the terminal."""

    def format(self, record: logging.LogRecord) -> str:
        fields = "".join(f" {name}={value}" for name, value in _extra_fields(record).items())
        line = f"{self.formatTime(record, '%H:%M:%S')} {record.levelname:<7} {record.getMessage()}{fields}"
        line = _CONTROL_CHARACTERS.sub(lambda match: repr(match[0])[1:-1], line)
        if record.exc_info:
            line += f"\n{self.formatException(record.exc_info)}"
        return without_credentials(line)


class JsonFormatter(logging.Formatter):
    """Field names follow the Elastic Common Schema, so that Filebeat and Kibana need no parsing rules."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "@timestamp": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "log.level": record.levelname.lower(),
            "message": record.getMessage(),
            "log.logger": record.name,
            "process.pid": record.process,
            **_extra_fields(record),
        }
        if record.exc_info:
            entry["error.stack_trace"] = self.formatException(record.exc_info)
        return without_credentials(json.dumps(entry, default=str))
