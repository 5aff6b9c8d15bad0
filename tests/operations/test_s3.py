from uuid import UUID

import pytest

from app.cli.backups import backup, restore
from app.content.blob_store import open_blob_store
from app.content.blobs import Blobs
from app.environment import Environment
from app.operations.doctor import examine
from domain.errors import Unavailable
from tests.operations.neighbours import seaweedfs
from tests.support.evidence import grow, verdict
from tests.support.server import Server, unused_port


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    with seaweedfs(tmp_path_factory.mktemp("s3")) as variables:
        yield variables


async def test_files_in_a_bucket_are_served_erased_verified_and_restored(bucket, tmp_path, database, capsys):
    with Server(tmp_path, database, variables=bucket | {"LOBSTER_S3_BUCKET": "files/a/prefix"}) as server:
        user, environment = server.admin, Environment.read(server.variables)
        store, data = open_blob_store(environment), "机密".encode() * 1000
        kept, erased = user.create("/threads"), user.create("/threads")
        file, _ = user.upload(kept, "a.txt", data), user.upload(erased, "b.txt", data)
        assert user.get(f"/files/{file['id']}/download").content == data
        assert kept[:2] in await Blobs(store).shards()
        assert UUID(kept) in await Blobs(store).streams_in(kept[:2])
        assert not environment.blob_dir.exists()

        folder, erased_folder = (f"{id[:2]}/{UUID(id).hex}" for id in (kept, erased))
        assert await store.children(erased_folder)
        user.ok("POST", f"/admin/threads/{erased}/erase", json={"reason": "asked"})
        assert await store.children(erased_folder) == []
        assert await backup(environment, tmp_path / "backup", with_key=False)
        assert "FAULT" not in [finding.level async for finding in examine(environment)]

        for blob in await store.children(folder):
            assert "机密".encode() not in await store.read(f"{folder}/{blob}")
        await store.remove(folder)
        assert user.refused("GET", f"/files/{file['id']}/download") == (503, "blob.unreadable")
        assert "is missing or changed" in (await verdict(environment, capsys))[1]
        assert not await backup(environment, tmp_path / "flawed", with_key=False)
    assert await restore(environment, tmp_path / "backup", None, replace=True)


@pytest.mark.parametrize("wrong", [{"LOBSTER_S3_SECRET_ACCESS_KEY": "guess"}, {"LOBSTER_S3_ENDPOINT": None}])
async def test_a_bucket_that_refuses_is_named(bucket, environment, node, wrong):
    wrong = {name: value or f"http://127.0.0.1:{unused_port()}" for name, value in wrong.items()}
    environment = environment._replace(bucket=Environment.read(bucket | wrong).bucket)
    stream = await grow(node, 1)
    with pytest.raises(Unavailable, match="the bucket refused, or did not answer"):
        await Blobs(open_blob_store(environment)).put(stream.id, stream.cipher, b"data")
    [fault] = [finding.text async for finding in examine(environment) if finding.level == "FAULT"]
    assert "Check the LOBSTER_S3_ variables" in fault and "guess" not in fault
