from uuid import uuid4

import pytest

from app.cli.repair import accept_restore
from app.errors import SetupError
from app.node import open_node
from domain.thread.events import RunStarted, Trigger
from tests.support.evidence import back_up, grow, verdict
from tests.support.postgres import query, tamper
from tests.support.waiting import eventually


@pytest.fixture
async def restored(environment, database):
    """The backup holds an active run, and a thread that was erased later."""
    async with open_node(environment) as node:
        erased, busy = await grow(node, 300), await grow(node, 1)
        await node.checkpoints.advance()
        await busy.change(lambda change: change.add(RunStarted(uuid4(), Trigger.USER_INPUT, 1, uuid4(), None)))
        restore = back_up(database)
        await node.erasure.erase("thread", erased.id, uuid4(), "asked")
        await grow(node, 300)
        await node.checkpoints.advance()
    restore()
    return erased.id, busy.id, restore


async def test_a_restored_log_is_served_only_once_its_loss_is_on_record(environment, restored, capsys):
    erased_id, busy_id, restore = restored
    for _ in "restored", "restored again":
        with pytest.raises(SetupError, match="accept-restore"):
            async with open_node(environment):
                pass
        await accept_restore(environment, confirmed=True)
        async with open_node(environment) as node:
            assert (await node.threads.fresh(erased_id)).erased
            thread = (await node.threads.fresh(busy_id)).state
            assert (thread.run, thread.last_exit.error_code) == (None, "log.restored")
        intact, told = await verdict(environment, capsys)
        assert intact
        assert "accepted with 302 events" in told
        assert "after position 301 may have been lost" in told
        restore()
        assert not (await verdict(environment, capsys))[0]


async def test_a_damaged_log_cannot_pass_for_a_restored_one(environment, database, restored):
    tamper(database, "update events set state = state || 'x' where notification_id = 7")
    with pytest.raises(SetupError, match="not merely behind"):
        await accept_restore(environment, confirmed=True)
    assert query(database, "select count(*) from events") == [(302,)]


def test_a_server_signs_unasked_stops_serving_a_cut_log_and_does_not_start_on_it(own_server, database):
    def signed_to_the_end():
        [(head,)] = query(database, "select max(notification_id) from events")
        latest = own_server.data_dir / "checkpoints" / "latest"
        return latest.exists() and f'"size":{head},' in latest.read_text()

    own_server.new_account()
    assert own_server.stop() == 0
    assert signed_to_the_end()
    own_server.start().new_account()
    eventually(signed_to_the_end)
    assert "Stop every server" in own_server.run("accept-restore", "--yes").stderr

    tamper(database, "delete from events where notification_id = (select max(notification_id) from events)")
    eventually(lambda: own_server.admin.get("/auth/me").status_code == 503)
    own_server.stop()
    assert "behind its checkpoint" in own_server.run("serve", "--port", "0").stderr
