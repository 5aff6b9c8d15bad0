import pytest

from app.log.verify import Verifier
from app.runtime.chat import Say
from tests.support.model import use
from tests.support.nodes import new_model, new_thread, new_user
from tests.support.postgres import tamper
from tests.support.server import Server
from tests.support.waiting import soon

AT = "originator_id = '{id}' and originator_version"
DAMAGE = {
    "sealed part": (f"update events set state = state || 'x' where {AT} = 4", "version 4 "),
    "clear part": (f"update events set state = overlay(state placing '1' from 9) where {AT} = 2", "version 2 "),
    "format": (f"update events set state = 'x' where {AT} = 2", "cannot be read"),
    "topic": (f"update events set topic = 'note.added.v1' where {AT} = 4", "version 4 "),
    "removed": (f"delete from events where {AT} = 3", "version 3 is missing"),
    "stream removed": ("delete from events where originator_id = '{id}'", "a key but no events"),
    "key removed": ("delete from stream_keys where originator_id = '{id}'", "no erasure is on record"),
    "reordered": (f"update events set notification_id = 999 where {AT} = 2", "stands before"),
}


@pytest.fixture
async def stream(node, model):
    user, _ = await new_user(node), await new_model(node, model)
    stream = await new_thread(node, user.id)
    model.will([use("write_file", name="a.md", content="x")])
    await node.chat.send(stream, user, Say("go"))
    await soon(lambda: not stream.state.run)
    assert await faults(node) == ""
    return stream


async def faults(node):
    async with node.log.pool.acquire() as connection:
        return "\n".join([fault async for fault in Verifier(connection, node.blobs).faults()])


@pytest.mark.parametrize("case", DAMAGE)
async def test_damage_is_found_and_placed(node, database, stream, case):
    sql, told = DAMAGE[case]
    tamper(database, sql.format(id=stream.id))
    found = await faults(node)
    assert told in found
    assert str(stream.id) in found


async def test_a_changed_blob_fails_the_command(environment, stream):
    [blob] = [path for path in environment.blob_dir.rglob("*") if path.is_file()]
    blob.write_bytes(b"other")
    result = Server(environment.data_dir, environment.database_url).run("verify")
    assert (result.returncode, "missing or changed" in result.stdout) == (1, True)


def test_a_mistyped_folder_is_not_an_intact_log(tmp_path):
    result = Server(tmp_path / "typo").run("verify")
    assert (result.returncode, "no Lobster data" in result.stderr) == (1, True)
