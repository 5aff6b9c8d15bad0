"""A fork is a new thread with its own copy of a conversation so far. It shares no key or blob with its source."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from uuid import UUID, uuid5

from msgspec.structs import replace

from domain.events import Code, Event, Record
from domain.models.requests import Image
from domain.thread import effects, pending
from domain.thread import events as e
from domain.thread.state import Thread
from domain.thread.transcript import is_message

_FIRST_COPY = 2


def to_copy(records: Sequence[Record], message_version: int, live_files: frozenset[UUID]) -> list[Record]:
    """The conversation up to that message and its tool results, and the files as they were by then."""
    kept: list[Record] = []
    for record in records:
        if isinstance(rewound := record.event, e.ThreadRewound):
            kept = [r for r in kept if r.originator_version <= rewound.to_version or isinstance(r.event, e.FileEvent)]
        elif is_message(record.event) or isinstance(record.event, e.FileEvent | e.PlanUpdated | e.HistoryCompacted):
            kept.append(record)
    later = (r for r in kept if r.originator_version > message_version)
    end = next((r.originator_version for r in later if isinstance(r.event, e.MessageAdded | e.ModelAnswered)), None)
    kept = [record for record in kept if end is None or record.originator_version < end]
    latest = {r.event.file_id: r for r in kept if isinstance(r.event, e.FileEvent) and r.event.file_id in live_files}
    return [r for r in kept if not isinstance(r.event, e.FileEvent) or latest.get(r.event.file_id) is r]


def blobs_of(records: Sequence[Record]) -> set[Code]:
    messages = [record.event for record in records if isinstance(record.event, e.MessageAdded)]
    attached = {one.image.blob for message in messages for one in message.attachments if one.image}
    return attached | {blob for record in records for blob in record.event.blobs()}


def copies(records: Sequence[Record], fork_id: UUID, resealed: Mapping[Code, Code]) -> Iterator[Event]:
    """The events that follow the fork's creation. A copied reply counts as no model call."""
    versions = [record.originator_version for record in records]

    def image(original: Image | None) -> Image | None:
        return original and Image(resealed[original.blob], original.media_type)

    for version, record in enumerate(records, _FIRST_COPY):
        match event := record.event:
            case e.MessageAdded():
                attached = tuple(
                    e.Attachment(uuid5(fork_id, a.id.hex), a.name, image(a.image)) for a in event.attachments
                )
                yield replace(event, attachments=attached)
            case e.ModelAnswered():
                yield replace(
                    event, purpose=e.Purpose.COPY, called_at=version, usage=e.Usage(), charge=None, provider_data=None
                )
            case e.ToolAnswered():
                yield replace(event, images=tuple(filter(None, map(image, event.images))), copied=True)
            case e.HistoryCompacted():
                yield replace(event, keep_from=_FIRST_COPY + bisect_left(versions, event.keep_from))
            case e.FileEvent(content=content):
                text_blobs = tuple(resealed[blob] for blob in content.text_blobs)
                content = replace(
                    content, blob=resealed[content.blob], text_blobs=text_blobs, image=image(content.image)
                )
                yield replace(event, file_id=uuid5(fork_id, event.file_id.hex), version=1, content=content)
            case _:
                yield event


def completion(fork: Thread | None, source: Thread) -> list[Event]:
    """The source may have been in the middle of a turn, even with a call on its way."""
    if fork is None:
        return []
    cut_off = pending.abandon(
        replace(fork, turn=replace(fork.turn, sent=source.turn.sent)), "the thread was forked first"
    )
    return [
        *effects.inheritance(source),
        *(replace(result, copied=True) if isinstance(result, e.ToolAnswered) else result for result in cut_off),
    ]
