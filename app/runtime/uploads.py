"""Takes a person's file into a thread. Scanned pages are written out by a model that sees, if there is one."""

import asyncio
import re
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import uuid4

from app.content.reading import Document, Picture, scan_marker
from app.content.workspace import Workspace
from app.log.change import Change
from app.log.stream import Stream
from app.runtime.budgets import Budgets
from app.runtime.errands import Errands
from app.runtime.routing import Routing
from app.runtime.steps import apply
from domain.agents import prompt
from domain.configuration import Item
from domain.errors import Invalid
from domain.identity.users import User
from domain.models import quotas
from domain.models.profiles import Model
from domain.thread import files
from domain.thread.access import owned
from domain.thread.events import CallStatus, FileEvent, Purpose
from domain.thread.state import Thread

_PAGES_AT_ONCE = 4
_MARKERS = re.compile(r"^\[Page [^\n]*\]$", re.MULTILINE)


class Uploads(NamedTuple):
    routing: Routing
    budgets: Budgets
    workspace: Workspace
    errands: Errands

    async def add(
        self, stream: Stream[Thread], user: Item[User], name: str, data: bytes
    ) -> tuple[FileEvent, list[int]]:
        """Returns the file, and the numbers of any scanned pages that could not be read."""
        thread, file_id = owned(stream.state, user.id), uuid4()
        files.check_room(thread)
        document = await self.workspace.reader.read(files.upload_name(name), data)
        unread: list[int] = []
        if document.scans:
            document, unread = await self._transcribed(stream, thread, user, document)
        content, opening = await self.workspace.store(stream, data, document)

        def decide(change: Change[Thread]) -> FileEvent:
            owned(change.state, user.id)
            apply(files.AddUpload(file_id, name, content, opening), change)
            return files.with_id(owned(change.state, user.id), file_id)

        return await stream.change(decide, user.id), unread

    async def _transcribed(
        self, stream: Stream[Thread], thread: Thread, user: Item[User], document: Document
    ) -> tuple[Document, list[int]]:
        seeing = [model for model in self.routing.usable(user).values() if model.value.images]
        healthy = self.routing.breakers.healthy
        model = min(seeing, key=lambda model: (not healthy(model), model.id != thread.model_id), default=None)
        if model:
            quotas.check(await self.budgets.of(user), datetime.now(UTC))
        turn = asyncio.Semaphore(_PAGES_AT_ONCE)

        async def page(model: Item[Model], picture: Picture) -> str | None:
            async with turn:
                image = await self.workspace.store_picture(stream, picture)
                answer = await self.errands.ask(
                    stream, user, Purpose.TRANSCRIPTION, model, prompt.TRANSCRIBE, "The page:", [image]
                )
            return answer.unmasked()[0] if answer.status is CallStatus.OK else None

        scans = document.scans
        texts = await asyncio.gather(*(page(model, scan) for scan in scans.values())) if model else [None] * len(scans)
        unread = [number for number, text in zip(scans, texts, strict=True) if text is None]
        if len(unread) == len(scans) and not _MARKERS.sub("", document.text).strip():
            why = (
                f"the model {model.value.name} could not read it" if model else "no model that sees pictures is set up"
            )
            raise Invalid("file.scanned", f"This file is a scan with no text in it, and {why}.")
        text = document.text
        for number, written in zip(scans, texts, strict=True):
            text = text.replace(scan_marker(number), written or "[This page is a scan that could not be read.]")
        return Document.of(document.media_type, text), unread
