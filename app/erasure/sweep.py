"""What every node does unasked about erasure. All of it follows from the log, so a crash loses none of it."""

from contextlib import suppress
from datetime import UTC, datetime
from uuid import UUID

from app.content.blobs import Blobs
from app.database.job_lock import job_lock
from app.erasure.erasure import Erasure
from app.erasure.inventory import target_of
from app.evidence.checkpoints import Checkpoints
from app.log.log import Log
from app.log.queries import head_position
from app.tasks import Tasks
from domain.erasure.orders import ErasureOrdered
from domain.errors import Conflict
from projections import erasures, holdings

_BATCH = 200
_ERASED_SINCE = """select notification_id, originator_id from events
where topic = 'stream.erased.v1' and notification_id > $1 order by notification_id"""
_ERASED_AMONG = """select id from unnest($1::uuid[]) as id
where not exists (select from stream_keys where originator_id = id) and 'stream.erased.v1' = (
    select topic from events where originator_id = id order by originator_version desc limit 1
)"""


class Sweep:
    def __init__(self, url: str, log: Log, erasure: Erasure, blobs: Blobs, checkpoints: Checkpoints) -> None:
        self._url = url
        self._log = log
        self._erasure = erasure
        self._blobs = blobs
        self._checkpoints = checkpoints
        self._position: int | None = None

    def start(self, tasks: Tasks) -> None:
        tasks.every(2, self._log.on_news(self.follow))
        tasks.every(30, self.work)
        tasks.every(600, self.remove_stray_blobs)

    async def follow(self) -> None:
        """Drops what this node holds of streams that any node erased, also the blobs that it was still writing."""
        if self._position is None:
            self._position = await head_position(self._log.pool)
        for position, stream_id in await self._log.pool.fetch(_ERASED_SINCE, self._position):
            self._log.forget(stream_id)
            await self._blobs.remove_all(stream_id)
            self._position = position

    async def remove_stray_blobs(self) -> None:
        """Those that a node wrote after their stream's erasure."""
        for shard in await self._blobs.shards():
            if streams := await self._blobs.streams_in(shard):
                for (stream_id,) in await self._log.pool.fetch(_ERASED_AMONG, streams):
                    await self._blobs.remove_all(stream_id)

    async def work(self) -> None:
        """Finishes the orders that were cut short, and erases what is due. One node does so at a time."""
        if self._checkpoints.fault or not (await self._unfinished() or await self._due()):
            return
        async with job_lock(self._url, "erasure") as ours:
            if ours:
                await self._finish_orders()
                await self._erase_due()

    async def _finish_orders(self) -> None:
        for erasure_id, actor_id in await self._unfinished():
            with suppress(Conflict):  # its receipt says so
                await self._erasure.carry_out(erasure_id, actor_id)

    async def _erase_due(self) -> None:
        """Batch after batch, until nothing is due or a batch makes no progress."""
        last = None
        while (order := await self._due()) and order != last:
            await self._erasure.carry_out(await self._erasure.order(order, None, "retention"), None)
            last = order

    async def _unfinished(self) -> list[tuple[UUID, UUID | None]]:
        rows = await erasures.unfinished(await self._erasure.inventory.views.settled())
        return [(row["id"], row["ordered_by"]) for row in rows if row["id"] not in self._erasure.in_progress]

    async def _due(self) -> ErasureOrdered | None:
        pool, retention = await self._erasure.inventory.views.settled(), await self._erasure.custodian.retention()
        due = await holdings.due(pool, retention, datetime.now(UTC), _BATCH)
        return ErasureOrdered("schedule", None, tuple(map(target_of, due))) if due else None
