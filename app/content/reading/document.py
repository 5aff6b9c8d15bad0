"""What reading a file gives."""

from collections.abc import Mapping

from msgspec import Struct

from domain.thread.events import TEXT_BLOB_CHARACTERS


class Picture(Struct, frozen=True):
    media_type: str
    data: bytes


class Document(Struct, frozen=True):
    media_type: str  # of the original, judged by its content
    characters: int
    parts: tuple[bytes, ...]
    """The text in UTF-8, cut as it is stored. Receiving one huge string would stall the server while it is decoded."""
    picture: Picture | None = None  # an image's copy for a model
    scans: dict[int, Picture] = {}  # by page number; `scan_marker` holds the place of each in the text

    @classmethod
    def of(
        cls, media_type: str, text: str, picture: Picture | None = None, scans: Mapping[int, Picture] = {}
    ) -> "Document":
        starts = range(0, len(text), TEXT_BLOB_CHARACTERS)
        parts = tuple(text[start : start + TEXT_BLOB_CHARACTERS].encode(errors="replace") for start in starts)
        return cls(media_type, len(text), parts, picture, dict(scans))

    @property
    def text(self) -> str:
        return b"".join(self.parts).decode()


def scan_marker(page: int) -> str:
    return f"[Page {page} is a scanned image]"
