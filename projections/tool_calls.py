"""Every tool call that reached the dispatcher, with its outcome."""

from collections.abc import Iterator

from domain.events import Record
from domain.thread.events import ToolAnswered
from projections.tables import Row, Table

EVENTS = (ToolAnswered,)
TABLE = Table(
    "tool_calls",
    key=["position"],
    columns={
        "position": "bigint",
        "id": "uuid",
        "thread_id": "uuid",
        "version": "bigint",
        "tool": "text",
        "risk": "text",
        "status": "text",
        "at": "timestamptz",
    },
    indexes=["(thread_id, position)"],
)


def project(record: Record, position: int) -> Iterator[Row]:
    if isinstance(event := record.event, ToolAnswered) and not event.copied:
        yield TABLE.row(
            position=position,
            id=event.call_id,
            thread_id=record.originator_id,
            version=record.originator_version,
            tool=event.tool,
            risk=event.risk,
            status=event.status,
            at=record.at,
        )
