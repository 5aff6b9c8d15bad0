"""Keyed hashes of search terms, which an index holds in place of words."""

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import ArrayLike, NDArray


class TermHasher:
    def __init__(self, key: bytes) -> None:
        # AES on single blocks is a keyed function, and in this mode one call applies it to all terms.
        self._cipher = Cipher(algorithms.AES(key), modes.ECB())  # noqa: S305

    def hashes(self, terms: ArrayLike) -> NDArray[np.uint64]:
        """Numbers of 32 bits, in the order of the terms. Two terms may share one."""
        blocks = np.asarray(terms, "<u8").repeat(2).tobytes()
        return np.frombuffer(self._cipher.encryptor().update(blocks), "<u4")[::4].astype(np.uint64)
