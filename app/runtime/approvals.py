"""A decision on a call in someone else's thread, by a person with the role that its tool names."""

from typing import NamedTuple
from uuid import UUID

from app.configuration.catalogue import Catalogue
from app.log.change import Change
from app.log.origin import origin
from app.log.stream import Stream
from app.runtime.loop import Loop
from app.runtime.runner import Runner
from app.runtime.steps import apply
from domain.configuration import Item
from domain.errors import Conflict
from domain.events import Code
from domain.identity.users import User
from domain.thread.access import owned
from domain.thread.events import Trigger
from domain.thread.pending import Decision, ResolveRequest
from domain.thread.state import Thread


class Approvals(NamedTuple):
    catalogue: Catalogue
    runner: Runner

    async def resolve(
        self, stream: Stream[Thread], approver: Item[User], request_id: UUID, decision: Decision, text: str
    ) -> None:
        """The run that follows is the owner's, with the owner's tools and credentials."""
        owner = await self.catalogue.get(User, stream.state.owner_id, fresh=True) if stream.state else None
        if owner is None or not owner.value.enabled:
            raise Conflict("request.closed", "The person who asked no longer has an account here.")
        assert owner.id != approver.id

        def opening(loop: Loop, change: Change[Thread]) -> None:
            if not loop.setup.fits(owned(change.state, owner.id)):
                raise Conflict("request.closed", "The agent that asked is no longer open to the person.")
            start = loop.setup.start(Trigger.PENDING_RESOLVED, self.runner.node)
            method = Code(origin.get().signed_in_with) or None
            apply(ResolveRequest(request_id, decision, text, change.at, start, method, approver.value.roles), change)

        await self.runner.start(stream, owner, opening, approver.id)
