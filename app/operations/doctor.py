"""Looks for what is wrong with a set-up. It migrates nothing, and makes no key."""

import asyncio
import os
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack
from typing import Literal, NamedTuple
from urllib.parse import urlsplit
from uuid import uuid4

from app.content.blob_store import open_blob_store
from app.content.blobs import Blobs
from app.content.reading import libreoffice
from app.database.connections import count_nodes, open_pool
from app.database.migrate import FORMAT, format_of
from app.database.private_postgres import OLDEST_VERSION
from app.database.storage import open_database, require_data, require_unused
from app.environment import Environment
from app.errors import SetupError
from app.evidence.checkpoints import Checkpoints
from app.log.keys import read_keys
from app.log.mapper import KEYLESS
from app.node import open_node
from domain.models.profiles import Model
from projections.tables import Pool

CONNECTIONS_PER_NODE = 12
_LOW_SPACE_BYTES = 1 << 30
_MAX_CLOCK_GAP_S = 5
_RECENT = """select originator_id, originator_version, topic, state from events join stream_keys using (originator_id)
order by notification_id desc limit 2000"""
_SERVER = """select current_setting('server_version_num')::int / 10000 as version, pg_is_in_recovery() as standby,
    current_setting('fsync')::bool as fsync, has_schema_privilege('public', 'create') as may_create,
    current_setting('max_connections')::int - (select sum(numbackends) from pg_stat_database) as spare,
    extract(epoch from clock_timestamp())::float as now"""


class Finding(NamedTuple):
    level: Literal["ok", "warning", "FAULT"]
    subject: str
    text: str


async def examine(environment: Environment) -> AsyncIterator[Finding]:
    """Stops at a fault on which the later checks depend."""
    subject = "data folder"
    try:
        require_data(environment)
        for finding in await asyncio.to_thread(lambda: list(_data_folder(environment))):
            yield finding
        blobs = Blobs(open_blob_store(environment))
        yield (store := await _blob_store(environment, blobs))
        async with AsyncExitStack() as stack:
            subject = "database"
            url, _ = await stack.enter_async_context(open_database(environment))
            pool = await open_pool(url)
            stack.callback(pool.terminate)
            async for finding in _database(pool):
                yield finding
            if not (number := await format_of(pool)):
                await asyncio.to_thread(require_unused, environment)
                yield Finding("ok", subject, "It is empty. The first start fills it.")
                return
            subject = "master key"
            async with pool.acquire() as connection:
                keys = await read_keys(connection, environment.master_key_file)
            yield await asyncio.to_thread(_key_file, environment)
            if number < FORMAT:
                yield Finding(
                    "warning", "database", f"The next start migrates it to format {FORMAT}. Back it up first."
                )
                return
            subject = "checkpoints"
            await Checkpoints(pool, keys, environment.checkpoint_dir).require_intact()
            yield Finding("ok", subject, "The log's end is what was signed. `lobster verify` checks all of it.")
            subject = "blobs"
            if store.level == "ok" and (lost := await _recent_blobs(pool, blobs)):
                yield lost
            subject = "models"
            async for finding in _configuration(environment):
                yield finding
    except SetupError as error:
        yield Finding("FAULT", subject, str(error))
    except Exception as error:  # a broken set-up can cause any error at all
        yield Finding("FAULT", subject, f"It could not be checked: {error!r}")


def _data_folder(environment: Environment) -> Iterator[Finding]:
    subject, folder = "data folder", environment.data_dir
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SetupError(
            f"{folder} cannot be written: {error.strerror}. Give it to this user, or set LOBSTER_DATA_DIR."
        ) from None
    free = shutil.disk_usage(folder).free
    if free < _LOW_SPACE_BYTES:
        yield Finding("warning", subject, f"{folder} has only {free >> 20:,} MB free. Make room.")
    else:
        yield Finding("ok", subject, f"{folder} has {free >> 30:,} GB free.")
    if not libreoffice.find_program():
        yield Finding("warning", "programs", "Old Office formats cannot be read. Install LibreOffice.")


async def _blob_store(environment: Environment, blobs: Blobs) -> Finding:
    store, folder, data = blobs.store, f"doctor-{uuid4().hex}", os.urandom(16)
    try:
        await store.write(f"{folder}/probe", data)
        found = await store.children(folder), await store.read(f"{folder}/probe")
        await store.remove(folder)
        if found != (["probe"], data) or await store.children(folder):
            raise OSError("it does not keep what is written, or delete what is deleted")
    except OSError as error:
        fix = "the LOBSTER_S3_ variables, and that the bucket exists" if environment.bucket else "its owner and space"
        return Finding("FAULT", "blobs", f"Cannot use {store}: {error}. Check {fix}.")
    return Finding("ok", "blobs", f"Wrote, listed, read and deleted in {store}.")


async def _database(pool: Pool) -> AsyncIterator[Finding]:
    [server] = await pool.fetch(_SERVER)
    subject, gap_s = "database", abs(server["now"] - time.time())
    if server["version"] < OLDEST_VERSION:
        raise SetupError(f"PostgreSQL {server['version']} is too old. Use {OLDEST_VERSION} or newer.")
    if server["standby"]:
        raise SetupError("It is a standby. Point LOBSTER_DATABASE_URL at the primary.")
    if not server["may_create"]:
        raise SetupError("Its user cannot make tables. Make that user the database's owner.")
    yield Finding("ok", subject, f"PostgreSQL {server['version']} answers, with {await count_nodes(pool)} node(s).")
    if not server["fsync"]:
        yield Finding("FAULT", subject, "A power cut would lose acknowledged text. Set fsync = on.")
    if server["spare"] < CONNECTIONS_PER_NODE:
        yield Finding("warning", subject, "It has no room for another node. Raise max_connections.")
    if gap_s > _MAX_CLOCK_GAP_S:
        yield Finding("warning", subject, f"Its clock is {gap_s:,.0f} s from this machine's. Use one time server.")


def _key_file(environment: Environment) -> Finding:
    path = environment.master_key_file
    if path.stat().st_mode & 0o007:
        return Finding("warning", "master key", f"{path} is open to other users. Run `chmod 600` on it.")
    return Finding("ok", "master key", f"{path} opens the database.")


async def _recent_blobs(pool: Pool, blobs: Blobs) -> Finding | None:
    named = [(row[0], blob) for row in await pool.fetch(_RECENT) for blob in KEYLESS.read(*row).event.blobs()][:20]
    if lost := [one for one in named if not await blobs.is_intact(*one)]:
        fix = "Give all nodes the same folder or bucket, or restore a backup."
        return Finding("FAULT", "blobs", f"{len(lost)} of the newest {len(named)} are not in {blobs.store}. {fix}")
    return None


async def _configuration(environment: Environment) -> AsyncIterator[Finding]:
    async with open_node(environment) as node:
        models = [item.value for item in node.catalogue.all(Model).values() if item.value.enabled]
        if await node.identity.accounts.needs_setup():
            yield Finding("warning", "accounts", "There is no admin. Open the link that `lobster serve` prints.")
    if not models:
        yield Finding("warning", "models", "None is enabled. Add one in the admin pages, or with `lobster add-model`.")
    for finding in await asyncio.gather(*map(_model, models)):
        yield finding


async def _model(model: Model) -> Finding:
    address = urlsplit(model.base_url)
    host, port = address.hostname, address.port or (443 if address.scheme == "https" else 80)
    try:
        _, writer = await asyncio.wait_for(asyncio.open_connection(host, port), 3)
    except OSError:
        fix = "Start its server, open the way to it, or correct its address."
        return Finding("warning", "models", f"{model.name!r} takes no connection at {host} port {port}. {fix}")
    writer.close()
    return Finding("ok", "models", f"{model.name!r} takes connections at {host} port {port}.")
