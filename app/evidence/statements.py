"""The signed statements that the database holds."""

from typing import TypeVar

from msgspec import DecodeError

from app.evidence.signing import EvidenceError, PublicKey, Signer, message_of
from app.log.mapper import KEYLESS
from domain.evidence.statements import RESTORES_ID, LogRestored, Loss, Statement
from projections.tables import Connection, Pool

S = TypeVar("S", bound=Statement)


async def latest(database: "Connection | Pool", key: PublicKey, kind: type[S]) -> S | None:
    line = await database.fetchval("select line from statements where label = $1", kind.label)
    return None if line is None else key.read(kind, line, "the table `statements`")


async def store(database: "Connection | Pool", signer: Signer, statement: Statement) -> None:
    sql = "insert into statements values ($1, $2) on conflict (label) do update set line = $2"
    await database.execute(sql, statement.label, signer.line(statement))


async def losses(database: "Connection | Pool", key: PublicKey) -> list[Loss]:
    """What each restore lost, oldest first."""
    found = []
    for version, state in await database.fetch(
        "select originator_version, state from events where originator_id = $1 order by 1", RESTORES_ID
    ):
        try:
            event = KEYLESS.read(RESTORES_ID, version, LogRestored.topic, state).event
        except (ValueError, DecodeError):
            event = None
        if not isinstance(event, LogRestored) or not key.signed(message_of(event.loss), event.signature):
            raise EvidenceError(f"Stream {RESTORES_ID}, version {version}: it is not a signed restore.")
        found.append(event.loss)
    return found
