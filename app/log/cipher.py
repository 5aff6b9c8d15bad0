"""AES-256-GCM in the layout of the `eventsourcing` library's `AESCipher`: nonce, tag, data."""

import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from eventsourcing.persistence import Cipher


class KeyCipher(Cipher):
    """It expands its key once. `AESCipher` does so for every message, which doubles the cost of a short one."""

    def __init__(self, key: bytes) -> None:
        self._aes = AESGCM(key)

    def encrypt(self, plaintext: bytes) -> bytes:
        sealed = memoryview(self._aes.encrypt(nonce := os.urandom(12), plaintext, None))
        return b"".join((nonce, sealed[-16:], sealed[:-16]))

    def decrypt(self, ciphertext: bytes) -> bytes:
        try:
            return self._aes.decrypt(ciphertext[:12], ciphertext[28:] + ciphertext[12:28], None)
        except InvalidTag:
            raise ValueError("the ciphertext is damaged, or is another key's") from None
