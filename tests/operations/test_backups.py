import shutil
from pathlib import Path

import pytest

import migrations
from app.cli.backups import backup, restore
from app.content.blobs import Blobs
from app.environment import Environment
from app.errors import SetupError
from app.node import open_node
from tests.support.evidence import grow
from tests.support.model import HANG, use
from tests.support.postgres import new_database, query
from tests.support.server import Client, Server


@pytest.fixture
def elsewhere(cluster, tmp_path_factory):
    """A new machine."""
    with new_database(cluster) as url:
        yield Environment.read({"LOBSTER_DATA_DIR": str(tmp_path_factory.mktemp("new")), "LOBSTER_DATABASE_URL": url})


async def test_a_backup_made_while_serving_comes_back_on_a_new_machine(
    own_server, model, elsewhere, monkeypatch, capsys
):
    user, model_id = own_server.new_account(), own_server.new_model(model)
    busy, asking, erased = (user.create("/threads", model_id=model_id) for _ in range(3))
    file = user.upload(busy, "合同.txt", "机密".encode())
    user.upload(erased, "gone.txt", b"gone")
    model.will([use("ask_user", question="?")], ["half a sent", HANG])
    user.say(asking, "ask")
    streams_in = Blobs.streams_in

    async def erase_after_the_snapshot(blobs, shard):
        monkeypatch.undo()
        own_server.admin.ok("POST", f"/admin/threads/{erased}/erase", json={"reason": "asked"})
        return await streams_in(blobs, shard)

    folder, environment = own_server.data_dir / "backup", Environment.read(own_server.variables)
    with user.sending(busy, "go") as frames:
        frames.until_text("half a sent")
        monkeypatch.setattr(Blobs, "streams_in", erase_after_the_snapshot)
        assert await backup(environment, folder, with_key=False)
        user.ok("POST", f"/threads/{busy}/cancel")
    assert "does NOT hold the master key" in capsys.readouterr().out
    saved = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    for secret in "机密".encode(), b"half a sent", environment.master_key_file.read_bytes():
        assert secret not in saved and secret.hex().encode() not in saved

    with pytest.raises(SetupError, match="--master-key"):
        await restore(elsewhere, folder, None, replace=False)
    assert await restore(elsewhere, folder, environment.master_key_file, replace=False)
    with Server(elsewhere.data_dir, elsewhere.database_url) as server:
        user = server.sign_in(user.username)
        assert (user.transcript(busy)[-1], user.exits(busy)) == (("assistant", "half a sent"), ["error"])
        assert user.get(f"/files/{file['id']}/download").text == "机密"
        assert user.all("/pending-requests") == []
        assert user.refused("GET", f"/threads/{erased}")[0] == 404
        assert user.say(asking, "go on").exit_reason == "normal"


def test_an_upgrade_is_undone_by_a_restore(own_server, model, tmp_path_factory):
    server, scratch = own_server, tmp_path_factory.mktemp("upgrade")
    user, model_id = server.admin, server.new_model(model)
    kept, erased = (user.create("/threads", model_id=model_id) for _ in range(2))
    user.say(kept, "before")
    assert "HOLDS the master key" in server.run("backup", scratch / "backup", "--with-key").stdout
    server.stop()

    shutil.copytree(Path(migrations.__file__).parent, scratch / "migrations")
    (scratch / "migrations/9000_next.sql").write_text("alter table drafts add column later text")
    server.variables["PYTHONPATH"] = str(scratch)
    server.start()
    user.say(kept, "after")
    user.ok("POST", f"/admin/threads/{erased}/erase", json={"reason": "asked"})
    del server.variables["PYTHONPATH"]
    assert "Stop every server" in server.run("restore", scratch / "backup", "--replace").stderr
    server.stop()

    assert "Upgrade Lobster" in server.run("serve", "--port", "0").stderr
    restored = server.run("restore", scratch / "backup", "--replace")
    assert restored.returncode == 0, restored
    assert "1 erasure(s) were applied again" in restored.stdout and "The log is intact" in restored.stdout
    user = Client(server.start(), user.token)
    assert user.transcript(kept) == [("user", "before"), ("assistant", "ok")]
    assert user.refused("GET", f"/threads/{erased}")[0] == 404


async def test_nothing_is_overwritten_unasked_or_with_a_damaged_backup(environment, database, elsewhere):
    folder = environment.data_dir / "backup"
    async with open_node(environment) as node:
        stream = await grow(node, 3)
        await node.blobs.put(stream.id, stream.cipher, b"data")
        await node.checkpoints.advance()
        assert await backup(environment, folder, with_key=True)
        await grow(node, 2)
    async with open_node(elsewhere) as stranger:
        await stranger.checkpoints.advance()

    async def refused(told, target=environment, replace=True):
        with pytest.raises(SetupError, match=told):
            await restore(target, folder, None, replace=replace)

    with pytest.raises(SetupError, match="exists"):
        await backup(environment, folder, with_key=False)
    await refused("holds 5 events", replace=False)
    await refused("another installation's", elsewhere)
    next(folder.glob("blobs/*/*/*")).write_bytes(b"rot")
    await refused("1 blob")
    (folder / "tables/events.tsv").write_text("")
    await refused("events.tsv")
    (folder / "manifest.json").unlink()
    await refused("not a whole backup")
    assert query(database, "select count(*) from events") == [(5,)]


async def test_an_empty_database_is_refused_beside_anothers_data_folder(environment, node, elsewhere):
    await node.checkpoints.advance()
    with pytest.raises(SetupError, match="The database is empty, but"):
        async with open_node(environment._replace(database_url=elsewhere.database_url)):
            pass
    assert query(elsewhere.database_url, "select 1 from pg_tables where schemaname = 'public'") == []
