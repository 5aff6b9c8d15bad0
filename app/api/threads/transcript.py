"""Reads a page of a transcript, for its owner or for an auditor."""

from uuid import UUID

from msgspec import Struct

from app.log.stream import Stream
from app.node import Node
from domain.thread.events import RunEnded
from domain.thread.frames import end_of
from domain.thread.state import Thread
from domain.thread.transcript import Message, message_in_progress, message_of
from projections import feedback, transcript
from projections.tables import Window


class Transcript(Struct):
    items: list[Message]
    next: str | None
    frame_id: str | None = None
    active_run_id: UUID | None = None
    last_exit: RunEnded | None = None
    """How the last run ended, unless one is active."""


async def read_transcript(
    node: Node,
    stream: Stream[Thread],
    window: Window,
    *,
    newest_first: bool = False,
    at_version: int | None = None,
    masked: bool = True,
) -> Transcript:
    """Without `at_version`, the messages, the draft and the frame id are all of one moment."""
    thread, version = stream.state, stream.head.version
    assert thread
    draft = list(stream.draft) if at_version is None else []
    until = version if at_version is None else min(at_version, version)
    page = await transcript.versions(
        await node.views.settled(),
        stream.id,
        window,
        at_version=until,
        newest_first=newest_first,
        drafting=bool(draft),
    )
    versions = [row["cursor"] for row in page.items]
    stored = await node.log.pick((stream.id, at) for at in versions if at <= until)
    items = [
        message_of(stored[stream.id, at].record, masked=masked) if at <= until else message_in_progress(draft)
        for at in versions
    ]
    if at_version is not None:
        return Transcript(items, page.next)
    ratings = await feedback.ratings(node.log.pool, stream.id, [item.id for item in items])
    for item in items:
        item.rating = ratings.get(item.id)
    frame_id, run = str(end_of(thread, version, draft)), thread.run
    return Transcript(items, page.next, frame_id, run.id if run else None, None if run else thread.last_exit)
