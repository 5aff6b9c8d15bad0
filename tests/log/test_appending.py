import asyncio
from unittest.mock import AsyncMock
from uuid import uuid4

import pytest

from app.log.pages import PAGE_BYTES
from app.log.repository import Repository
from app.log.writer import StreamChange
from domain.errors import Conflict
from domain.thread import events as e
from domain.thread.drafts import Piece
from projections import VIEWS
from tests.support.evidence import grow
from tests.support.nodes import new_thread
from tests.support.postgres import query, tamper
from tests.support.waiting import PATIENCE_S, soon


def lengthen_title(change):
    change.add(e.ThreadRenamed(change.state.title.title + "x"))


async def test_changes_from_two_nodes_are_all_kept_and_numbered_without_gaps(node, other_node, database):
    ids = [(await new_thread(node)).id for _ in range(4)]
    streams = [await one.threads.get(id) for id in ids for one in (node, other_node)]
    await asyncio.gather(*[stream.change(lengthen_title) for stream in streams for _ in range(10)])
    assert [(await node.threads.fresh(id)).state.title.title for id in ids] == ["x" * 20] * 4
    assert query(database, "select count(*), max(notification_id) from events") == [(84, 84)]


async def test_an_append_is_all_or_nothing_and_fails_alone(node, database):
    def change(stream_id, previous=None):
        return StreamChange(stream_id, 0, previous, [("topic", b"state", b"hash")], new_key=b"key")

    alone, spoiled = uuid4(), uuid4()
    appends = [[change(spoiled), change(uuid4(), b"not the head")], [change(alone)]]
    assert await asyncio.gather(*[node.log.writer.append(one, lambda: None) for one in appends]) == [False, True]
    assert (
        query(database, "select originator_id from events union all select originator_id from stream_keys")
        == [(alone,)] * 2
    )


async def test_an_append_that_the_database_rejects_fails_alone(node):
    good, bad = (StreamChange(uuid4(), 0, None, [("topic", b"state", digest)]) for digest in (b"hash", None))
    rejected, stored = [node.log.writer.append([change], lambda: None) for change in (bad, good)]
    assert await stored
    assert rejected.exception().code == "log.unwritable"


async def test_the_same_bytes_sent_again_succeed_and_are_stored_once(node, database):
    first = StreamChange(uuid4(), 0, None, [("topic", b"state", b"hash")])
    piece = StreamChange(first.stream, 1, b"hash", [], draft_length=0, piece=b"piece")
    for change in first, first, piece, piece:
        assert await node.log.writer.append([change], lambda: None)
    assert query(database, "select (select count(*) from events), (select count(*) from drafts)") == [(1, 1)]


async def test_closing_a_draft_conflicts_if_it_has_grown(node):
    first = StreamChange(uuid4(), 0, None, [("topic", b"state", b"hash")])
    grow = first._replace(version=1, hash=b"hash", events=[], draft_length=0, piece=b"piece")
    close = grow._replace(events=[("topic", b"state", b"next")], piece=None)
    stored = [
        await node.log.writer.append([one], lambda: None)
        for one in (first, grow, close, close._replace(draft_length=5))
    ]
    assert stored == [True, True, False, True]


async def test_appends_outlast_lost_connections(node, database):
    stream = await new_thread(node)
    kill = f"select pg_terminate_backend(pid) from pg_locks where objid = {node.log.writer.node}"
    for _ in range(3):
        changes = asyncio.gather(*[stream.change(lengthen_title) for _ in range(20)])
        await asyncio.to_thread(query, database, kill)
        await changes
    assert query(database, "select count(*) from events") == [(61,)]


async def test_a_refusal_never_rests_on_a_stale_cache(node, other_node):
    stream = await new_thread(node)
    elsewhere = await other_node.threads.get(stream.id)
    other_node.log.hint_listeners.clear()
    await stream.change(lengthen_title)

    def needs_a_title(change):
        if not change.state.title.title:
            raise Conflict("untitled", "")
        return change.state.title.title

    assert await elsewhere.change(needs_a_title) == "x"


async def test_a_listener_hears_what_another_node_commits(node, other_node):
    stream, heard = await new_thread(node), []
    (await other_node.threads.get(stream.id)).listeners.add(heard.extend)
    piece = Piece(uuid4(), 1, 0, (e.Part("text", "你好"),))
    await stream.change(lambda change: setattr(change, "piece", piece))
    assert await soon(lambda: heard) == [piece]


async def test_a_stream_longer_than_a_page_loads_whole(node, other_node):
    stream = await new_thread(node)
    await stream.change(lambda change: [lengthen_title(change) for _ in range(1200)])
    assert (await other_node.threads.get(stream.id)).state.title.title == "x" * 1200


@pytest.mark.parametrize(
    "change",
    [
        "delete from events where {stream} and originator_version = 300",
        "delete from events where {stream} and originator_version = 500",
        "delete from events where {stream} and originator_version between 2 and 1100",
        "insert into events overriding system value select (jsonb_populate_record(events, '{{"
        '"notification_id": 1000000000000, "originator_version": 1000000000000'
        "}}')).* from events where {stream} and originator_version = 1",
    ],
    ids=["within a page", "at a page's end", "whole pages", "far beyond the end"],
)
async def test_a_gap_in_a_tampered_log_neither_hides_what_follows_nor_holds_up_a_reader(node, database, change):
    stream = await grow(node, 1200)
    tamper(database, change.format(stream=f"originator_id = '{stream.id}'"))
    stored = query(database, "select originator_version from events where originator_id = %s order by 1", stream.id)
    versions, cold = [version for (version,) in stored], Repository(node.log, lambda *_: True, 1).handle(stream.id)
    async with asyncio.timeout(PATIENCE_S):
        await cold.refresh()
        read = [record async for page in node.log.read(stream.id, 1, versions[-1]) for record in page]
        await node.views.rebuild()
    assert cold.head.version == versions[-1]
    assert [record.originator_version for record in read] == versions
    assert query(database, f"select title_version from {VIEWS.schema}.threads") == [(versions[-1],)]


async def test_large_events_load_in_pages_bounded_by_bytes(node, other_node):
    stream = await new_thread(node)
    await stream.change(lambda change: change.add(*[e.ThreadRenamed("x" * (PAGE_BYTES * 2 // 3))] * 4))
    cold, pages = other_node.threads.handle(stream.id), []
    cold.listeners.add(lambda news: pages.append(len(news)))
    await cold.refresh()
    assert (pages, cold.head) == ([3, 2], stream.head)


@pytest.mark.parametrize("sql", ["update events set hash = ''", "delete from events", "truncate events"])
async def test_the_database_refuses_to_change_an_event(node, database, sql):
    with pytest.raises(Exception, match="append-only"):
        query(database, sql)


async def test_a_job_that_follows_the_log_rests_until_there_is_news(node, monkeypatch):
    monkeypatch.setattr("app.log.log._IDLE_ROUND_S", 10**9)
    job = AsyncMock(side_effect=[OSError, None, None, None])
    follow = node.log.on_news(job)
    with pytest.raises(OSError):  # noqa: PT011
        await follow()
    for expected, news in enumerate([None, "own append", "hint"], 2):
        if news == "own append":
            await new_thread(node)
        elif news:
            node.log.hear(uuid4().hex)
        await follow()
        await follow()
        assert job.await_count == expected
