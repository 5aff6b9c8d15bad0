"""The layout of a stored event, and the hash that chains it to the one before. See docs/formats.md."""

from hashlib import sha256
from typing import NamedTuple
from uuid import UUID

FORMAT = b"\x01"
SALT_BYTES = 16
_DIGEST_BYTES = 32
_NO_DIGEST = bytes(_DIGEST_BYTES)


class State(NamedTuple):
    """The `state` column. An event with nothing to seal has no digest and no ciphertext."""

    clear: bytes
    salted_digest: bytes = b""
    ciphertext: bytes = b""

    def join(self) -> bytes:
        return b"".join((FORMAT, self.clear, b"\n", self.salted_digest, self.ciphertext))

    @classmethod
    def split(cls, state: bytes) -> "State":
        return cls(*parts_of(state))


def parts_of(state: bytes) -> tuple[bytes, bytes, bytes]:
    """The fields of `State` in a plain tuple, which matters where every event of the log is read."""
    head, line_feed, sealed = state.partition(b"\n")
    if not line_feed or state[0] != FORMAT[0]:
        raise ValueError("the event has an unknown format")
    if not sealed:
        return head[1:], b"", b""
    if not (ciphertext := sealed[_DIGEST_BYTES:]):
        raise ValueError("the event's sealed part is cut short")
    return head[1:], sealed[:_DIGEST_BYTES], ciphertext


def link(previous: bytes | None, stream_id: UUID, version: int, topic: str, state: bytes) -> bytes:
    """Needs no key."""
    clear, salted_digest, ciphertext = parts_of(state)
    return link_digests(previous, stream_id, version, topic, clear, sha256(ciphertext).digest(), salted_digest)


def link_digests(
    previous: bytes | None,
    stream_id: UUID,
    version: int,
    topic: str,
    clear: bytes,
    ciphertext_digest: bytes,
    salted_digest: bytes,
) -> bytes:
    """Only the last two fields vary in length, and a topic holds no line feed."""
    fields = (
        FORMAT,
        stream_id.bytes,
        version.to_bytes(8),
        previous or _NO_DIGEST,
        ciphertext_digest,
        salted_digest or _NO_DIGEST,
        topic.encode(),
        b"\n",
        clear,
    )
    return sha256(b"".join(fields)).digest()
