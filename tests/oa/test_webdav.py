import pytest

from app.oa.webdav import connect
from domain.errors import Conflict, Forbidden, Invalid, TooLarge, Unavailable
from tests.support.webdav import PASSWORD, USERNAME


@pytest.fixture
async def client(dav):
    async with connect(dav.url, USERNAME, PASSWORD) as client:
        yield client


@pytest.mark.parametrize("name", ["通知 2026.txt", "100% #1?.txt", "a+b&c;d.txt", "%41.txt", "..hidden"])
async def test_a_name_survives_writing_listing_and_reading(dav, client, name):
    dav.put("公文/旧/a.txt", "")
    await client.create(f"/公文//{name}", "你好".encode())
    [entry] = [entry for entry in await client.children("公文") if not entry.is_folder]
    assert (entry.path, entry.size, dav.text(entry.path)) == (f"公文/{name}", 6, "你好")
    assert await client.read(entry.path) == ("你好".encode(), entry.etag)
    assert {entry.path async for entry in client.walk("")} == {"公文", "公文/旧", "公文/旧/a.txt", entry.path}


async def test_a_write_is_conditional(dav, client):
    dav.put("a.txt", "one")
    _, etag = await client.read("a.txt")
    await client.replace("a.txt", b"second", etag)
    for write in (client.replace("a.txt", b"x", etag), client.create("a.txt", b"x"), client.create("no/a.txt", b"x")):
        with pytest.raises(Conflict):
            await write
    assert dav.text("a.txt") == "second"


@pytest.mark.parametrize("path", ["../x", "a/../../x", "..\\x", "%2e%2e/x", "..%2fx", "..;/x", ".. /x", "a\r\nb"])
async def test_a_path_that_could_leave_the_root_is_not_sent(dav, client, path):
    with pytest.raises(Invalid):
        await client.read(path)
    assert dav.requests == []


async def test_a_wrong_password_and_a_large_document_are_refused(dav, client):
    dav.put("a.txt", "x" * 100)
    with pytest.raises(TooLarge):
        await client.read("a.txt", max_bytes=99)
    async with connect(dav.url, USERNAME, "wrong") as stranger:
        with pytest.raises(Forbidden):
            await stranger.children("")


async def test_a_mistyped_ip_address_is_unreachable():
    async with connect("http://127.0.0.256/dav", USERNAME, PASSWORD) as client:
        with pytest.raises(Unavailable, match="cannot be reached"):
            await client.children("")
