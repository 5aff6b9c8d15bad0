"""The owner's latest rating of each reply."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from domain.events import Record
from domain.thread.events import FeedbackGiven
from projections.tables import Pool, Row, Table

EVENTS = (FeedbackGiven,)
TABLE = Table(
    "feedback",
    key=["thread_id", "message_id"],
    columns={
        "thread_id": "uuid",
        "message_id": "uuid",
        "version": "bigint",
        "position": "bigint",
        "user_id": "uuid",
        "rating": "text",
        "at": "timestamptz",
    },
    indexes=["(position)"],
)


def project(record: Record, position: int) -> Iterator[Row]:
    if isinstance(event := record.event, FeedbackGiven):
        yield TABLE.row(
            thread_id=record.originator_id,
            message_id=event.message_id,
            version=record.originator_version,
            position=position,
            user_id=record.actor_id,
            rating=event.rating,
            at=record.at,
        )


async def ratings(pool: Pool, thread_id: UUID, message_ids: Sequence[UUID]) -> dict[UUID, str]:
    sql = "select message_id, rating from feedback where thread_id = $1 and message_id = any($2) and rating <> 'none'"
    return {row[0]: row[1] for row in await pool.fetch(sql, thread_id, message_ids)}
