"""Every commit opens a stored database of every format."""

import json

import pytest

from app.database.connections import connect
from app.database.migrate import FORMAT
from app.node import open_node
from app.operations.backup_set import BackupSet
from app.operations.restore import Restoration
from tests.operations.stored_format import CURRENT, STORED, answer, migrations_digest, unpack
from tests.support.postgres import query
from tests.support.server import Server


def known_part(now, then):
    """Later releases may add fields."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        if all(isinstance(one, str) for one in now + then) and sorted(now) == sorted(then):  # a set, such as roles
            return then
        return list(map(known_part, now, then))
    return now


def test_the_current_format_is_stored_and_no_stored_formats_migration_has_changed():
    assert CURRENT.exists(), f"Store format {FORMAT}: python -m tests.operations.stored_format"
    for stored in STORED.iterdir():
        assert (stored / "migrations.sha256").read_text().strip() == migrations_digest(int(stored.name)), stored


@pytest.mark.parametrize("stored", sorted(STORED.glob("*")), ids=lambda folder: folder.name)
def test_a_stored_database_is_migrated_verified_and_read(stored, tmp_path, database):
    unpack(stored, tmp_path / "backup")
    server = Server(tmp_path / "data", database)
    restored = server.run("restore", tmp_path / "backup")
    assert restored.returncode == 0, restored
    with server:
        for username, answers in json.loads((stored / "answers.json").read_bytes()).items():
            client = server.sign_in(username)
            assert known_part({path: answer(client, path) for path in answers}, answers) == answers


@pytest.mark.parametrize("stored", sorted(STORED.glob("*")), ids=lambda folder: folder.name)
async def test_every_stored_event_is_unsealed(stored, tmp_path, environment):
    unpack(stored, tmp_path / "backup")
    restoration = Restoration(environment, BackupSet(tmp_path / "backup"), None)
    connection = await connect(environment.database_url)
    await restoration.carry_out(connection)
    await connection.close()
    pointers = query(environment.database_url, "select originator_id, originator_version from events")
    async with open_node(environment) as node:
        events = await node.log.pick(pointers)
    assert len(events) == restoration.manifest.events
    assert {one.readable for one in events.values()} == {True, False}
