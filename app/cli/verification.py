"""`lobster verify`, for the whole log and for an evidence bundle."""

import asyncio
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from typing import IO

import click

from app.content.blob_store import open_blob_store
from app.content.blobs import Blobs
from app.database.connections import connect, open_pool
from app.database.storage import open_database, require_data
from app.environment import Environment
from app.errors import SetupError
from app.evidence import statements
from app.evidence.checkpoints import Checkpoints
from app.evidence.comparison import Comparison
from app.evidence.folder import CheckpointFolder
from app.evidence.inspection import inspect_bundle
from app.evidence.signing import EvidenceError, PublicKey, Signer
from app.evidence.views import view_faults
from app.log.keys import Keys, MasterKey, read_keys
from app.log.queries import head_position
from app.log.verify import Verifier
from domain.evidence.statements import Checkpoint, Verification
from projections import VIEWS
from projections.tables import Connection, Pool

_MAX_LINE_BYTES = 1 << 16


def parse_key(in_hex: str) -> PublicKey:
    try:
        return PublicKey(in_hex)
    except ValueError:
        raise click.BadParameter("A public key is 64 hexadecimal digits.", param_hint="--public-key") from None


def verify_bundle(file: IO[bytes], key: PublicKey) -> bool:
    try:
        manifest, checkpoint, erased = inspect_bundle(file, key)
    except (EvidenceError, OSError) as error:
        click.echo(f"The bundle is NOT intact. {error}")
        return False
    click.echo(f"The bundle is intact: events 1 to {manifest.version:,} of thread {manifest.thread_id}, none missing.")
    click.echo(f"They are in checkpoint {checkpoint.number} of {checkpoint.at}, whose root is {checkpoint.root}.")
    if erased:
        click.echo("The thread was erased, and nothing follows an erasure. Its content is not in the bundle.")
    else:
        click.echo(f"That no later event existed at {manifest.exported_at} rests on the server's signature alone.")
    for path in manifest.unavailable:
        click.echo(f"The server could not read {path!r}.")
    return True


async def verify_log(environment: Environment, key: PublicKey | None, kept: IO[bytes] | None, *, views: bool) -> bool:
    """With a public key, this needs no master key and leaves no trace."""
    require_data(environment)
    async with AsyncExitStack() as stack:
        url, _ = await stack.enter_async_context(open_database(environment))
        try:
            connection = await connect(url, idle_in_transaction_session_timeout="10min")
            stack.callback(connection.terminate)
            pool = await open_pool(url)
            stack.callback(pool.terminate)
            if not await connection.fetchval("select to_regclass('events') is not null"):
                raise SetupError("This database has no log.")
            keys = None
            if key is None:
                keys = await read_keys(connection, environment.master_key_file)
                key = Signer(keys).public_key
            check = _LogCheck(environment, connection, pool, key, keys.master if keys else None)
            outcome = await check.run(kept, views=views)
            if keys:
                await _record(environment, pool, keys, outcome)
        except Exception as error:  # whoever can alter the tables can cause any error at all
            click.echo(f"The log could NOT be verified: {error}")
            return False
    verdict = f"The log is NOT intact: {outcome.faults:,} fault(s) in" if outcome.faults else "The log is intact:"
    click.echo(f"{verdict} {outcome.events:,} events.")
    return not outcome.faults


class _LogCheck:
    def __init__(
        self, environment: Environment, connection: Connection, pool: Pool, key: PublicKey, master: MasterKey | None
    ) -> None:
        self._folder = CheckpointFolder(environment.checkpoint_dir, key)
        self._blobs = Blobs(open_blob_store(environment))
        self._connection = connection
        self._pool = pool
        self._key = key
        self._master = master

    async def run(self, kept: IO[bytes] | None, *, views: bool) -> Verification:
        connection, faults = self._connection, 0
        outside = await asyncio.to_thread(self._outside, kept)
        comparison = Comparison(connection, self._key, outside)
        async with connection.transaction(isolation="repeatable_read", readonly=not views):
            head = await head_position(connection)
            with click.progressbar(length=head, file=sys.stderr, hidden=not sys.stderr.isatty()) as progress:
                verifier = Verifier(connection, self._blobs, self._master, self._pool, progress.update)
                faults += await _told(verifier.faults()) + await _told(comparison.faults())
            if views and not faults:
                faults += await _told(view_faults(connection, VIEWS))
        for loss in comparison.losses:
            click.echo(loss)
        if not outside:
            click.echo(f"{self._folder.path} holds no checkpoint, so a rollback would go unnoticed.")
        return Verification(datetime.now(UTC), verifier.events, faults)

    def _outside(self, kept: IO[bytes] | None) -> list[Checkpoint]:
        self._folder.erased()  # a restore will need the list, so its signatures are checked too
        brought = list(self._found_in(kept)) if kept else []
        if kept and not brought:
            raise EvidenceError(f"{kept.name} holds no checkpoint.")
        return self._folder.checkpoints() + brought

    def _found_in(self, file: IO[bytes]) -> Iterator[Checkpoint]:
        """The file may be a syslog receiver's, with other lines, and with text before each checkpoint."""
        while line := file.readline(_MAX_LINE_BYTES).decode("ascii", "replace"):
            if (start := line.find(Checkpoint.label)) >= 0:
                yield self._key.read(Checkpoint, line[start:], file.name)


async def _told(faults: AsyncIterator[str]) -> int:
    count = 0
    async for fault in faults:
        click.echo(fault)
        count += 1
    return count


async def _record(environment: Environment, pool: Pool, keys: Keys, outcome: Verification) -> None:
    checkpoints = Checkpoints(pool, keys, environment.checkpoint_dir)
    if not outcome.faults:
        checkpoint = await checkpoints.advance()
        click.echo(f"Checkpoint {checkpoint.number} is signed. The public key is {checkpoints.signer.public_key.hex}.")
    await statements.store(pool, checkpoints.signer, outcome)
