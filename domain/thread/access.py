"""Who may reach a thread. Every route to a thread's content passes through here."""

from uuid import UUID

from domain.errors import NotFound
from domain.thread.state import Thread


def owned(thread: Thread | None, user_id: UUID) -> Thread:
    if thread is None or thread.owner_id != user_id or thread.deleted:
        raise NotFound("thread")
    return thread
