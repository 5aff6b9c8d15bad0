"""Turns an uploaded file into what a model can read. The parsers are imported only where they run."""

from app.content.reading.document import Document, Picture, scan_marker
from app.content.reading.limits import MAX_FILE_BYTES, MAX_SCANS
from app.content.reading.reader import Reader

__all__ = ["MAX_FILE_BYTES", "MAX_SCANS", "Document", "Picture", "Reader", "scan_marker"]
