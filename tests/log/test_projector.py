import asyncio
from types import SimpleNamespace
from uuid import uuid4

import pytest

from app.runtime.chat import Say
from app.views.feed import ClearWriter
from app.views.projector import Projector
from domain.errors import Unavailable
from domain.events import Record
from domain.topics import EVENT_TYPES
from projections import VIEWS, threads
from projections.projection import Views
from projections.tables import Table, Window
from tests.log.sample import AT, filled
from tests.support.model import use
from tests.support.nodes import new_model, new_thread, new_user
from tests.support.postgres import query


def contents(database):
    return {
        view.TABLE.name: sorted(query(database, f"select t::text from {VIEWS.schema}.{view.TABLE.name} t"))
        for view in VIEWS.views
    }


async def test_a_rebuild_equals_the_live_views(node, database, model):
    user, _ = await new_user(node), await new_model(node, model)
    stream = await new_thread(node, user.id)
    for _ in range(3):
        model.will([use("write_file", name="a.md", content="x")])
        await node.chat.send(stream, user, Say("go"))
        while stream.state.run:  # so that the live views see the events in many small batches
            await node.views.catch_up()
    await node.views.catch_up()
    live = contents(database)
    await node.views.rebuild()
    assert contents(database) == live
    assert all(
        live[name] for name in ("threads", "messages", "runs", "model_calls", "files", "tool_calls", "audit_log")
    )


def samples():
    return [Record(uuid4(), 1, AT, uuid4(), filled(kind.topic)) for kind in EVENT_TYPES]


def test_a_view_lists_every_kind_of_event_that_it_uses():
    for record in samples():
        using = [view for view in VIEWS.views if list(view.project(record, 1))]
        assert [view.__name__ for view in using if not isinstance(record.event, view.EVENTS)] == [], record.event.topic


async def test_the_tables_take_every_kind_of_event(node, database):
    async with node.log.pool.acquire() as connection:
        for position, record in enumerate(samples(), 10**6):
            await VIEWS.apply(connection, [(position, record)])
    assert [name for name, rows in contents(database).items() if not rows] == ["tool_calls"]  # its sample is a copy


async def test_reads_see_every_earlier_write_while_nodes_project_and_rebuild(node, other_node):
    owner_id, done = uuid4(), []

    async def write_and_read():
        for count in range(1, 61):
            await new_thread(node, owner_id)
            pools = await asyncio.gather(node.views.settled(), other_node.views.settled())
            assert [len((await threads.of_owner(pool, owner_id, Window(99))).items) for pool in pools] == [count] * 2
        done.append(True)

    async def keep_rebuilding():
        while not done:
            await other_node.views.rebuild()

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(write_and_read())
        tasks.create_task(keep_rebuilding())


async def test_two_layouts_serve_side_by_side_until_one_is_unused(node, database):
    older = Views("views", [threads])
    projector = Projector(database, node.log.pool, ClearWriter(older))
    await projector.rebuild(only_if_outdated=True)
    await new_thread(node)
    await asyncio.gather(projector.settled(), node.views.settled(), node.views.tend())
    for layout in older, VIEWS:
        assert query(database, f"select count(*) from {layout.schema}.threads") == [(1,)]

    query(database, "update projectors set used_at = now() - interval '11 minutes'")
    await node.views.tend()
    assert query(database, "select to_regnamespace(%s)", older.schema) == [(None,)]
    await node.views.settled()
    with pytest.raises(Unavailable):
        await projector.settled()
    await projector.tend()
    await projector.settled()
    assert query(database, f"select count(*) from {older.schema}.threads") == [(1,)]


async def test_reporting_views_keep_their_grants_and_dependants_through_rebuilds_and_upgrades(node, database):
    query(database, "grant select on reporting.holdings to pg_monitor; create view mine as table reporting.holdings")
    await new_thread(node)
    narrower = Table("holdings", ["id"], {"id": "uuid", "novelty": "text"})
    view = SimpleNamespace(EVENTS=(), TABLE=narrower, project=lambda *_: ())
    await Projector(database, node.log.pool, ClearWriter(Views("views", [view], reported=[view]))).rebuild()
    assert query(database, "select novelty, kind from reporting.holdings") == []
    query(database, "update projectors set used_at = now() - interval '11 minutes'")
    for upkeep in node.views.tend, node.views.rebuild:
        await upkeep()
        await node.views.settled()
        assert query(database, "select kind from mine") == [("thread",)]
        assert query(database, "select has_table_privilege('pg_monitor', 'reporting.holdings', 'select')") == [(True,)]
