"""Puts a backup in place. `accept-restore` then makes it fit to serve."""

import asyncio
import shutil
from pathlib import Path

from app.content.blob_store import open_blob_store
from app.content.blobs import Blobs
from app.content.disk import replace_durably
from app.database.migrate import migrate, require_known
from app.environment import Environment
from app.errors import SetupError
from app.evidence.folder import CheckpointFolder
from app.evidence.signing import EvidenceError, PublicKey, Signer
from app.log.keys import key_file, read_key_file, read_keys
from app.operations.backup_set import BackupSet, Manifest
from projections.tables import Connection

_VIEW_SCHEMAS = """select quote_ident(nspname) from pg_namespace
where exists (select from projectors where nspname ~ ('^' || name || '_[0-9a-f]+(_next|_old)?$'))"""
_COUNTERS = """select quote_ident(table_name), quote_ident(column_name),
    pg_get_serial_sequence(quote_ident(table_name), column_name)
from information_schema.columns
where table_schema = 'public' and (is_identity = 'YES' or column_default like 'nextval%')"""


class Restoration:
    def __init__(self, environment: Environment, source: BackupSet, given_key: Path | None) -> None:
        """Blocks. Whatever can be refused without the database is refused here, before anything is changed."""
        self.manifest = source.checked_manifest()
        require_known(self.manifest.format, "backup")
        self._environment = environment
        self._source = source
        self._keys = _keys_for(self.manifest, given_key or source.key_file, environment.master_key_file)
        public_key = PublicKey(self.manifest.public_key)
        self._saved = CheckpointFolder(source.checkpoint_dir, public_key)
        self._kept = CheckpointFolder(environment.checkpoint_dir, public_key)
        try:
            self._erased = self._saved.erased() | self._kept.erased()
            self._kept.latest()
        except EvidenceError as error:
            raise SetupError(f"{error} If the data folder is another installation's, use an empty one.") from None

    async def carry_out(self, connection: Connection) -> list[str]:
        """Replaces what the database holds, in one transaction. Returns the tables that Lobster does not know."""
        await asyncio.to_thread(self._place_keys)
        saved, blobs = self._source.blobs, Blobs(open_blob_store(self._environment))
        copied = [
            await saved.copy_all(one, blobs) for shard in await saved.shards() for one in await saved.streams_in(shard)
        ]
        if (lost := self.manifest.blobs - sum(copied)) > 0 and await contents(connection):
            raise SetupError(
                f"The backup is damaged: {lost:,} blob(s) are missing or changed. The database was left as it is. "
                "To save the rest, restore into an empty one."
            )
        async with connection.transaction():
            await _empty(connection)
            foreign = await self._load(connection)
            await migrate(connection)
            signer = Signer(await read_keys(connection, self._environment.master_key_file))
            await asyncio.to_thread(self._place_checkpoints, signer)
        return foreign

    async def _load(self, connection: Connection) -> list[str]:
        await migrate(connection, up_to=self.manifest.format)
        foreign = []
        for table in self.manifest.tables:
            if await connection.fetchval("select to_regclass('public.' || $1) is null", table.name):
                foreign.append(table.name)
            else:
                await connection.copy_to_table(
                    table.name, schema_name="public", columns=table.columns, source=self._source.table_file(table.name)
                )
        for name, column, counter in await connection.fetch(_COUNTERS):
            await connection.execute(f"select setval($1::text, max({column})) from {name}", counter)  # noqa: S608
        await connection.execute("analyze " + ", ".join(t.name for t in self.manifest.tables if t.name not in foreign))
        return foreign

    def _place_keys(self) -> None:
        """No key is ever dropped from the file, since other backups may need it."""
        path = self._environment.master_key_file
        present = read_key_file(path) if path.exists() else {}
        if missing := [key for key_id, key in self._keys.items() if key_id not in present]:
            replace_durably(path.resolve(), key_file(*missing, *present.values()))

    def _place_checkpoints(self, signer: Signer) -> None:
        """Those that survived are newer than the backup's, and know of later erasures."""
        if self._kept.latest() is None and self._saved.path.exists():
            shutil.copytree(self._saved.path, self._kept.path, dirs_exist_ok=True)
        self._kept.list_erasures(signer, self._erased)


async def contents(connection: Connection) -> str | None:
    """What a restore would destroy."""
    if await connection.fetchval("select to_regclass('events') is not null and to_regclass('root_key') is not null"):
        count = await connection.fetchval("select count(*) from events")
        return f"{count:,} events"
    if await connection.fetchval("select exists (select from pg_tables where schemaname = 'public')"):
        raise SetupError("The database holds tables that are not Lobster's. Restore into an empty one.")
    return None


async def _empty(connection: Connection) -> None:
    if await contents(connection):
        schemas = [name for (name,) in await connection.fetch(_VIEW_SCHEMAS)]
        await connection.execute(f"drop schema {', '.join(['public', *schemas])} cascade; create schema public")


def _keys_for(manifest: Manifest, *files: Path) -> dict[bytes, bytes]:
    known = {key_id: key for file in files if file.exists() for key_id, key in read_key_file(file).items()}
    if lacking := [key_id for key_id in manifest.master_key_ids if bytes.fromhex(key_id) not in known]:
        raise SetupError(
            f"The backup is sealed with the master key {lacking[0]}, which is not in {' or '.join(map(str, files))}. "
            "Name its file with --master-key."
        )
    return {key_id: key for key_id, key in known.items() if key_id.hex() in manifest.master_key_ids}
