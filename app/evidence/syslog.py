"""Sends checkpoints and the content-free audit trail to the syslog receivers that an admin has set up."""

import asyncio
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID

import structlog
from msgspec import json

from app.configuration.catalogue import Catalogue
from app.evidence import statements
from app.evidence.signing import Signer
from app.outbound import trust
from app.views.projector import Projector
from domain.errors import Unavailable
from domain.evidence.statements import Checkpoint
from domain.evidence.syslog import SyslogReceiver, syslog_message

_MAX_ENTRIES = 5000
_PATIENCE_S = 10
_encode = json.Encoder(enc_hook=str).encode  # asyncpg has its own type of UUID

_CLAIM = """
insert into syslog_cursors (receiver_id, claimed_until) values ($1, now() + interval '30 seconds')
on conflict (receiver_id) do update set claimed_until = excluded.claimed_until
where syslog_cursors.claimed_until < now() and (syslog_cursors.checkpoint <> $2 or exists (
    select from audit_log where position > syslog_cursors.position))
returning position
"""
_ENTRIES = "select position, at, actor_id, action, resource_id from audit_log where position > $1 order by 1 limit $2"
_RELEASE = "update syslog_cursors set position = $2, checkpoint = $3, claimed_until = now() where receiver_id = $1"

log = structlog.get_logger()


class Syslog(NamedTuple):
    catalogue: Catalogue
    views: Projector
    signer: Signer

    async def forward(self) -> None:
        """A receiver that fails keeps its claim until that runs out, and is then sent the same again."""
        for item in list(self.catalogue.all(SyslogReceiver).values()):
            try:
                await self._forward(item.id, item.value)
            except (OSError, ValueError) as error:
                log.warning("syslog.failed", receiver_id=item.id, reason=repr(error))

    async def _forward(self, receiver_id: UUID, receiver: SyslogReceiver) -> None:
        pool = await self.views.settled()
        checkpoint = await statements.latest(pool, self.signer.public_key, Checkpoint)
        if not checkpoint or (position := await pool.fetchval(_CLAIM, receiver_id, checkpoint.number)) is None:
            return
        entries = await pool.fetch(_ENTRIES, position, _MAX_ENTRIES)

        def messages() -> bytes:
            trail = (syslog_message(entry["at"], "audit", _encode(dict(entry))) for entry in entries)
            signed = syslog_message(checkpoint.at, "checkpoint", self.signer.line(checkpoint).encode())
            return b"".join((*trail, signed))

        await _send(receiver, await asyncio.to_thread(messages))
        await pool.execute(_RELEASE, receiver_id, entries[-1]["position"] if entries else position, checkpoint.number)


async def send_test(receiver: SyslogReceiver) -> None:
    try:
        await _send(receiver, syslog_message(datetime.now(UTC), "test", b"A test from Lobster."))
    except (OSError, ValueError) as error:
        raise Unavailable("syslog.unreachable", f"The receiver cannot be reached: {error!r}") from None


async def _send(receiver: SyslogReceiver, messages: bytes) -> None:
    tls = await asyncio.to_thread(trust, receiver.ca_certificate) if receiver.tls else None
    async with asyncio.timeout(_PATIENCE_S):
        _, writer = await asyncio.open_connection(receiver.host, receiver.port, ssl=tls)
        try:
            writer.write(messages)
            writer.close()
            await writer.wait_closed()
        except BaseException:
            writer.transport.abort()
            raise
