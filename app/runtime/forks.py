"""Forks a thread: copies its conversation and files under a new key."""

from itertools import islice
from typing import NamedTuple
from uuid import UUID, uuid4

from app.content.blobs import Blobs
from app.content.large_files import LargeFiles
from app.log.pages import PAGE
from app.log.repository import Repository
from app.log.stream import Stream
from domain.thread import files, forks
from domain.thread.access import owned
from domain.thread.events import FileEvent, ForkCompleted, ThreadCreated, Version
from domain.thread.state import Thread


class Forks(NamedTuple):
    threads: Repository[Thread]
    blobs: Blobs
    large_files: LargeFiles

    async def fork(self, source: Stream[Thread], user_id: UUID, message_version: int | None) -> Stream[Thread]:
        """Up to the message at that version, or all of it. The fork is hidden until it is whole."""
        thread, head = owned(source.state, user_id), source.head.version
        records = [record async for page in source.log.read(source.id, 1, head) for record in page]
        present = frozenset(files.by_id(thread))
        records = forks.to_copy(records, message_version or head, present)

        fork = self.threads.handle(uuid4())
        created = ThreadCreated(
            user_id, thread.model_id, thread.title.title, thread.agent_id, Version(source.id, head), thread.tier
        )
        await fork.change(lambda change: change.add(created), user_id)
        sizes = {r.event.content.blob: r.event.content.size for r in records if isinstance(r.event, FileEvent)}
        resealed = {}
        for blob in forks.blobs_of(records):
            async with self.large_files.slot(sizes.get(blob, 0)):
                resealed[blob] = await self.blobs.put(
                    fork.id, fork.cipher, await self.blobs.get(source.id, source.cipher, blob)
                )
        copies = forks.copies(records, fork.id, resealed)
        while events := list(islice(copies, PAGE)):
            await fork.change(lambda change, events=events: change.add(*events), user_id)  # type: ignore[misc]
        await fork.change(
            lambda change: change.add(*forks.completion(change.state, thread), ForkCompleted(source.id)), user_id
        )
        return fork
