"""Stores the heads that requests share, loads their pictures, and reproduces any recorded request."""

import asyncio
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from typing import Any
from uuid import UUID

from msgspec.structs import replace

from app.content.blobs import Blobs
from app.log.change import Change
from app.log.log import Log
from app.log.repository import Repository
from app.log.stream import Stream
from domain.errors import NotFound, Unavailable
from domain.events import Code
from domain.models.requests import HeadStored, Shared, blobs_in, evolve_head, expanded, reproduce
from domain.thread.composition import Envelope
from domain.thread.events import ModelCalled
from domain.thread.state import Thread


class Requests:
    def __init__(self, log: Log, threads: Repository[Thread], blobs: Blobs) -> None:
        self._log = log
        self._threads = threads
        self._blobs = blobs
        self._heads = Repository(log, evolve_head, megabytes=16)

    def head_id(self, head: bytes) -> UUID:
        return self._log.keys.id_for("request head", head)

    def personal(self, envelope: Envelope, owner_id: UUID) -> Envelope:
        """The same head in a stream of that person's own."""
        head_id = self._log.keys.id_for("personal head", owner_id.bytes + envelope.head_id.bytes)
        while self._heads.handle(head_id).erased:  # nothing follows an erasure
            head_id = self._log.keys.id_for("personal head", head_id.bytes)
        return replace(envelope, head_id=head_id, owner_id=owner_id)

    def store_head(self, change: Change[Any], envelope: Envelope) -> None:
        """Adds the head to the append that first refers to it."""
        stream = self._heads.handle(envelope.head_id)
        if stream.state is None:
            change.also(stream).add(HeadStored(envelope.owner_id, envelope.head.decode()))

    async def pictures(self, stream: Stream[Thread], blobs: Iterable[Code]) -> dict[Code, bytes]:
        return {blob: b64encode(await self._blobs.get(stream.id, stream.cipher, blob)) for blob in blobs}

    async def reproduce(self, thread_id: UUID, version: int, calls: dict[int, ModelCalled] | None = None) -> bytes:
        """The body as it was sent, checked against the digest recorded before it was.

        For several requests of a thread, pass the same `calls`. It keeps those that were read, so each is read once.
        """
        try:
            body, digest = await self._joined(thread_id, version, {} if calls is None else calls)
        except (ValueError, KeyError):  # an event that it leans on was changed, or is gone
            raise _damaged() from None
        if (await asyncio.to_thread(sha256, body)).hexdigest() != digest:
            raise _damaged()
        return body

    async def _joined(self, thread_id: UUID, version: int, calls: dict[int, ModelCalled]) -> tuple[bytes, str]:
        calls |= {
            record.originator_version: record.event
            async for records in self._log.read(thread_id, max(calls, default=0) + 1, version, topic="model.called.%")
            for record in records
            if isinstance(record.event, ModelCalled)
        }
        if not all(call.segments for call in calls.values()):
            raise NotFound("request")  # the thread is erased
        shared = {s.head_id for call in calls.values() for s in call.segments if isinstance(s, Shared)}
        heads = {id: ((await self._heads.get(id)).state or "").encode() for id in shared}
        body = await asyncio.to_thread(reproduce, version, {at: call.segments for at, call in calls.items()}, heads)
        if blobs := blobs_in(body):
            pictures = await self.pictures(await self._threads.get(thread_id), blobs)
            body = await asyncio.to_thread(expanded, body, pictures)
        return body, calls[version].digest


def _damaged() -> Unavailable:
    return Unavailable("request.damaged", "The request does not match its recorded digest.")
