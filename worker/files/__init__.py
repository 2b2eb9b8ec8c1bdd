"""The one streaming reader for users' files: text, HTML, JSON, JSON Lines, CSV, TSV, gzip and folders."""

from worker.files.reader import FORMATS, read_documents, read_records
from worker.files.records import Record

__all__ = ["FORMATS", "Record", "read_documents", "read_records"]
