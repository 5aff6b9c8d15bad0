import asyncio
import os

import pytest

from app.cli.master_key import take_step
from app.errors import SetupError
from app.jobs import Jobs
from app.log.keys import MasterKey
from app.log.rotation import Rotation
from app.node import open_node
from domain.errors import Unavailable
from tests.support.evidence import verdict
from tests.support.nodes import new_thread
from tests.support.postgres import query


async def titles(environment, streams):
    async with open_node(environment) as node:
        return {(await node.threads.fresh(stream.id)).state.title.title for stream in streams}


async def test_the_key_is_replaced_under_a_busy_node_and_nothing_else_changes(
    node, environment, database, capsys, tmp_path
):
    Jobs(node).start()
    streams, digest = [await new_thread(node, title="机密")], node.log.keys.digest("test", b"x")
    (old_file := tmp_path / "old.key").write_bytes(environment.master_key_file.read_bytes())

    async def work():
        while True:
            streams.append(await new_thread(node, title="机密"))
            await asyncio.sleep(0.01)

    working = asyncio.create_task(work())
    for step in "add", "add", "rotate", "rotate", "retire":
        await take_step(environment, step)
        assert not working.done()
    working.cancel()

    assert len(environment.master_key_file.read_bytes().split()) == 1
    assert await titles(environment, streams) == {"机密"}
    assert (await verdict(environment, capsys))[0]
    async with open_node(environment) as restarted:
        assert restarted.log.keys.digest("test", b"x") == digest
        assert restarted.checkpoints.signer.public_key.hex == node.checkpoints.signer.public_key.hex
    for (wrapped,) in query(database, "select wrapped from stream_keys union select wrapped from root_key"):
        with pytest.raises(ValueError, match="not in the file"):
            MasterKey(old_file).open(wrapped)


async def test_a_rotation_that_was_cut_short_loses_nothing_and_can_be_finished(node, environment, monkeypatch):
    streams = [await new_thread(node, title="kept") for _ in range(5)]
    await take_step(environment, "add")
    rewrap_page = Rotation._rewrap_page

    async def crash_on_the_second_page(self, after):
        if after:
            raise ConnectionResetError
        return await rewrap_page(self, after)

    with monkeypatch.context() as patch:
        patch.setattr("app.log.rotation.PAGE", 2)
        patch.setattr(Rotation, "_rewrap_page", crash_on_the_second_page)
        with pytest.raises(ConnectionResetError):
            await take_step(environment, "rotate")
    assert await titles(environment, streams) == {"kept"}
    await take_step(environment, "retire")
    assert await titles(environment, streams) == {"kept"}


async def test_a_node_that_missed_the_rotation_cannot_use_the_retired_key(node, environment):
    for step in "add", "rotate":
        await take_step(environment, step)
    late = await new_thread(node, title="late")
    await take_step(environment, "retire")
    with pytest.raises(Unavailable):
        await new_thread(node)
    assert await titles(environment, [late]) == {"late"}


async def test_steps_out_of_order_are_refused(node, environment):
    with pytest.raises(SetupError, match="no new key"):
        await take_step(environment, "rotate")
    await take_step(environment, "add")
    with pytest.raises(SetupError, match="not in use yet"):
        await take_step(environment, "retire")


async def test_the_file_keeps_its_owner_and_mode_so_that_the_server_can_still_read_it(node, environment):
    file = environment.master_key_file
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(file, *owner)
    file.chmod(0o640)
    await take_step(environment, "add")
    assert (file.stat().st_uid, file.stat().st_gid, file.stat().st_mode & 0o777) == (*owner, 0o640)
