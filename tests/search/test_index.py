import asyncio
import random
from uuid import uuid4

import pytest

from app.log.repository import Repository
from domain.audit import ActionAudited
from domain.events import Code, StreamErased
from domain.thread import events as e
from projections import SEARCH, search
from projections.tables import Window
from tests.support.nodes import new_thread
from tests.support.postgres import dump, query

OWNER = uuid4()


def said(text):
    return e.MessageAdded(uuid4(), text)


def replied(text, reasoning="", arguments=None):
    calls = (e.ToolCall(uuid4(), "write_file", arguments),) if arguments else ()
    parts = (e.Part("reasoning", reasoning), e.Part("text", text))
    return e.ModelAnswered(uuid4(), 1, e.CallStatus.OK, True, parts=parts, tool_calls=calls)


async def append(node, thread_id, *events):
    """Without the rules of a thread, which the index does not need."""
    await Repository(node.log, lambda *_: True, 1).handle(thread_id).change(lambda change: change.add(*events))


async def thread_with(node, *events, owner_id=OWNER, title=""):
    await append(node, thread_id := uuid4(), e.ThreadCreated(owner_id, None, title), *events)
    return thread_id


async def all_pages(ask, limit):
    hits, window = [], Window(limit)
    while True:
        page = await ask(window)
        hits += page.items
        assert len(page.items) <= limit and (page.items or not page.next)
        if not page.next:
            return hits
        window = Window(limit, int(page.next))


async def found(node, text, limit=50):
    hits = await all_pages(lambda window: node.search.threads_of(OWNER, text, window), limit)
    return [hit.thread_id for hit in hits]


async def audited(node, text, limit=50, owner_id=None):
    hits = await all_pages(lambda window: node.search.events(text, window, owner_id), limit)
    return [(hit.thread_id, hit.version, hit.kind) for hit in hits]


def contents(database):
    return [sorted(query(database, f"select t::text from {SEARCH.schema}.{table.name} t")) for table in SEARCH.tables]


async def test_owners_search_what_they_see_and_auditors_search_tools_too(node):
    reply = replied("已经办好", reasoning="pondering", arguments='{"rows": [{"a": "x\\nledger \\u53d1\\u7968"}]}')
    thread = await thread_with(node, said("请报销"), reply, e.ToolAnswered(uuid4(), None, e.ToolStatus.OK, "ledgers"))
    other = await thread_with(node, said("也请报销"), owner_id=(other_owner := uuid4()))
    assert await found(node, "报销") == await found(node, "办好") == [thread]
    assert await found(node, "ledger") == await found(node, "pondering") == []
    assert await audited(node, "ledger", limit=1) == [(thread, 4, "tool"), (thread, 3, "tool")]
    assert await audited(node, "发票") == [(thread, 3, "tool")]
    assert await audited(node, "报销") == [(other, 2, "message"), (thread, 2, "message")]
    assert await audited(node, "报销", owner_id=other_owner) == [(other, 2, "message")]


async def test_earlier_titles_and_deleted_threads_are_for_auditors_alone(node):
    thread = await thread_with(node, e.ThreadRenamed("final"), title="draft")
    assert (await found(node, "draft"), await found(node, "final")) == ([], [thread])
    await append(node, thread, e.ThreadDeleted())
    assert await found(node, "final") == []
    assert await audited(node, "draft") + await audited(node, "final") == [(thread, 1, "title"), (thread, 2, "title")]


async def test_rewound_messages_are_for_auditors_alone(node):
    thread = await thread_with(node, said("kept"), said("dropped"), e.ThreadRenamed("title"))
    async with (await node.search_index.settled()).acquire() as connection, connection.transaction():
        await connection.execute((rewind := search.rewound(thread, 2)).sql, *rewind.arguments)
    assert [await found(node, word) for word in ("kept", "dropped", "title")] == [[thread], [], [thread]]
    assert await audited(node, "dropped") == [(thread, 3, "message")]


@pytest.mark.parametrize("messages", [3, 150], ids=["from the index", "thread by thread"])
async def test_pages_hold_exactly_the_threads_that_have_the_phrase(node, messages):
    chance, texts = random.Random(2), {}
    for _ in range(20):
        written = ["天地，地人" for _ in range(messages)]
        written[chance.randrange(messages)] = "".join(chance.choices("天地人", k=12))
        texts[await thread_with(node, *map(said, written))] = "，".join(written)
    for phrase in ("天", "天地", "天地人", "人人人", "地天地人"):
        assert await found(node, phrase, limit=3) == [id for id in reversed(texts) if phrase in texts[id]]


async def test_auditors_get_every_match_once_whether_it_is_among_the_latest_or_not(node):
    chance, expected = random.Random(3), {"天": [], "地": []}
    for _ in range(8):
        texts = chance.choices(["天", "地"], [30, 1], k=300)
        thread = await thread_with(node, *map(said, texts), owner_id=chance.choice([OWNER, uuid4()]))
        for version, text in enumerate(texts, 2):
            expected[text].insert(0, (thread, version, "message"))
    assert await audited(node, "天", limit=700) == expected["天"]
    assert await audited(node, "地", limit=70) == await audited(node, "地", limit=20) == expected["地"]


async def test_a_long_text_is_indexed_to_its_end_while_other_work_goes_on(node):
    chance, counts = random.Random(3), set()
    text = "".join(chr(chance.randrange(0x4E00, 0x5E00)) for _ in range(100_000)) + "\0 needle"
    thread = await thread_with(node, said(text), replied("ﷺ\u0301" * 20_000), said("after"))
    cursor = "select position from projectors where name = 'search'"
    indexing = asyncio.create_task(node.search_index.catch_up())
    while not indexing.done():
        await new_thread(node)
        await node.views.settled()
        counts.add(await node.log.pool.fetchval(cursor))
    assert 0 in counts, "the other views did not wait for the index"
    assert (
        await found(node, "needles") == await found(node, "after") == await found(node, text[60_000:60_009]) == [thread]
    )


async def test_erasure_leaves_no_rows_and_a_rebuild_equals_the_live_index(node, database):
    kept = await thread_with(node, said("zanzibar 机密"), replied("ok", arguments='{"a": 1}'), title="plan")
    indexed = await new_thread(node, OWNER, "zanzibar")
    assert await found(node, "zanzibar") == [indexed.id, kept]
    await node.erasure.erase("thread", indexed.id, OWNER, "asked")
    assert query(database, f"select distinct thread_id from {SEARCH.schema}.passages") == [(kept,)]
    unindexed = await thread_with(node, said("zanzibar"))
    await append(node, unindexed, StreamErased())
    assert await audited(node, "zanzibar") == [(kept, 2, "message")]
    live = contents(database)
    await node.search_index.rebuild()
    assert contents(database) == live
    assert b"zanzibar" not in dump(database) and "机密".encode() not in dump(database)


async def test_auditors_can_search_after_something_other_than_a_thread_is_erased(node):
    thread = await thread_with(node, said("zanzibar"))
    await append(node, other := uuid4(), ActionAudited(Code("user.signed_in"), None))
    await append(node, other, StreamErased())
    assert await audited(node, "zanzibar") == [(thread, 2, "message")]


async def test_an_outdated_index_starts_empty_and_fills_later(node, database):
    thread = await thread_with(node, said("hello"))
    query(database, "update projectors set layout = 'older' where name = 'search'")
    await node.search_index.restart_if_outdated()
    assert contents(database) == [[], []]
    assert await found(node, "hello") == [thread]
    await node.search_index.restart_if_outdated()
    assert all(contents(database))
