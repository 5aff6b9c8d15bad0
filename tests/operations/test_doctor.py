import shutil

from app.environment import Environment
from app.operations.doctor import examine
from tests.support.postgres import query, tamper
from tests.support.server import Server, unused_port


async def complaints(environment, level="FAULT"):
    return "\n".join([f"{one.subject}: {one.text}" async for one in examine(environment) if one.level == level])


async def test_each_fault_is_named_with_its_fix(own_server, database):
    environment, user = Environment.read(own_server.variables), own_server.admin
    assert "add-model" in await complaints(environment, "warning")
    user.create(
        "/admin/models", name="away", protocol="openai", model="m", base_url=f"http://127.0.0.1:{unused_port()}"
    )
    user.upload(user.create("/threads"), "a.txt", b"text")
    own_server.stop()
    assert await complaints(environment) == ""
    environment.master_key_file.chmod(0o644)
    warned = await complaints(environment, "warning")
    assert "'away' takes no connection" in warned and "chmod 600" in warned

    shutil.rmtree(environment.blob_dir)
    assert "the same folder or bucket" in await complaints(environment)
    tamper(database, "delete from events where notification_id > 1")
    assert "accept-restore" in await complaints(environment)
    environment.master_key_file.unlink()
    assert "master key: The master key" in await complaints(environment)
    query(database, "insert into migrations values (9999)")
    assert "Upgrade Lobster" in await complaints(environment)


async def test_a_new_set_up_is_examined_and_left_new(environment, database):
    assert await complaints(environment) == ""
    assert not environment.master_key_file.exists()
    assert query(database, "select 1 from pg_tables where schemaname = 'public'") == []


def test_the_command_prints_no_traceback_and_no_password(tmp_path):
    told = Server(tmp_path, f"postgresql://me:hush@127.0.0.1:{unused_port()}/x").run("doctor")
    assert (told.returncode, told.stderr, "hush" in told.stdout) == (1, "", False)
    assert "Check LOBSTER_DATABASE_URL" in told.stdout
    told = Server(tmp_path, variables={"LOBSTER_S3_BUCKET": "files"}).run("doctor")
    assert told.stderr.startswith("Error: To keep blobs in S3, also set LOBSTER_S3_ENDPOINT")
