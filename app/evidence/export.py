"""Makes a thread's evidence bundle."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from typing import NamedTuple
from uuid import UUID

import asyncpg
from eventsourcing.persistence import Cipher
from msgspec import json

from app.content.blobs import Blobs
from app.content.large_files import LargeFiles
from app.evidence.archive import Members, sealed_zip
from app.evidence.attachments import Request, attachments
from app.evidence.checkpoints import Checkpoints
from app.evidence.signing import EvidenceError
from app.evidence.tree import StoredTree
from app.log.chain import SALT_BYTES, State, link
from app.log.log import Log
from app.log.pages import PAGE, page_sql
from app.log.requests import Requests
from domain.errors import Conflict, Refusal
from domain.events import Code
from domain.evidence import report
from domain.evidence.bundle import EVENTS, MANIFEST, REPORT, BundledEvent, Manifest
from domain.evidence.statements import Checkpoint
from domain.evidence.tree import is_included
from domain.thread.events import ModelCalled

_EVENTS = page_sql("originator_version", "topic, state, hash", "originator_id = $3")
_LAST_EVENT = """
select originator_version, notification_id, hash, wrapped from events left join stream_keys using (originator_id)
where originator_id = $1 order by originator_version desc limit 1
"""
_HAS_KEY = "select exists (select from stream_keys where originator_id = $1)"


class Bundles(NamedTuple):
    log: Log
    checkpoints: Checkpoints
    blobs: Blobs
    requests: Requests
    large_files: LargeFiles

    async def export(self, thread_id: UUID) -> AsyncIterator[bytes]:
        """The bundle's bytes. Raises EvidenceError, before the first of them, if the thread is not as signed."""
        last = await self.log.pool.fetchrow(_LAST_EVENT, thread_id)
        if last is None:
            raise EvidenceError("The thread's events are gone.")
        version, position, last_hash, wrapped_key = last
        checkpoint = await self.checkpoints.advance()
        async with self.log.pool.acquire() as connection:
            proof = await StoredTree(connection).proof(position, checkpoint.size)
        if not is_included(last_hash, position - 1, proof, checkpoint.size, bytes.fromhex(checkpoint.root)):
            raise EvidenceError(f"The log around position {position} is not what was signed.")
        line, path = self.checkpoints.signer.line(checkpoint), [digest.hex() for digest in proof]
        manifest = Manifest(1, thread_id, datetime.now(UTC), version, position, line, path)
        export = _Export(self, manifest, checkpoint, last_hash, self.log.mapper(thread_id, wrapped_key).cipher)
        return sealed_zip(self.checkpoints.signer, export.members(await export.survey()))


class _Unreadable(Exception):
    """Unlike a lack of room on the server, this is a fact about the record, which the bundle states."""


class _Export(NamedTuple):
    parts: Bundles
    manifest: Manifest
    checkpoint: Checkpoint
    last_hash: bytes
    cipher: Cipher | None

    async def survey(self) -> dict[str, Code | Request]:
        """Checks the thread's chain, and finds its files and requests."""
        found: dict[str, Code | Request] = {}
        async for events in self._pages():
            for attached in await asyncio.to_thread(self._attached, events):
                found |= attached
        return found

    async def members(self, attached: Mapping[str, Code | Request]) -> Members:
        calls: dict[int, ModelCalled] = {}
        for path, attachment in attached.items():
            try:
                content = await self.parts.large_files.outgoing_of_any_size(partial(self._read, attachment, calls))
            except _Unreadable:
                self.manifest.unavailable.append(path)
            else:
                yield path, content
        yield EVENTS, (await asyncio.to_thread(json.Encoder().encode_lines, page) async for page in self._pages())
        yield REPORT, self._report()
        yield MANIFEST, json.format(json.encode(self.manifest))

    async def _read(self, attachment: Code | Request, calls: dict[int, ModelCalled]) -> bytes:
        assert self.cipher
        try:
            if isinstance(attachment, Request):
                return await self.parts.requests.reproduce(self.manifest.thread_id, attachment.version, calls)
            return await self.parts.blobs.get(self.manifest.thread_id, self.cipher, attachment)
        except Refusal:
            raise _Unreadable from None

    def _attached(self, events: Sequence[BundledEvent]) -> list[dict[str, Code | Request]]:
        return [attachments(self.manifest.thread_id, event) if self.cipher else {} for event in events]

    async def _report(self) -> AsyncIterator[bytes]:
        def sections(events: Sequence[BundledEvent]) -> bytes:
            return "".join(map(report.section, events, self._attached(events))).encode()

        yield report.opening(self.manifest, self.checkpoint, erased=not self.cipher).encode()
        async for events in self._pages():
            yield await asyncio.to_thread(sections, events)

    async def _pages(self) -> AsyncIterator[list[BundledEvent]]:
        """Every reading checks the chain, so that nothing is sealed that was changed after the survey.

        An erasure ends the export, which would otherwise go on with its copy of the key, and call the files lost.
        """
        pool, manifest, after, previous = self.parts.log.pool, self.manifest, 0, None
        while rows := await pool.fetch(_EVENTS, after, min(manifest.version, after + PAGE), manifest.thread_id):
            if self.cipher and not await pool.fetchval(_HAS_KEY, manifest.thread_id):
                raise Conflict("bundle.outdated", "The thread was erased during the export. Ask for it again.")
            yield await asyncio.to_thread(self._opened, rows, previous)
            after, previous = rows[-1]["originator_version"], rows[-1]["hash"]
        if previous != self.last_hash:
            raise EvidenceError("The thread's last event is not the one that was signed.")

    def _opened(self, rows: Sequence[asyncpg.Record], previous: bytes | None) -> list[BundledEvent]:
        events = []
        for version, topic, state, digest, _ in rows:
            salt = sealed = None
            try:
                if link(previous, self.manifest.thread_id, version, topic, state) != digest:
                    raise EvidenceError(f"Version {version} of the thread does not match its hash.")
                clear, salted_digest, ciphertext = State.split(state)
                if ciphertext and self.cipher:
                    plain = self.cipher.decrypt(ciphertext)
                    salt, sealed = plain[:SALT_BYTES].hex(), plain[SALT_BYTES:].decode()
            except ValueError:
                raise EvidenceError(f"Version {version} of the thread cannot be read.") from None
            digests = sha256(ciphertext).hexdigest(), salted_digest.hex()
            events.append(BundledEvent(version, topic, digest.hex(), clear.decode(), *digests, salt, sealed))
            previous = digest
        return events
