"""Writes one consistent backup while servers run.

The order makes it consistent. Checkpoints come first, so none is ahead of the tables. The tables are one snapshot.
A blob is stored before its event and never changes, so the only one that can be missing is of a stream that was
erased since. The backup lists those erasures, and a restore applies them.
"""

import asyncio
import shutil
from datetime import UTC, datetime
from importlib.metadata import version
from typing import NamedTuple
from uuid import UUID

from app.content.blob_store import open_blob_store
from app.content.blobs import Blobs
from app.content.disk import sync, write_durably
from app.database.connections import UNHURRIED, connect, open_pool
from app.database.migrate import format_of
from app.environment import Environment
from app.errors import SetupError
from app.evidence.comparison import Comparison
from app.evidence.folder import CheckpointFolder
from app.evidence.signing import Signer
from app.log.keys import KEY_ID_BYTES, read_keys
from app.log.queries import wrapped_keys
from app.log.verify import Verifier
from app.operations.backup_set import BackupSet, Manifest, SavedTable
from projections.tables import Connection, Pool

# In the order of their making, which suits foreign keys. The views and their cursors are rebuilt.
_TABLES = """
select relname, array(
    select attname from pg_attribute
    where attrelid = pg_class.oid and attnum > 0 and not attisdropped and attgenerated = '' order by attnum
) from pg_class
where relnamespace = 'public'::regnamespace and relkind = 'r' and relname ~ '^[a-z_][a-z0-9_]*$'
    and relname not in ('migrations', 'projectors')
order by oid
"""
_KEY_IDS = """select array(select encode(substring(wrapped for $1), 'hex') from root_key
    union select encode(substring(wrapped for $1), 'hex') from stream_keys)"""
_ERASED_AFTER = """select array(select originator_id from events
    where topic = 'stream.erased.v1' and notification_id > $1)"""


class Outcome(NamedTuple):
    manifest: Manifest
    faults: list[str]
    """What `lobster verify` would say of the backup. A flawed backup is still better than none."""


async def back_up(environment: Environment, url: str, target: BackupSet, *, with_key: bool) -> Outcome:
    """Changes nothing in the database, not even its format."""
    await asyncio.to_thread(_begin, environment, target)
    try:
        async with await open_pool(url) as present:
            snapshot = await connect(url, **UNHURRIED)
            try:
                async with snapshot.transaction(isolation="repeatable_read", readonly=True):
                    outcome = await _write(environment, snapshot, present, target, with_key=with_key)
            finally:
                snapshot.terminate()
        await asyncio.to_thread(_finish, target, outcome.manifest)
    except BaseException:
        await asyncio.to_thread(shutil.rmtree, target.path, ignore_errors=True)
        raise
    return outcome


def _begin(environment: Environment, target: BackupSet) -> None:
    if target.path.exists():
        raise SetupError(f"{target.path} exists. Name a new folder for each backup.")
    target.path.mkdir(mode=0o700, parents=True)
    (target.path / "tables").mkdir()
    if environment.checkpoint_dir.exists():
        shutil.copytree(environment.checkpoint_dir, target.checkpoint_dir, ignore=shutil.ignore_patterns(".*", "lock"))


async def _write(
    environment: Environment, snapshot: Connection, present: Pool, target: BackupSet, *, with_key: bool
) -> Outcome:
    if not (number := await format_of(snapshot)):
        raise SetupError("This database has no log.")
    key_ids = await snapshot.fetchval(_KEY_IDS, KEY_ID_BYTES)  # its lock keeps these keys from being retired
    keys = await read_keys(snapshot, environment.master_key_file)
    signer, copies = Signer(keys), target.blobs
    if with_key:
        await asyncio.to_thread(lambda: write_durably(target.key_file, environment.master_key_file.read_bytes()))

    tables = []
    for name, columns in await snapshot.fetch(_TABLES):
        await snapshot.copy_from_table(name, schema_name="public", columns=columns, output=target.table_file(name))
        tables.append(SavedTable(name, columns, await asyncio.to_thread(target.digest, name)))
    originals, copied = Blobs(open_blob_store(environment)), dict[UUID, int]()
    for shard in await originals.shards():
        for stream_id in await wrapped_keys(snapshot, await originals.streams_in(shard)):
            copied[stream_id] = await originals.copy_all(stream_id, copies)

    folder = CheckpointFolder(target.checkpoint_dir, signer.public_key)
    verifier = Verifier(snapshot, copies, keys.master, present)
    comparison = Comparison(snapshot, signer.public_key, await asyncio.to_thread(folder.checkpoints))
    faults = [fault for check in (verifier, comparison) async for fault in check.faults()]
    erased = await present.fetchval(_ERASED_AFTER, verifier.events)
    await asyncio.to_thread(folder.list_erasures, signer, erased)
    for stream_id in erased:
        await copies.remove_all(stream_id)
        copied.pop(stream_id, None)
    about = version("lobster"), number, verifier.events, sum(copied.values())
    return Outcome(Manifest(datetime.now(UTC), *about, key_ids, signer.public_key.hex, tables), faults)


def _finish(target: BackupSet, manifest: Manifest) -> None:
    for path in (*target.path.glob("tables/*"), *target.path.glob("checkpoints/*"), *target.path.iterdir()):
        sync(path)
    target.finish(manifest)
