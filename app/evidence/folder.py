"""Checkpoints outside the database, and the erasures that a restore must apply again. Nodes may share the folder.

Each checkpoint covers the whole log, so the latest and one for each hour are enough. All of this blocks.
"""

import fcntl
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar
from uuid import UUID

from app.content.disk import replace_durably
from app.evidence.signing import PublicKey, Signer
from domain.evidence.statements import Checkpoint, ListedErasure, Statement

S = TypeVar("S", bound=Statement)

_MAX_LINE_BYTES = 4096


class CheckpointFolder:
    def __init__(self, path: Path, key: PublicKey) -> None:
        self.path = path
        self._key = key

    def latest(self) -> Checkpoint | None:
        file = self.path / "latest"
        return self._key.read(Checkpoint, file.read_text("ascii", "replace"), file) if file.exists() else None

    def checkpoints(self) -> list[Checkpoint]:
        return [*self._read("hourly", Checkpoint), *filter(None, [self.latest()])]

    def erased(self) -> set[UUID]:
        return {erasure.stream_id for erasure in self._read("erasures", ListedErasure)}

    def keep(self, signer: Signer, checkpoint: Checkpoint, erased: Sequence[UUID]) -> None:
        """`latest` is written last, so that after a crash the rest is written again."""
        self.path.mkdir(mode=0o700, exist_ok=True)
        with (self.path / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            before = self.latest()
            if before and before.number >= checkpoint.number:
                return
            line = signer.line(checkpoint)
            if erased:
                self._append("erasures", [signer.line(ListedErasure(stream_id)) for stream_id in erased])
            if before is None or f"{before.at:%F %H}" != f"{checkpoint.at:%F %H}":
                self._append("hourly", [line])
            replace_durably(self.path / "latest", f"{line}\n".encode())

    def list_erasures(self, signer: Signer, erased: Iterable[UUID]) -> None:
        """For a folder that no server uses."""
        if unlisted := set(erased) - self.erased():
            self.path.mkdir(mode=0o700, exist_ok=True)
            self._append("erasures", [signer.line(ListedErasure(stream_id)) for stream_id in unlisted])

    def _read(self, name: str, kind: type[S]) -> Iterator[S]:
        if (file := self.path / name).exists():
            with file.open(encoding="ascii", errors="replace") as lines:
                yield from (self._key.read(kind, line, file) for line in lines if line.endswith("\n"))

    def _append(self, name: str, lines: Sequence[str]) -> None:
        """First drops the unfinished line that a crash may have left."""
        with (self.path / name).open("a+b") as file:
            start = file.seek(max(0, file.tell() - _MAX_LINE_BYTES))
            file.truncate(start + file.read().rfind(b"\n") + 1)
            file.write("".join(f"{line}\n" for line in lines).encode())
            file.flush()
            os.fsync(file.fileno())
