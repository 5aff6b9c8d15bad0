"""Stores the heads that requests share, and reproduces any recorded request."""

import asyncio
from hashlib import sha256
from typing import Any
from uuid import UUID

from app.log.change import Change
from app.log.log import Log
from app.log.repository import Repository
from domain.errors import NotFound, Unavailable
from domain.requests import HeadStored, Shared, evolve_head, reproduce
from domain.thread.composition import Envelope
from domain.thread.events import ModelCalled


class Requests:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._heads = Repository(log, evolve_head, megabytes=16)

    def head_id(self, head: bytes) -> UUID:
        return self._log.keys.id_for("request head", head)

    def store_head(self, change: Change[Any], envelope: Envelope) -> None:
        """Adds the head to the append that first refers to it."""
        stream = self._heads.handle(envelope.head_id)
        if stream.state is None:
            change.also(stream).add(HeadStored(envelope.head.decode()))

    async def reproduce(self, thread_id: UUID, version: int) -> bytes:
        """The body as it was sent, checked against the digest recorded before it was."""
        calls = {
            record.originator_version: record.event
            async for records in self._log.read(thread_id, 1, version, topic="model.called.%")
            for record in records
            if isinstance(record.event, ModelCalled)
        }
        if not all(call.segments for call in calls.values()):
            raise NotFound("request")  # the thread is erased
        shared = {s.head_id for call in calls.values() for s in call.segments if isinstance(s, Shared)}
        heads = {id: ((await self._heads.get(id)).state or "").encode() for id in shared}
        segments = {at: call.segments for at, call in calls.items()}
        body = await asyncio.to_thread(reproduce, version, segments, heads)
        if sha256(body).hexdigest() != calls[version].digest:
            raise Unavailable("request.damaged", "The request does not match its recorded digest.")
        return body
