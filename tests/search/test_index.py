import asyncio
import random
from uuid import UUID, uuid4

import pytest

from app.log.repository import Repository
from app.views.projector import Projector
from domain.audit import ActionAudited
from domain.events import Code, StreamErased
from domain.search.postings import SPAN
from domain.thread import events as e
from projections import SEARCH
from projections.passages import PER_EVENT
from projections.segments import buckets_at
from projections.tables import Window
from tests.support.nodes import new_thread
from tests.support.postgres import dump, query, tamper
from tests.support.search import indexed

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


def segments(database):
    return query(database, f"select size, buckets from {SEARCH.schema}.segments order by first")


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
    await append(node, thread, e.ThreadRewound(2, uuid4()), said("later"))
    assert [await found(node, word) for word in ("kept", "title", "later", "dropped")] == [[thread]] * 3 + [[]]
    assert await audited(node, "dropped") == [(thread, 3, "message")]


@pytest.mark.parametrize("messages", [3, 150], ids=["from the index", "thread by thread"])
async def test_pages_hold_exactly_the_threads_that_have_the_phrase(node, monkeypatch, messages):
    monkeypatch.setattr("app.search.finder._PASSAGES_AT_A_TIME", 40)
    chance, texts = random.Random(2), {}
    for _ in range(20):
        written = ["天地，地人" for _ in range(messages)]
        written[chance.randrange(messages)] = "".join(chance.choices("天地人", k=12))
        texts[await thread_with(node, *map(said, written))] = "，".join(written)
    for phrase in ("天", "天地", "天地人", "人人人", "地天地人"):
        assert await found(node, phrase, limit=3) == [id for id in reversed(texts) if phrase in texts[id]]


async def test_auditors_get_every_match_once(node):
    chance, expected = random.Random(3), {"天": [], "地": []}
    for _ in range(8):
        texts = chance.choices(["天", "地"], [30, 1], k=300)
        thread = await thread_with(node, *map(said, texts), owner_id=chance.choice([OWNER, uuid4()]))
        for version, text in enumerate(texts, 2):
            expected[text].insert(0, (thread, version, "message"))
    assert await audited(node, "天", limit=700) == expected["天"]
    assert await audited(node, "地", limit=70) == await audited(node, "地", limit=20) == expected["地"]


@pytest.mark.parametrize("seed", range(3))
async def test_search_agrees_with_reading_everything_while_segments_merge_and_threads_are_erased(
    node, database, monkeypatch, seed
):
    for module in "index", "indexer":
        monkeypatch.setattr(f"app.search.{module}.SEGMENT_POSTINGS", 60)
    monkeypatch.setattr("app.search.index._BUCKET_POSTINGS", 4)
    monkeypatch.setattr("app.search.index._SEGMENTS_AT_A_TIME", 2)
    chance, words = random.Random(seed), [f"w{letter}x" for letter in "abcdefghijklmno"]
    alike = UUID(int=OWNER.int ^ 1 << 100)  # postings hold only the end of an id
    owners = {await thread_with(node, owner_id=owner): owner for owner in [OWNER, alike, uuid4()] * 4}
    messages = []
    for _ in range(80):
        thread = chance.choice([*owners])
        if chance.random() < 0.06 and len(owners) > 3:
            await append(node, thread, StreamErased())
            del owners[thread]
        else:
            await append(node, thread, said(" ".join(text := chance.sample(words, chance.randrange(9)))))
            messages.append((thread, 2 + sum(one[0] == thread for one in messages), set(text)))
        if chance.random() < 0.5:
            await node.search_index.catch_up()
    for asked in (set(chance.sample(words, 1 + count % 3)) for count in range(9)):
        due = [(id, version, "message") for id, version, has in reversed(messages) if id in owners and asked <= has]
        own = [one for one in due if owners[one[0]] == OWNER]
        assert await audited(node, " ".join(asked), limit=4) == due
        assert await audited(node, " ".join(asked), limit=4, owner_id=OWNER) == own
        assert await found(node, " ".join(asked), limit=2) == [
            id for id in reversed(owners) if id in [o[0] for o in own]
        ]
    assert indexed(database)[1] == sum(len(has) for id, _, has in messages if id in owners)


async def test_small_batches_leave_few_segments(node, database):
    thread = await thread_with(node)
    for count in range(64, 0, -1):
        await append(node, thread, said("".join(chr(0x4E00 + n) for n in range(count))))
        await node.search_index.catch_up()
    assert len(segments(database)) <= 16


async def test_an_event_that_lies_in_several_segments_is_found_once(node, database, monkeypatch):
    for module in "index", "indexer":
        monkeypatch.setattr(f"app.search.{module}.SEGMENT_POSTINGS", 1)
    monkeypatch.setattr("app.search.index._SEGMENTS_AT_A_TIME", 2)
    thread = await thread_with(node, said("first " + "word " * 8000), said("word"))
    hits = await all_pages(lambda window: node.search.events("word", window), 1)
    assert [(hit.thread_id, hit.version, hit.snippet[:5]) for hit in hits] == [
        (thread, 3, "word"),
        (thread, 2, "first"),
    ]
    assert len(segments(database)) > 4


async def test_a_segment_spans_no_more_of_the_log_than_its_postings_can_tell_apart(node):
    thread = await thread_with(node, said("early"))
    await node.search_index.catch_up()
    await append(node, thread, *[e.ThreadFiled(True, False, False)] * (SPAN // PER_EVENT), said("late"))
    assert await found(node, "early") == await found(node, "late") == [thread]


async def test_the_same_words_leave_no_same_bytes(node, database):
    await thread_with(node, said("the same secret words"))
    await node.search_index.catch_up()
    [(_, live)] = segments(database)
    await node.search_index.rebuild()
    [(size, rebuilt)] = segments(database)
    assert size == 4 and not any(live[start : start + 4] in rebuilt for start in range(len(live) - 3))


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
    erased = await new_thread(node, OWNER, "zanzibar")
    assert await found(node, "zanzibar") == [erased.id, kept]
    await node.erasure.erase("thread", erased.id, OWNER, "asked")
    assert query(database, f"select distinct thread_id from {SEARCH.schema}.passages") == [(kept,)]
    unindexed = await thread_with(node, said("zanzibar"))
    await append(node, unindexed, StreamErased())
    assert await audited(node, "zanzibar") == [(kept, 2, "message")]
    live = indexed(database)
    await node.search_index.rebuild()
    assert indexed(database) == live
    assert b"zanzibar" not in dump(database) and "机密".encode() not in dump(database)


async def test_the_tables_of_a_rebuild_go_once_it_is_cut_short(node, database, monkeypatch):
    await thread_with(node, said("zanzibar"))
    fill, filled = Projector._fill, asyncio.Event()

    async def fill_and_hang(*arguments):
        await fill(*arguments)
        filled.set()
        await asyncio.Event().wait()

    async def is_left():
        await node.search_index.tend()
        return query(database, "select to_regnamespace(%s)", f"{SEARCH.schema}_next") != [(None,)]

    monkeypatch.setattr(Projector, "_fill", fill_and_hang)
    rebuilding = asyncio.create_task(node.search_index.rebuild())
    await filled.wait()
    assert await is_left()
    rebuilding.cancel()
    await asyncio.wait([rebuilding])
    query(database, "select pg_advisory_xact_lock(hashtextextended(%s, 0))", SEARCH.schema)  # its session has ended
    assert not await is_left()


@pytest.mark.parametrize("text", ["word", "common word"])
async def test_a_search_misses_nothing_if_a_rebuild_cuts_the_segments_differently_meanwhile(node, monkeypatch, text):
    thread = await thread_with(node, *[said("common word")] * 5)

    async def after_a_rebuild(*arguments):
        await node.search_index.rebuild()
        return await buckets_at(*arguments)

    await node.search_index.catch_up()
    for module in "index", "indexer":
        monkeypatch.setattr(f"app.search.{module}.SEGMENT_POSTINGS", 1)
    monkeypatch.setattr("projections.segments.buckets_at", after_a_rebuild)
    assert await audited(node, text) == [(thread, version, "message") for version in range(6, 1, -1)]


async def test_an_event_or_a_key_that_the_log_has_lost_fails_no_search(node, database):
    kept, removed, keyless = [await thread_with(node, said("word"), replied("word " * 3000)) for _ in range(3)]
    await node.search_index.catch_up()
    await node.views.catch_up()
    tamper(database, f"delete from events where originator_id = '{removed}' and originator_version > 1")
    tamper(database, f"delete from stream_keys where originator_id = '{keyless}'")
    assert await found(node, "word") == [kept]
    assert await audited(node, "word") == [(kept, 3, "message"), (kept, 2, "message")]


async def test_auditors_can_search_after_something_other_than_a_thread_is_erased(node):
    thread = await thread_with(node, said("zanzibar"))
    await append(node, other := uuid4(), ActionAudited(Code("user.signed_in"), None))
    await append(node, other, StreamErased())
    assert await audited(node, "zanzibar") == [(thread, 2, "message")]


async def test_an_outdated_index_starts_empty_and_fills_later(node, database):
    thread = await thread_with(node, said("hello"))
    query(database, "update projectors set layout = 'older' where name = 'search'")
    await node.search_index.restart_if_outdated()
    assert indexed(database) == ([], 0)
    assert await found(node, "hello") == [thread]
    await node.search_index.restart_if_outdated()
    assert all(indexed(database))
