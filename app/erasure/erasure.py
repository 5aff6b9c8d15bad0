"""Orders an erasure and carries it out. The log keeps its shape, and still verifies."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from uuid import UUID, uuid4

from msgspec import Struct

from app.content.blobs import Blobs
from app.erasure.custody import Custodian
from app.erasure.inventory import Inventory, target_of
from app.evidence.checkpoints import Checkpoints
from app.log.audit import Audit
from app.log.change import Change
from app.log.log import Log
from app.log.repository import Repository
from app.views.projector import Projector
from domain.erasure import holds, orders
from domain.erasure.orders import ErasureEnded, ErasureOrdered, Obstacle, Subject, Target
from domain.errors import Conflict
from domain.events import Code
from projections import holdings

Order = ErasureOrdered | ErasureEnded


class Preview(Struct):
    targets: list[Target]
    """What the erasure takes in any case."""
    derived: list[Target]
    """The forks and memories that it takes only if asked to."""
    obstacles: list[Obstacle]


class Erasure:
    def __init__(
        self,
        log: Log,
        custodian: Custodian,
        blobs: Blobs,
        audit: Audit,
        checkpoints: Checkpoints,
        projectors: Sequence[Projector],
    ) -> None:
        """The first projector is that of the views."""
        self.custodian = custodian
        self.inventory = Inventory(log, projectors[0])
        self.in_progress: set[UUID] = set()
        self._log = log
        self._blobs = blobs
        self._audit = audit
        self._checkpoints = checkpoints
        self._projectors = projectors
        self._orders = Repository[Order](log, orders.evolve, megabytes=1)

    async def preview(self, subject: Subject, subject_id: UUID) -> Preview:
        owner_id = await self.inventory.owner_of(subject, subject_id)
        if subject == "person":
            targets = await self.inventory.of(subject_id)
        else:
            targets = await self.inventory.unerased([Target(Code(subject), subject_id, owner_id)])
        derived = [*map(target_of, await holdings.derived_from(self._log.pool, subject_id))]
        return Preview(targets, derived, await self._obstacles([*targets, *derived]))

    async def erase(
        self, subject: Subject, subject_id: UUID, actor_id: UUID, reason: str, derived_kinds: Collection[str] = ()
    ) -> UUID:
        """Returns the erasure's id once the content is gone. Asking again is harmless."""
        preview = await self.preview(subject, subject_id)
        targets = [*preview.targets, *(target for target in preview.derived if target.kind in derived_kinds)]
        taken = {target.id for target in targets}
        if obstacle := next((one for one in preview.obstacles if one.id in taken), None):
            raise obstacle.refusal()
        if subject == "person":  # first, so that they add nothing more, and so that the last administrator is refused
            await self.custodian.retire(subject_id, actor_id)
        order = ErasureOrdered(subject, subject_id, () if subject == "person" else tuple(targets))
        return await self.carry_out(await self.order(order, actor_id, reason), actor_id)

    async def order(self, order: ErasureOrdered, actor_id: UUID | None, reason: str) -> UUID:
        stream = self._orders.handle(uuid4())

        def decide(change: Change[Order]) -> None:
            change.add(order)
            self._audit.record_with(
                change, "erasure.ordered", order.subject_id, reason=reason, erasure_id=str(stream.id)
            )

        await stream.change(decide, actor_id)
        return stream.id

    async def carry_out(self, erasure_id: UUID, actor_id: UUID | None) -> UUID:
        """Every step may be repeated, by any node. Refuses if an obstacle arose since the order."""
        self.in_progress.add(erasure_id)
        try:
            if isinstance(order := (await self._orders.fresh(erasure_id)).state, ErasureOrdered):
                try:
                    await self._destroy_keys(erasure_id, order, actor_id)
                except Conflict as refusal:
                    await self._finish(erasure_id, actor_id, Code(refusal.code))
                    raise
                await self._finish(erasure_id, actor_id, None)
        finally:
            self.in_progress.discard(erasure_id)
        return erasure_id

    async def _destroy_keys(self, erasure_id: UUID, order: ErasureOrdered, actor_id: UUID | None) -> None:
        scheduled = order.subject == "schedule"
        for target in order.targets:
            try:
                await self.custodian.erase(target, erasure_id, actor_id, only_if_due=scheduled)
            except Conflict:
                if not scheduled:
                    raise
        if order.subject == "person" and order.subject_id:
            while targets := await self.inventory.of(order.subject_id):
                for target in targets:
                    await self.custodian.erase(target, erasure_id, actor_id, only_if_due=False)
            await self._log.pool.execute("delete from sessions where user_id = $1", order.subject_id)

    async def _finish(self, erasure_id: UUID, actor_id: UUID | None, stopped_by: Code | None) -> None:
        for projector in self._projectors:
            await projector.settled()
        for holding in await holdings.erased_by(self._log.pool, erasure_id):
            await self._blobs.remove_all(holding["id"])
        ended = ErasureEnded((await self._checkpoints.advance()).number, stopped_by)

        def decide(change: Change[Order]) -> None:
            if isinstance(change.state, ErasureOrdered):
                change.add(ended)

        await self._orders.handle(erasure_id).change(decide, actor_id)

    async def _obstacles(self, targets: Sequence[Target]) -> list[Obstacle]:
        retention, now = await self.custodian.retention(), datetime.now(UTC)
        custodies = {owner_id: await self.custodian.custody(owner_id) for owner_id in {t.owner_id for t in targets}}
        effects = await holdings.latest_effects(self._log.pool, [target.id for target in targets])
        found = (
            orders.obstacle(
                target.id,
                held=holds.is_held(custodies[target.owner_id].state, target.owner_id, target.id),
                kept_until=retention.kept_until(effects.get(target.id)),
                now=now,
            )
            for target in targets
        )
        return list(filter(None, found))
