"""Checks an evidence bundle with the public key alone. Nothing is unpacked until the whole file's seal holds."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from typing import IO, NamedTuple, cast

from msgspec import DecodeError, json

from app.evidence.archive import seal_message
from app.evidence.attachments import Request, attachments
from app.evidence.signing import EvidenceError, PublicKey
from app.log.chain import SALT_BYTES, link_digests
from domain.events import StreamErased
from domain.evidence.bundle import EVENTS, MANIFEST, SEAL_BYTES, BundledEvent, Manifest
from domain.evidence.statements import Checkpoint
from domain.evidence.tree import is_included

MAX_UNPACKED_BYTES = 32 << 30
MAX_JSON_BYTES = 128 << 20
_CHUNK_BYTES = 1 << 20
_MALFORMED = (zipfile.BadZipFile, zlib.error, DecodeError, ValueError, KeyError, EOFError, OverflowError, RuntimeError)


class Findings(NamedTuple):
    manifest: Manifest
    checkpoint: Checkpoint
    erased: bool


def inspect_bundle(file: IO[bytes], key: PublicKey) -> Findings:
    """Raises EvidenceError at the first fault."""
    _check_seal(file, key)
    try:
        with zipfile.ZipFile(file) as archive:
            _check_bounds(archive.infolist())
            with archive.open(MANIFEST) as member:
                manifest = json.decode(member.read(MAX_JSON_BYTES), type=Manifest)
            checkpoint = key.read(Checkpoint, manifest.checkpoint, "the bundle")
            last_hash, erased = _check_events(archive, manifest)
        proof, root = [bytes.fromhex(digest) for digest in manifest.proof], bytes.fromhex(checkpoint.root)
    except _MALFORMED as error:
        raise EvidenceError(f"It is malformed: {error!r:.200}") from None
    if not is_included(last_hash, manifest.position - 1, proof, checkpoint.size, root):
        raise EvidenceError("Its last event is not in its checkpoint.")
    return Findings(manifest, checkpoint, erased)


def _check_seal(file: IO[bytes], key: PublicKey) -> None:
    digest, left = hashlib.sha256(), file.seek(0, os.SEEK_END) - SEAL_BYTES
    file.seek(0)
    while left > 0 and (chunk := file.read(min(left, _CHUNK_BYTES))):
        digest.update(chunk)
        left -= len(chunk)
    if not key.signed(seal_message(digest.hexdigest()), file.read(SEAL_BYTES).decode("latin-1")):
        raise EvidenceError("It was changed or cut short, or was signed with another key.")


def _check_bounds(members: list[zipfile.ZipInfo]) -> None:
    """`zipfile` unpacks no more than a member declares, and only with deflate does it do so bit by bit."""
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise EvidenceError(f"It unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB.")
    if any(member.compress_type != zipfile.ZIP_DEFLATED for member in members):
        raise EvidenceError("It has a member that is not deflated.")
    if len({member.filename for member in members}) < len(members):
        raise EvidenceError("It has two members of one name.")


def _check_events(archive: zipfile.ZipFile, manifest: Manifest) -> tuple[bytes, bool]:
    """Returns the last hash, and whether the thread is erased."""
    digest, version, erased, members = b"", 0, False, set(archive.namelist())
    unavailable, first_lack = set(manifest.unavailable), None
    for version, event in enumerate(_events(archive), 1):
        salted_digest = bytes.fromhex(event.salted_digest)
        digests = bytes.fromhex(event.ciphertext_digest), salted_digest
        digest = link_digests(digest, manifest.thread_id, version, event.topic, event.clear.encode(), *digests)
        if (event.version, event.hash) != (version, digest.hex()):
            raise EvidenceError(f"Version {version} is missing, or does not match its hash.")
        if event.sealed is None:
            first_lack = first_lack or (f"the content of version {version}" if salted_digest else None)
        elif _salted_digest(event.salt or "", event.sealed) != salted_digest:
            raise EvidenceError(f"The content of version {version} does not match its digest.")
        for path, attachment in attachments(manifest.thread_id, event).items():
            if path not in members:
                first_lack = first_lack or (None if path in unavailable else path)
            elif isinstance(attachment, Request):
                _check_request(archive, path, attachment)
        erased = event.topic == StreamErased.topic
    if version != manifest.version:
        raise EvidenceError(f"It has {version} events, not {manifest.version}.")
    if first_lack and not erased:
        raise EvidenceError(f"It lacks {first_lack}, and no erasure is on record.")
    return digest, erased


def _salted_digest(salt_in_hex: str, sealed: str) -> bytes | None:
    """The salt's length is fixed, or the start of the content could be passed off as salt."""
    salt = bytes.fromhex(salt_in_hex)
    return hashlib.sha256(salt + sealed.encode()).digest() if len(salt) == SALT_BYTES else None


def _events(archive: zipfile.ZipFile) -> Iterator[BundledEvent]:
    with archive.open(EVENTS) as member:
        while line := member.readline(MAX_JSON_BYTES):
            yield json.decode(line, type=BundledEvent)


def _check_request(archive: zipfile.ZipFile, path: str, request: Request) -> None:
    with archive.open(path) as member:
        digest = hashlib.file_digest(cast(BufferedIOBase, member), "sha256")
    if digest.hexdigest() != request.digest:
        raise EvidenceError(f"{path} is not the request that was recorded.")
