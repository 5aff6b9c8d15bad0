"""Files submissions, takes their decisions, and writes those that are approved, at most once."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Any
from uuid import UUID, uuid4

from app.configuration.catalogue import Catalogue
from app.content.blobs import Blobs
from app.log.audit import Audit
from app.log.change import Change
from app.log.log import Log
from app.log.repository import Repository
from app.log.stream import Stream
from app.oa import saving
from app.oa.accounts import OaAccounts
from app.oa.webdav import Unanswered
from app.views.projector import Projector
from domain.errors import Conflict, Invalid, Refusal, Unavailable
from domain.identity.permissions import Permission
from domain.identity.users import User
from domain.oa.submissions import (
    WRITE_TIMEOUT,
    Decide,
    Status,
    Submission,
    SubmissionFiled,
    SubmissionOpened,
    SubmissionSettled,
    Target,
    evolve,
    seen_by,
)
from projections import submissions


class Submissions:
    def __init__(
        self, log: Log, views: Projector, catalogue: Catalogue, blobs: Blobs, audit: Audit, accounts: OaAccounts
    ) -> None:
        self.streams = Repository(log, evolve, megabytes=8)
        self._views = views
        self._catalogue = catalogue
        self._blobs = blobs
        self._audit = audit
        self._accounts = accounts

    async def approver_named(self, username: str, requester_id: UUID) -> UUID:
        approver = await self._catalogue.named(User, username)
        if approver is None or Permission.CHAT not in self._catalogue.permissions(approver.value):
            raise Invalid("submission.no_approver", "No such person can approve. Ask for the approver's user name.")
        if approver.id == requester_id:
            raise Invalid("submission.own", "People cannot approve their own submissions. Ask who else should.")
        return approver.id

    async def filing(
        self, requester_id: UUID, approver_id: UUID, thread_id: UUID, data: bytes, target: Target, note: str
    ) -> Callable[[Change[Any]], None]:
        """Stores the copy. Returns the step that files it, in the append of the tool's result."""
        stream = self.streams.handle(uuid4())
        await stream.change(lambda change: change.add(SubmissionOpened(requester_id)), requester_id)
        blob = await self._blobs.put(stream.id, stream.cipher, data)
        filed = SubmissionFiled(requester_id, approver_id, thread_id, blob, len(data), target, note)
        return lambda change: change.also(stream).add(filed)

    async def from_thread(self, thread_id: UUID) -> list[Submission]:
        ids = await submissions.from_thread(await self._views.settled(), thread_id)
        return [state for id in ids if (state := (await self.streams.fresh(id)).state)]

    async def copy(self, stream: Stream[Submission], filed: SubmissionFiled) -> bytes:
        return await self._blobs.get(stream.id, stream.cipher, filed.blob)

    async def decide(self, stream: Stream[Submission], decision: Decide) -> None:
        decision.decide(stream.state)
        if decision.status is Status.APPROVED:
            await self._approve(stream, decision)
        else:
            await self._record(stream, decision)

    async def _approve(self, stream: Stream[Submission], decision: Decide) -> None:
        """Only the caller whose decision is appended writes. While the system is down, the submission stays open."""
        _, filed = seen_by(stream.state, decision.user_id)
        data = await self.copy(stream, filed)
        async with AsyncExitStack() as held:
            try:
                write = await self._prepare(filed, held)
            except Unavailable:
                raise
            except Refusal as refusal:
                await self._record(stream, decision, SubmissionSettled(Status.FAILED, refusal.message))
                return
            await self._record(stream, decision)
            outcome = await _attempt(write, data)
        await stream.change(lambda change: None if stream.erased else change.add(outcome))

    async def _prepare(self, filed: SubmissionFiled, held: AsyncExitStack) -> saving.Write:
        requester, target = await self._catalogue.get(User, filed.requester_id, fresh=True), filed.target
        if not (requester and requester.value.enabled):
            raise Conflict("submission.requester_gone", "The requester's account is closed, so nothing was saved.")
        if target.url != self._accounts.url:
            raise Conflict("oa.other_address", "The document system's address has changed, so nothing was saved.")
        dav = await held.enter_async_context(self._accounts.connected(filed.requester_id))
        return await saving.prepare(dav, target.path, target.replaces)

    async def _record(self, stream: Stream[Submission], decision: Decide, *outcome: SubmissionSettled) -> None:
        def decide(change: Change[Submission]) -> None:
            change.add(decision.decide(change.state), *outcome)
            self._audit.record_with(change, f"submission.{decision.status}")

        await stream.change(decide, decision.user_id)


async def _attempt(write: saving.Write, data: bytes) -> SubmissionSettled:
    try:
        async with asyncio.timeout(WRITE_TIMEOUT.total_seconds()):
            await write(data)
    except (Unanswered, TimeoutError):
        return SubmissionSettled(Status.UNKNOWN, "No answer came. Look in the document system to see if it is there.")
    except Refusal as refusal:
        return SubmissionSettled(Status.FAILED, refusal.message)
    return SubmissionSettled(Status.WRITTEN)
