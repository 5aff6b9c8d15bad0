import asyncio
import os
from contextlib import AsyncExitStack

import pytest

from app.api.http import downloads
from app.api.threads.export import exported
from app.content.large_files import LARGE_BYTES, LargeFiles
from domain.errors import Unavailable
from tests.support.nodes import new_thread
from tests.support.waiting import soon

DATA = os.urandom(LARGE_BYTES + 1)


async def load():
    return DATA


async def test_four_are_loaded_at_once_and_small_ones_do_not_wait():
    files, loading, go = LargeFiles(), [], asyncio.Event()

    async def slowly():
        loading.append(1)
        await go.wait()
        return DATA

    waiting = asyncio.gather(*(files.outgoing(len(DATA), slowly) for _ in range(9)))
    await soon(lambda: loading)
    await files.outgoing(LARGE_BYTES, load)
    assert len(loading) == 4
    go.set()
    for spool in await waiting:  # all nine are loaded, although no client has read one
        assert b"".join([piece async for piece in spool]) == DATA


async def test_long_work_leaves_a_slot_for_downloads():
    files, go = LargeFiles(), asyncio.Event()

    async def transcribe():
        async with files.long_slot(len(DATA)):
            await go.wait()

    uploads = asyncio.gather(*(transcribe() for _ in range(8)))
    await asyncio.sleep(0)
    assert (await files.outgoing(len(DATA), load)).size == len(DATA)
    go.set()
    await uploads


async def test_a_download_that_is_cut_off_gives_its_room_back():
    files = LargeFiles(max_spooled_bytes=len(DATA))
    response = downloads.attachment("a", await files.outgoing(len(DATA), load)).to_asgi_response()
    with pytest.raises(Unavailable):
        await files.outgoing(len(DATA), load)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(response.send_body(lambda _: asyncio.Event().wait(), None), 0.01)
    await files.outgoing(len(DATA), load)


async def test_the_export_of_a_large_thread_waits_for_a_slot_and_that_of_a_small_one_does_not(node):
    small, large = await new_thread(node), await new_thread(node, title=DATA.hex())
    async with AsyncExitStack() as slots:
        for _ in range(4):
            await slots.enter_async_context(node.workspace.large_files.slot(len(DATA)))
        waiting = asyncio.create_task(exported(node, large, "大", "md"))
        for _ in range(3):
            assert await exported(node, small, "小", "md") == "# 小\n".encode()
        assert not waiting.done()
    assert [piece async for piece in await waiting] == ["# 大\n".encode()]


def test_a_large_file_is_downloaded_previewed_and_forked_whole(user, thread):
    data = ("大龙虾 " + "x" * 1000 + "\n").encode() * 1100
    base = f"/knowledge-bases/{user.create('/knowledge-bases', name='k')}"
    picture = b"BM" + DATA
    document = user.ok("POST", f"{base}/documents", files={"file": ("a.bmp", picture)})
    assert user.get(f"{base}/documents/{document['id']}/download").content == picture
    user.ok("DELETE", base)

    user.upload(thread, "a.txt", data)
    [file] = user.all(f"/threads/{user.create(f'/threads/{thread}/fork')}/files")
    assert user.get(f"/files/{file['id']}/download").content == data
    assert user.get(f"/files/{file['id']}/preview").text == data.decode()[:1_000_000]
