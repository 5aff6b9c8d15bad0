"""The master key, which stays outside the database, and the keys that it wraps."""

import asyncio
import binascii
import contextlib
import hmac
import os
from base64 import b64decode, b64encode
from pathlib import Path
from uuid import UUID

from eventsourcing.cryptography import AESCipher
from eventsourcing.persistence import Cipher
from eventsourcing.utils import Environment

from app.content.disk import write_durably
from app.errors import SetupError
from projections.tables import Connection

_KEY_BYTES = 32


class MasterKey:
    def __init__(self, path: Path) -> None:
        try:
            key = b64decode(path.read_bytes().strip(), validate=True)
        except OSError as error:
            raise SetupError(
                f"The master key {path} cannot be read: {error.strerror}. The database holds data that "
                "is sealed with it. Restore the file from a backup, or set LOBSTER_MASTER_KEY_FILE."
            ) from None
        except binascii.Error:
            key = b""
        if len(key) != _KEY_BYTES:
            raise SetupError(f"The master key {path} is damaged: it must be {_KEY_BYTES} bytes in base64.")
        self.cipher = _cipher(key)

    def new_stream_key(self, stream_id: UUID) -> tuple[Cipher, bytes]:
        key = os.urandom(_KEY_BYTES)
        return _cipher(key), self.cipher.encrypt(stream_id.bytes + key)

    def unwrap(self, stream_id: UUID, wrapped: bytes) -> Cipher:
        # The cipher takes no associated data, so the owner's id is sealed beside the key.
        plain = self.cipher.decrypt(wrapped)
        if plain[:-_KEY_BYTES] != stream_id.bytes:
            raise ValueError("the key is another stream's")
        return _cipher(plain[-_KEY_BYTES:])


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
    wrapped = await connection.fetchval("select wrapped from root_key")
    if wrapped is None:
        if await connection.fetchval("select exists (select from events)"):
            raise SetupError("The database holds events, but its table root_key is empty. Restore a backup.")
        with contextlib.suppress(FileExistsError):
            await asyncio.to_thread(_create, path)
    master = await asyncio.to_thread(MasterKey, path)
    if wrapped is None:
        wrapped = master.cipher.encrypt(os.urandom(_KEY_BYTES))
        await connection.execute("insert into root_key (wrapped) values ($1)", wrapped)
    try:
        return Keys(master, master.cipher.decrypt(wrapped))
    except ValueError:
        raise SetupError(
            f"The master key {path} is not the one that this database was sealed with. "
            "Restore the right file, or set LOBSTER_MASTER_KEY_FILE."
        ) from None


def _create(path: Path) -> None:
    if not path.exists():
        write_durably(path, b64encode(os.urandom(_KEY_BYTES)) + b"\n")


def _cipher(key: bytes) -> Cipher:
    return AESCipher(Environment(env={AESCipher.CIPHER_KEY: b64encode(key).decode()}))
