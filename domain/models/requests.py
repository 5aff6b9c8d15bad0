"""How a model request is recorded so that it comes back byte for byte, in space linear in the thread.

A request is a list of segments. Reproducing one only joins bytes, so it never depends on the code that
first rendered it.
"""

from collections.abc import Mapping, Sequence
from uuid import UUID

from msgspec import Raw, Struct

from domain.events import Code, Event, Record


class Fresh(Struct, frozen=True, gc=False, array_like=True, tag="fresh"):
    """Text that no earlier request held."""

    text: str


class Earlier(Struct, frozen=True, gc=False, array_like=True, tag="earlier"):
    """A range of bytes of the request that this thread recorded at `version`."""

    version: int
    start: int
    size: int


class Shared(Struct, frozen=True, gc=False, array_like=True, tag="shared"):
    """A head that many threads use, stored once in a stream of its own."""

    head_id: UUID


Segment = Fresh | Earlier | Shared


class Image(Struct, frozen=True, gc=False):
    """A picture for a model. Recorded requests refer to its blob, between two NULs, which JSON never holds."""

    blob: Code
    media_type: Code

    def in_base64(self, prefix: str = "") -> Raw:
        """A JSON string of `prefix` and the picture in base64, once the request is `expanded`."""
        return Raw(f'"{prefix}\0{self.blob}\0"')


class PicturesNeeded(Exception):
    """Load these blobs, and try again."""

    def __init__(self, blobs: set[Code]) -> None:
        self.blobs = blobs


def blobs_in(recorded: bytes) -> set[Code]:
    return {Code(blob.decode()) for blob in recorded.split(b"\0")[1::2]} if b"\0" in recorded else set()


def expanded(recorded: bytes, pictures: Mapping[Code, bytes]) -> bytes:
    """`pictures` holds each blob in base64."""
    if b"\0" not in recorded:
        return recorded
    if missing := blobs_in(recorded) - pictures.keys():
        raise PicturesNeeded(missing)
    parts = recorded.split(b"\0")
    parts[1::2] = [pictures[Code(blob.decode())] for blob in parts[1::2]]
    return b"".join(parts)


class HeadStored(Event, frozen=True):
    """A head with a person's own text, such as the names of their skills, is theirs and is erased with them."""

    topic = "head.stored.v1"

    owner_id: UUID | None = None
    text: str = ""


def evolve_head(_: str | None, record: Record) -> str | None:
    return record.event.text if isinstance(record.event, HeadStored) else None


def reproduce(version: int, requests: Mapping[int, Sequence[Segment]], heads: Mapping[UUID, bytes]) -> bytes:
    """The body of the request at `version`. Each request may lean on the last, so this does not recurse."""
    body: list[bytes] = []
    todo: list[bytes | Earlier] = [Earlier(version, 0, 1 << 62)]
    while todo:
        wanted = todo.pop()
        if isinstance(wanted, bytes):
            body.append(wanted)
        else:
            todo.extend(reversed(_cut(requests[wanted.version], wanted.start, wanted.size, heads)))
    return b"".join(body)


def _cut(segments: Sequence[Segment], start: int, size: int, heads: Mapping[UUID, bytes]) -> list[bytes | Earlier]:
    parts: list[bytes | Earlier] = []
    for segment in segments:
        if isinstance(segment, Earlier):
            length = segment.size
            if (taken := min(size, length - start)) > 0:
                parts.append(Earlier(segment.version, segment.start + start, taken))
        else:
            data = segment.text.encode() if isinstance(segment, Fresh) else heads[segment.head_id]
            length = len(data)
            if (taken := min(size, length - start)) > 0:
                parts.append(data[start : start + taken])
        start, size = max(0, start - length), size - max(0, taken)
    return parts
