"""A backup's folder: the tables as PostgreSQL's COPY text, the blobs, the checkpoints, and a manifest."""

import hashlib
from datetime import datetime
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from app.content.blob_store import FolderStore
from app.content.blobs import Blobs
from app.content.disk import write_durably
from app.errors import SetupError

Identifier = Annotated[str, Meta(pattern="^[a-z_][a-z0-9_]*$")]


class SavedTable(Struct, frozen=True):
    name: Identifier
    columns: list[str]
    sha256: str


class Manifest(Struct, frozen=True):
    made_at: datetime
    release: str
    format: int
    events: int
    blobs: int
    master_key_ids: list[str]
    """Of the keys that wrap something in the tables."""
    public_key: str
    tables: list[SavedTable]


class BackupSet(NamedTuple):
    """Its methods block."""

    path: Path

    @property
    def blobs(self) -> Blobs:
        return Blobs(FolderStore(self.path / "blobs"))

    @property
    def checkpoint_dir(self) -> Path:
        return self.path / "checkpoints"

    @property
    def key_file(self) -> Path:
        return self.path / "master.key"

    def table_file(self, name: str) -> Path:
        return self.path / "tables" / f"{name}.tsv"

    def digest(self, table: str) -> str:
        with self.table_file(table).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def finish(self, manifest: Manifest) -> None:
        """The manifest is written last, so a folder that has one is whole."""
        write_durably(self.path / "manifest.json", msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")

    def checked_manifest(self) -> Manifest:
        try:
            manifest = msgspec.json.decode((self.path / "manifest.json").read_bytes(), type=Manifest)
            changed = [table.name for table in manifest.tables if self.digest(table.name) != table.sha256]
        except (OSError, msgspec.DecodeError) as error:
            raise SetupError(f"{self.path} is not a whole backup: {error}") from None
        if changed:
            raise SetupError(f"The backup is damaged: {self.table_file(changed[0])} is not as it was written.")
        return manifest
