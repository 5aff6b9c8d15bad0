"""The master key, which stays outside the database, and the keys that it wraps."""

import asyncio
import binascii
import contextlib
import hmac
import os
from base64 import b64decode, b64encode
from pathlib import Path
from uuid import UUID

from eventsourcing.persistence import Cipher

from app.content.disk import write_durably
from app.errors import SetupError
from app.log.cipher import KeyCipher
from projections.tables import Connection

KEY_ID_BYTES = 8
_KEY_BYTES = 32


class MasterKey:
    """The file holds one key, or more during a rotation. Whatever a key wraps begins with that key's id."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._ciphers: dict[bytes, Cipher] = {}
        self.reload()
        self.current_id = next(iter(self._ciphers))
        """The key that wraps from now on. `open_keys` makes it the one that wraps the root key."""

    def reload(self) -> None:
        self._ciphers = self._ciphers | {key_id: KeyCipher(key) for key_id, key in read_key_file(self.path).items()}

    def wrap(self, plain: bytes) -> bytes:
        key_id = self.current_id
        return key_id + self._ciphers[key_id].encrypt(plain)

    def open(self, wrapped: bytes) -> bytes:
        key_id = wrapped[:KEY_ID_BYTES]
        if key_id not in self._ciphers:
            self.reload()  # a rotation was quicker than the news of it
        if key_id not in self._ciphers:
            raise ValueError("the master key that wrapped it is not in the file")
        return self._ciphers[key_id].decrypt(wrapped[KEY_ID_BYTES:])

    def follow(self, wrapped_root: bytes) -> bytes:
        """Returns the root key, and goes on with the master key that wraps it."""
        try:
            root = self.open(wrapped_root)
        except ValueError:
            raise SetupError(
                f"The master key {self.path} is not the one that this database was sealed with. "
                "Restore the right file, or set LOBSTER_MASTER_KEY_FILE."
            ) from None
        self.current_id = wrapped_root[:KEY_ID_BYTES]
        return root

    def new_stream_key(self, stream_id: UUID) -> tuple[Cipher, bytes]:
        key = new_key()
        return KeyCipher(key), self.wrap(stream_id.bytes + key)

    def unwrap(self, stream_id: UUID, wrapped: bytes) -> Cipher:
        # The cipher takes no associated data, so the owner's id is sealed beside the key.
        plain = self.open(wrapped)
        if plain[:-_KEY_BYTES] != stream_id.bytes:
            raise ValueError("the key is another stream's")
        return KeyCipher(plain[-_KEY_BYTES:])


class Keys:
    def __init__(self, master: MasterKey, root: bytes) -> None:
        self.master = master
        self._root = root

    def digest(self, purpose: str, data: bytes) -> bytes:
        """A hash that only this installation can compute, so that a guess at `data` cannot be checked."""
        return hmac.digest(self._root, purpose.encode() + b"\0" + data, "sha256")

    def id_for(self, purpose: str, data: bytes) -> UUID:
        return UUID(bytes=self.digest(purpose, data)[:16], version=4)


async def open_keys(connection: Connection, path: Path) -> Keys:
    """Makes a master key only for a database that holds nothing. Call this under the migration lock."""
    if await connection.fetchval("select not exists (select from root_key) and not exists (select from events)"):
        with contextlib.suppress(FileExistsError):
            await asyncio.to_thread(_create, path)
        master = await asyncio.to_thread(MasterKey, path)
        await connection.execute("insert into root_key (wrapped) values ($1)", master.wrap(new_key()))
    return await read_keys(connection, path)


async def read_keys(connection: Connection, path: Path) -> Keys:
    wrapped = await connection.fetchval("select wrapped from root_key")
    if wrapped is None:
        raise SetupError("The database holds events, but its table root_key is empty. Restore a backup.")
    master = await asyncio.to_thread(MasterKey, path)
    return Keys(master, master.follow(wrapped))


def read_key_file(path: Path) -> dict[bytes, bytes]:
    """The keys by their ids, oldest first."""
    try:
        keys = [b64decode(line, validate=True) for line in path.read_bytes().split()]
    except OSError as error:
        raise SetupError(
            f"The master key {path} cannot be read: {error.strerror}. The database holds data that "
            "is sealed with it. Restore the file from a backup, or set LOBSTER_MASTER_KEY_FILE."
        ) from None
    except binascii.Error:
        keys = []
    if {len(key) for key in keys} != {_KEY_BYTES}:
        raise SetupError(f"The master key {path} is damaged: each line must be {_KEY_BYTES} bytes in base64.")
    return {hmac.digest(key, b"key id", "sha256")[:KEY_ID_BYTES]: key for key in keys}


def new_key() -> bytes:
    return os.urandom(_KEY_BYTES)


def key_file(*keys: bytes) -> bytes:
    return b"".join(b64encode(key) + b"\n" for key in keys)


def _create(path: Path) -> None:
    if not path.exists():
        write_durably(path, key_file(new_key()))
