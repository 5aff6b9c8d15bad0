"""What reading a file gives."""

from msgspec import Struct


class Picture(Struct, frozen=True):
    media_type: str
    data: bytes


class Document(Struct, frozen=True):
    media_type: str  # of the original, judged by its content
    text: str
    picture: Picture | None = None  # an image's copy for a model
    scans: dict[int, Picture] = {}  # by page number; `scan_marker` holds the place of each in the text


def scan_marker(page: int) -> str:
    return f"[Page {page} is a scanned image]"
