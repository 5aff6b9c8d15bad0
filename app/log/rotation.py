"""Replaces the master key. Only wrapped keys change: the log, the signing key and keyed hashes stay as they are.

The file holds every key that may be in use, and the root key's wrapping says which is current. So whichever
step is cut short, everything still opens.
"""

import asyncio
from uuid import UUID

import asyncpg

from app.content.disk import replace_durably
from app.errors import SetupError
from app.log.keys import KEY_ID_BYTES, MasterKey, key_file, new_key, read_key_file
from app.log.log import Log
from app.log.pages import PAGE
from app.log.writer import EVERYTHING
from projections.tables import Connection

_HINT = "master_key"
_OUTDATED = f"substring(wrapped for {KEY_ID_BYTES}) <> $1"


class KeyFollower:
    """Has a running node wrap new keys with whichever master key is current."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._stale = asyncio.Event()
        self._stale.set()
        log.hint_listeners.append(self._hear)

    async def follow(self) -> None:
        await self._stale.wait()
        self._stale.clear()
        try:
            wrapped_root = await self._log.pool.fetchval("select wrapped from root_key")
            await asyncio.to_thread(self._log.keys.master.follow, wrapped_root)
        except Exception:
            self._stale.set()
            raise

    def _hear(self, hint: str) -> None:
        if hint in (_HINT, EVERYTHING):
            self._stale.set()


class Rotation:
    """Give it a connection of its own. That holds a lock until it closes, so one step runs at a time."""

    def __init__(self, connection: Connection, master: MasterKey) -> None:
        self._connection = connection
        self._master = master

    async def add(self) -> bytes:
        """Returns the new key's id. A key that was added and is not yet in use stays the new one."""
        keys = await self._begin()
        if list(keys)[-1] == self._master.current_id:
            await self._write(*keys.values(), new_key())
        return list(await asyncio.to_thread(read_key_file, self._master.path))[-1]

    async def rotate(self) -> int:
        """Makes the file's last key the current one. Returns how many stream keys were wrapped again."""
        keys, master = await self._begin(), self._master
        if len(keys) == 1:
            raise SetupError(f"{master.path} holds no new key. Run `lobster master-key add` first.")
        root = master.open(await self._connection.fetchval("select wrapped from root_key"))
        master.current_id = list(keys)[-1]
        sql = "update root_key set wrapped = $1 returning pg_notify('log', $2)"
        await self._connection.execute(sql, master.wrap(root), _HINT)
        return await self._rewrap_all()

    async def retire(self) -> list[bytes]:
        """Returns the ids of the keys that left the file."""
        keys = await self._begin()
        *old_ids, new_id = keys
        if new_id != self._master.current_id:
            raise SetupError("The new key is not in use yet. Run `lobster master-key rotate` first.")
        for key_id in old_ids:
            await self._bar(key_id)
        await self._rewrap_all()
        await self._write(keys[new_id])
        return old_ids

    async def _begin(self) -> dict[bytes, bytes]:
        await self._connection.execute("select pg_advisory_lock('root_key'::regclass::bigint)")
        await asyncio.to_thread(self._master.reload)
        self._master.follow(await self._connection.fetchval("select wrapped from root_key"))
        return await asyncio.to_thread(read_key_file, self._master.path)

    async def _bar(self, key_id: bytes) -> None:
        """A node that slept through the rotation must fail to append, not seal a thread with a key that is gone."""
        name = f"not_wrapped_by_{key_id.hex()}"
        try:
            await self._connection.execute(
                f"""set local lock_timeout = '500ms';  -- appends queue behind this
                alter table stream_keys drop constraint if exists {name}, add constraint {name}
                check (substring(wrapped for {KEY_ID_BYTES}) <> '\\x{key_id.hex()}') not valid"""
            )
        except asyncpg.LockNotAvailableError:
            raise SetupError("A backup or a verification is reading the keys. Try again when it is done.") from None

    async def _rewrap_all(self) -> int:
        count, current_id = 0, self._master.current_id
        while await self._connection.fetchval(f"select exists (select from stream_keys where {_OUTDATED})", current_id):  # noqa: S608
            after: UUID | None = None
            while rewrapped := await self._rewrap_page(after):
                count, after = count + len(rewrapped), rewrapped[-1]
            await asyncio.sleep(0.05)
        return count

    async def _rewrap_page(self, after: UUID | None) -> list[UUID]:
        """Skips a key that is being erased: to wait for it could deadlock with the append."""
        async with self._connection.transaction():
            rows = await self._connection.fetch(
                f"""select originator_id, wrapped from stream_keys where {_OUTDATED} and originator_id >= $2
                order by originator_id limit $3 for update skip locked""",  # noqa: S608
                *(self._master.current_id, after or UUID(int=0), PAGE),
            )
            await self._connection.executemany(
                "update stream_keys set wrapped = $2 where originator_id = $1",
                [(stream_id, self._rewrapped(stream_id, wrapped)) for stream_id, wrapped in rows],
            )
        return [stream_id for stream_id, _ in rows]

    def _rewrapped(self, stream_id: UUID, wrapped: bytes) -> bytes:
        try:
            return self._master.wrap(self._master.open(wrapped))
        except ValueError:
            raise SetupError(f"No key in {self._master.path} opens the key of stream {stream_id}.") from None

    async def _write(self, *keys: bytes) -> None:
        path = self._master.path
        try:
            await asyncio.to_thread(lambda: replace_durably(path.resolve(), key_file(*keys)))
        except OSError as error:
            raise SetupError(f"The master key {path} cannot be written: {error.strerror}.") from None
