"""Keyed hashes of search terms, which an index holds in place of words."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import blake2s
from uuid import UUID

from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes

_BLOCK = 16


class TermHasher:
    """Each scope, such as a person, has its own key.

    With one key for all, whoever had an account and a copy of the database could write a dictionary into a thread of
    their own, and then look up everybody's words.
    """

    def __init__(self, digest: Callable[[str, bytes], bytes]) -> None:
        @lru_cache(maxsize=4096)
        def cipher(scope_id: UUID) -> CipherContext:
            # AES on single blocks is a keyed function, and in this mode one call applies it to all terms of a text.
            key = digest("search terms", scope_id.bytes)
            return Cipher(algorithms.AES(key), modes.ECB()).encryptor()  # noqa: S305

        self._cipher = cipher

    def hashes(self, scope_id: UUID, terms: Iterable[str]) -> list[int]:
        """Signed 32-bit numbers, sorted so that their order tells nothing. Two terms may share one."""
        blocks = [
            term.ljust(_BLOCK) if len(term) <= _BLOCK else blake2s(term, digest_size=_BLOCK).digest()
            for term in map(str.encode, terms)
        ]
        hashed = self._cipher(scope_id).update(b"".join(blocks))
        return sorted(memoryview(hashed).cast("i")[:: _BLOCK // 4].tolist())
