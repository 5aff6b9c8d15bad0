"""Ed25519 signatures. A signed statement is one line: its label, its JSON, and the signature of both in hex."""

from typing import TypeVar

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from msgspec import json

from app.log.keys import Keys
from domain.evidence.statements import Statement

S = TypeVar("S", bound=Statement)


class EvidenceError(Exception):
    """The record is not what was signed. The message says where."""


class PublicKey:
    def __init__(self, in_hex: str) -> None:
        self.hex = in_hex
        self._key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(in_hex))

    def signed(self, message: bytes, signature: str) -> bool:
        try:
            self._key.verify(raw := bytes.fromhex(signature), message)
        except (InvalidSignature, ValueError):
            return False
        return raw.hex() == signature  # one spelling, so that no byte can change unnoticed

    def read(self, kind: type[S], line: str, source: object) -> S:
        message, _, signature = line.strip().rpartition(" ")
        label, _, fields = message.partition(" ")
        if label != kind.label or not self.signed(message.encode(), signature):
            raise EvidenceError(f"A {kind.label} in {source} is damaged, or was signed with another key.")
        return json.decode(fields, type=kind)


class Signer:
    """Its key comes from the root key, so every node has it, and it outlives the master key."""

    def __init__(self, keys: Keys) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(keys.digest("signing key", b""))
        self.public_key = PublicKey(self._key.public_key().public_bytes_raw().hex())

    def sign(self, message: bytes) -> str:
        return self._key.sign(message).hex()

    def line(self, statement: Statement) -> str:
        """The same statement always gives the same line."""
        message = message_of(statement)
        return f"{message.decode()} {self.sign(message)}"


def message_of(statement: Statement) -> bytes:
    return b"%b %b" % (statement.label.encode(), json.encode(statement))
