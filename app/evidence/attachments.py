"""Which of a bundle's members belong to an event."""

from typing import NamedTuple
from uuid import UUID

from msgspec import Struct, json

from app.log.chain import State
from app.log.mapper import KEYLESS, LAYOUTS
from domain.events import Code
from domain.evidence.bundle import BundledEvent, file_path, request_path
from domain.thread.events import ModelCalled


class Request(NamedTuple):
    version: int
    digest: str


class _Called(Struct):
    digest: str = ""


def attachments(thread_id: UUID, bundled: BundledEvent) -> dict[str, Code | Request]:
    """The event's blobs and its request, by their paths."""
    if bundled.topic not in LAYOUTS:  # a later Lobster made the bundle
        return {}
    event = KEYLESS.read(thread_id, bundled.version, bundled.topic, State(bundled.clear.encode()).join()).event
    found: dict[str, Code | Request] = {file_path(blob): blob for blob in event.blobs()}
    if isinstance(event, ModelCalled):
        digest = json.decode(bundled.sealed or "{}", type=_Called).digest
        found[request_path(bundled.version)] = Request(bundled.version, digest)
    return found
