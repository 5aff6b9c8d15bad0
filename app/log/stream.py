"""One stream in memory: its folded state and its draft, as of a known head."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from itertools import repeat
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import UUID

from eventsourcing.persistence import Cipher
from msgspec import json

from app.log.change import Change
from app.log.log import Log
from app.log.mapper import KEYLESS
from app.log.pages import PAGE, page_sql
from app.log.writer import StreamChange
from domain.errors import NotFound, Refusal, Unavailable
from domain.events import Record
from domain.thread.drafts import Piece

S = TypeVar("S")
T = TypeVar("T")
Listener = Callable[[Sequence[Record | Piece]], None]

_MAX_ATTEMPTS = 100
_decode_piece = json.Decoder(Piece).decode

_PAGE = page_sql("originator_version", "topic, state", "originator_id = $3")
# One statement, so that the events, the draft and the key come from one snapshot.
_READ = f"""
select coalesce(versions, '{{}}'), coalesce(topics, '{{}}'), coalesce(states, '{{}}'),
    (select hash from events where originator_id = $3 and originator_version = versions[cardinality(versions)]),
    array(select sealed from drafts where originator_id = $3 and (start >= $4 or versions is not null) order by start),
    (select wrapped from stream_keys where originator_id = $3),
    (select min(originator_version) from events
        where originator_id = $3 and originator_version > coalesce(versions[cardinality(versions)], $1))
from (
    select array_agg(originator_version) as versions, array_agg(topic) as topics, array_agg(state) as states
    from ({_PAGE}) as page
) as new
"""  # noqa: S608 - no outside text is in it


class _Page(NamedTuple):
    versions: list[int]
    topics: list[str]
    states: list[bytes]
    hash: bytes | None
    pieces: list[bytes]
    key: bytes | None
    following: int | None
    """The first version of the next page."""


class Head(NamedTuple):
    version: int = 0
    hash: bytes | None = None
    draft_length: int = 0


class Stream(Generic[S]):
    """The state may be behind the log. An append finds that out; so does `refresh`."""

    def __init__(
        self,
        log: Log,
        stream_id: UUID,
        evolve: Callable[[S | None, Record], S | None],
        on_growth: Callable[["Stream[S]"], None],
    ) -> None:
        self.log = log
        self.id = stream_id
        self.evolve = evolve
        self.state: S | None = None
        self.head = Head()
        self.draft: list[Piece] = []
        self.mapper = KEYLESS
        self.stale = True
        self.loading = 0
        self.stored_bytes = 0
        self.listeners: set[Listener] = set()
        """Told of each committed event and piece, in order. They must not raise."""
        self.memo: Any = None
        """Work derived from the content. It is dropped with the key."""
        self._queued = 0, 0
        self._on_growth = on_growth
        self._lock = asyncio.Lock()

    @property
    def erased(self) -> bool:
        return self.head.version > 0 and self.mapper is KEYLESS

    @property
    def cipher(self) -> Cipher:
        if self.mapper.cipher is None:
            raise NotFound("stream")
        return self.mapper.cipher

    @property
    def queue_position(self) -> int:
        """Where its run waits for a model, or 0. A position holds only until the stream's next event."""
        version, position = self._queued
        return position if version == self.head.version else 0

    def announce(self, version: int, queue_position: int) -> None:
        if version >= self._queued[0] and (version, queue_position) != self._queued:
            self._queued = version, queue_position
            for listener in tuple(self.listeners):
                listener(())

    async def refresh(self) -> None:
        async with self._lock:
            await self._catch_up()

    async def change(self, decide: Callable[[Change[S]], T], actor_id: UUID | None = None) -> T:
        """Appends what `decide` adds, and returns what it returns. It may be called several times.

        A refusal or a decision to do nothing has no append to check it, so it stands only once it has been
        made on state that was just read.
        """
        async with self._lock:
            checked = False
            for _ in range(_MAX_ATTEMPTS):
                change = Change(self, datetime.now(UTC), actor_id)
                try:
                    result = decide(change)
                except Refusal:
                    if checked:
                        raise
                else:
                    changes = [one for one in (change, *change.others) if one.records or one.piece]
                    if await self._append(changes) if changes else checked:
                        return result
                for one in (change, *change.others):
                    await one.stream._catch_up()
                checked = True
        raise Unavailable("log.contended", "Too many changes arrived at once. Try again.")

    async def secrets(self) -> dict[str, str]:
        rows = await self.log.pool.fetch("select name, sealed from secrets where originator_id = $1", self.id)
        return {name: self.cipher.decrypt(sealed).decode() for name, sealed in rows}

    def _append(self, changes: Sequence[Change[Any]]) -> asyncio.Future[bool]:
        sealed = [change.seal() for change in changes]

        def on_commit() -> None:
            for change, stored in zip(changes, sealed, strict=True):
                change.stream._adopt(change, stored)

        return self.log.writer.append(sealed, on_commit)

    def _adopt(self, change: Change[S], stored: StreamChange) -> None:
        if self.head != change.base:  # a read got there first
            return
        self.state = change.state
        self.mapper = KEYLESS if change.erases else change.mapper
        self.stale &= change.base.version > 0
        if change.closes_draft:
            self.draft = []
        self.stored_bytes += sum(len(state) for _, state, _ in stored.events)
        digest = stored.events[-1][2] if stored.events else self.head.hash
        self._advance(change.version, digest, change.records, [change.piece] if change.piece else [])

    async def _catch_up(self) -> None:
        self.stale = False  # first, so that a hint that comes during the read is not lost
        self.loading += 1
        try:
            while not await self._read_pages():
                pass
        except BaseException:
            self.stale = True
            raise
        finally:
            self.loading -= 1

    async def _read_pages(self) -> bool:
        """The database reads each page while the one before is folded. Returns False if an append got in between."""
        head = self.head
        page = await self._fetch(head, head.version + 1)
        while self.head == head:
            if page.following is None:
                self._fold(page)
                return True
            reached = Head(page.versions[-1]) if page.versions else head
            fetching = asyncio.ensure_future(self._fetch(reached, page.following))
            try:
                await asyncio.sleep(0)  # lets it ask
                if self.head == head:
                    if not self._fold(page):
                        return True
                    head = self.head
            finally:
                page = await fetching
        return False

    async def _fetch(self, head: Head, first: int) -> _Page:
        [row] = await self.log.pool.fetch(_READ, head.version, first - 1 + PAGE, self.id, head.draft_length)
        return _Page(*row)

    def _fold(self, page: _Page) -> bool:
        """Returns False if the id is that of another kind of stream."""
        if not (page.versions or page.pieces):
            return True
        mapper = self.mapper if self.mapper.cipher and page.key else self.log.mapper(self.id, page.key)
        records = list(map(mapper.read, repeat(self.id), page.versions, page.topics, page.states))
        head, state, evolve = self.head, self.state, self.evolve
        for record in records:
            state = evolve(state, record)
            if state is None and record.originator_version == 1:
                return False
        self.state, self.mapper = state, mapper
        pieces = [] if page.following else [_decode_piece(self.cipher.decrypt(sealed)) for sealed in page.pieces]
        if records:
            head, self.draft = Head(page.versions[-1], page.hash), []
            self.stored_bytes += sum(map(len, page.states))
        self._advance(head.version, head.hash, records, pieces)
        return True

    def _advance(self, version: int, digest: bytes | None, records: list[Record], pieces: list[Piece]) -> None:
        self.draft += pieces
        self.head = Head(version, digest, self.draft[-1].end if self.draft else 0)
        if self.erased:
            self.memo = None
        if records:
            self._on_growth(self)
        news: list[Record | Piece] = [*records, *pieces]
        for listener in tuple(self.listeners):
            listener(news)
