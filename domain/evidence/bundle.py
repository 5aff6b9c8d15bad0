"""What an evidence bundle holds. See docs/formats.md."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from msgspec import Meta, Struct

MANIFEST = "manifest.json"
EVENTS = "events.jsonl"
REPORT = "report.html"
SEAL_LABEL = b"lobster.bundle.v1"
SEAL_BYTES = 128


class Manifest(Struct, frozen=True):
    """`proof` places the last event in the checkpoint. That event's hash depends on all before it."""

    format: Literal[1]
    thread_id: UUID
    exported_at: datetime
    version: int
    position: int
    checkpoint: str
    proof: list[str]
    unavailable: list[str] = []
    """Files and requests that the server could not read."""


class BundledEvent(Struct, frozen=True, gc=False):
    """`clear` and `sealed` are JSON as it was hashed. `salt` and `sealed` are null once the thread is erased."""

    version: int
    topic: str
    hash: str
    clear: str
    ciphertext_digest: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    salted_digest: Annotated[str, Meta(pattern=r"^([0-9a-f]{64})?\Z")]
    salt: str | None = None
    sealed: str | None = None


def file_path(blob: str) -> str:
    return f"files/{blob}"


def request_path(version: int) -> str:
    return f"requests/{version}.json"
