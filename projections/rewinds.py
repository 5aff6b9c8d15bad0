"""The stretches of a thread that an edit took out of its transcript."""

from collections.abc import Iterator

from domain.events import Record
from domain.thread.events import ThreadRewound
from projections.tables import Row, Table

EVENTS = (ThreadRewound,)
TABLE = Table(
    "rewinds", key=["thread_id", "version"], columns={"thread_id": "uuid", "version": "bigint", "to_version": "bigint"}
)


def project(record: Record, position: int) -> Iterator[Row]:
    if isinstance(event := record.event, ThreadRewound):
        yield TABLE.row(thread_id=record.originator_id, version=record.originator_version, to_version=event.to_version)
