"""Every legal hold, in force or released."""

from collections.abc import Iterator
from uuid import UUID

from domain.erasure.holds import HoldPlaced, HoldReleased
from domain.events import Record
from projections.tables import Pool, Row, Table

EVENTS = (HoldPlaced, HoldReleased)
TABLE = Table(
    "holds",
    key=["id"],
    columns={
        "id": "uuid",
        "position": "bigint",
        "stream_id": "uuid",
        "version": "bigint",
        "subject": "text",
        "subject_id": "uuid",
        "owner_id": "uuid",
        "in_force": "boolean",
        "placed_by": "uuid",
        "placed_at": "timestamptz",
        "released_by": "uuid",
        "released_at": "timestamptz",
    },
    indexes=["(subject_id)"],
)


def project(record: Record, position: int) -> Iterator[Row]:
    match event := record.event:
        case HoldPlaced():
            yield TABLE.row(
                id=event.hold_id,
                position=position,
                stream_id=record.originator_id,
                version=record.originator_version,
                subject=event.subject,
                subject_id=event.subject_id,
                owner_id=event.owner_id,
                in_force=True,
                placed_by=record.actor_id,
                placed_at=record.at,
            )
        case HoldReleased():
            yield TABLE.row(id=event.hold_id, in_force=False, released_by=record.actor_id, released_at=record.at)


async def owner_of(pool: Pool, hold_id: UUID) -> UUID | None:
    owner_id: UUID | None = await pool.fetchval("select owner_id from holds where id = $1", hold_id)
    return owner_id
