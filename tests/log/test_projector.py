import asyncio
from uuid import uuid4

from app.log.projector import Projector
from app.runtime.chat import Say
from projections import VIEWS, threads
from projections.tables import Projection, Window
from tests.support.model import use
from tests.support.nodes import new_model, new_thread, new_user
from tests.support.postgres import query


def contents(database):
    return {
        view.TABLE.name: sorted(query(database, f"select t::text from views.{view.TABLE.name} t"))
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


async def test_views_of_another_layout_are_rebuilt(node, database):
    await new_thread(node)
    await Projector(database, node.log.pool, Projection("views", [threads])).rebuild()
    assert await node.views.rebuild(only_if_outdated=True) == 1
    assert query(database, "select count(*) from views.runs") == [(0,)]
