"""Keyed hashes of search terms, which an index holds in place of words."""

from array import array
from collections.abc import Callable, Iterable
from functools import lru_cache
from uuid import UUID
from zlib import crc32

from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes

_BLOCK = 16


class TermHasher:
    """Each scope, such as a person, has its own key.

    With one key for all, whoever had an account and a copy of the database could write a dictionary into a thread of
    their own, and then look up everybody's words.
    """

    def __init__(self, digest: Callable[[str, bytes], bytes]) -> None:
        @lru_cache(maxsize=16_384)  # an auditor's search goes through every owner
        def cipher(scope_id: UUID) -> CipherContext:
            # AES on single blocks is a keyed function, and in this mode one call applies it to all terms of a text.
            key = digest("search terms", scope_id.bytes)
            return Cipher(algorithms.AES(key), modes.ECB()).encryptor()  # noqa: S305

        self._cipher = cipher

    def hashes(self, scope_id: UUID, terms: Iterable[str]) -> list[int]:
        """Signed 32-bit numbers, sorted so that their order tells nothing. Two terms may share one."""
        checksums = array("I", map(crc32, map(str.encode, terms)))  # so that every term fits in one block
        blocks = array("I", bytes(_BLOCK * len(checksums)))
        blocks[:: _BLOCK // 4] = checksums
        return sorted(array("i", self._cipher(scope_id).update(blocks.tobytes()))[:: _BLOCK // 4])
