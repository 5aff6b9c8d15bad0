import shutil

import pytest

from app.runtime.chat import Say
from projections import VIEWS
from tests.support.evidence import back_up, grow, rehash, verdict
from tests.support.model import use
from tests.support.nodes import new_model, new_thread, new_user
from tests.support.postgres import query, tamper
from tests.support.server import Server
from tests.support.waiting import soon

OWN = "originator_id = '{id}'"
AT = OWN + " and originator_version"
LAST = "notification_id = (select max(notification_id) from events)"
DAMAGE = {
    "sealed part": (f"update events set state = state || 'x' where {AT} = 4", "{id}, version 4 "),
    "clear part": (f"update events set state = overlay(state placing '1' from 9) where {AT} = 2", "{id}, version 2 "),
    "format": (f"update events set state = 'x' where {AT} = 2", "cannot be read"),
    "topic": (f"update events set topic = 'note.added.v1' where {AT} = 4", "{id}, version 4 "),
    "removed": (f"delete from events where {AT} = 3", "version 3 is missing"),
    "reordered": (f"update events set notification_id = 999 where {AT} = 2", "stands before"),
    "inserted": (
        f"insert into events select notification_id + 1, originator_id, originator_version + 1, topic, state, hash "
        f"from events where {LAST}",
        "does not match its hash",
    ),
    "tail cut": (f"delete from events where {LAST}", "cut or rolled back"),
    "stream removed": (f"delete from events where {OWN}", "{id}: it has a key but no events"),
    "stream and key removed": (f"delete from events where {OWN}; delete from stream_keys where {OWN}", "lacks"),
    "key removed": (f"delete from stream_keys where {OWN}", "{id}: its key is gone"),
    "key overwritten": (f"update stream_keys set wrapped = 'x' where {OWN}", "{id}: its key is damaged"),
    "checkpoint forged": ("update statements set line = replace(line, 'size\":', 'size\":1')", "is damaged"),
    "nulled": ("alter table events alter hash drop not null; update events set hash = null", "{id}, version 1 "),
    "table dropped": ("drop table stream_keys", "could NOT be verified"),
}


@pytest.fixture
async def stream(node, model, environment, capsys):
    user, _ = await new_user(node), await new_model(node, model)
    stream = await new_thread(node, user.id)
    model.will([use("write_file", name="a.md", content="x")])
    await node.chat.send(stream, user, Say("go"))
    await soon(lambda: not stream.state.run)
    assert (await verdict(environment, capsys))[0]
    return stream


@pytest.mark.parametrize("case", DAMAGE)
async def test_damage_is_found_and_placed(environment, database, stream, capsys, case):
    sql, place = DAMAGE[case]
    tamper(database, sql.format(id=stream.id))
    intact, told = await verdict(environment, capsys)
    assert not intact
    assert place.format(id=stream.id) in told


@pytest.mark.parametrize("forgery", ["edited", "swapped"])
async def test_a_forgery_that_keeps_every_chain_whole_is_found(node, environment, database, capsys, forgery):
    first, _ = await grow(node, 1), await grow(node, 1)
    await grow(node, 600)
    await node.checkpoints.advance()
    if forgery == "edited":
        tamper(database, "update events set state = overlay(state placing '1' from 9) where notification_id = 1")
        rehash(database, first.id)
    else:
        tamper(database, "update events set notification_id = notification_id - 3 where notification_id < 3")
        tamper(database, "update events set notification_id = -notification_id where notification_id < 0")
    for _ in "at once", "after the log has been signed again":
        intact, told = await verdict(environment, capsys)
        assert not intact
        assert "Positions 1 to 256 do not match" in told
        assert "are not what checkpoint 1 " in told
        await grow(node, 2)
        await node.checkpoints.advance()
    (environment.checkpoint_dir / "hourly").unlink()
    assert "are not what checkpoint 3 " in (await verdict(environment, capsys))[1]


async def test_an_auditor_finds_a_rollback_with_only_what_they_kept(node, environment, database, capsys, tmp_path):
    await grow(node, 3)
    restore = back_up(database)
    await grow(node, 3)
    signer, kept = node.checkpoints.signer, tmp_path / "syslog"
    kept.write_text(f"Jan 2 host other: hello\nJan 2 host lobster: {signer.line(await node.checkpoints.advance())}\n")
    environment.master_key_file.unlink()
    with kept.open("rb") as file:
        assert (await verdict(environment, capsys, signer.public_key, file))[0]

    restore()
    assert "cut or rolled back" in (await verdict(environment, capsys, signer.public_key))[1]
    shutil.rmtree(environment.checkpoint_dir)
    assert "would go unnoticed" in (await verdict(environment, capsys, signer.public_key))[1]
    with kept.open("rb") as file:
        intact, told = await verdict(environment, capsys, signer.public_key, file)
    assert (intact, "it ends at position 3" in told) == (False, True)


async def test_views_are_compared_on_request(node, environment, database, stream, capsys):
    await node.views.settled()
    assert (await verdict(environment, capsys, views=True))[0]
    query(database, f"update {VIEWS.schema}.runs set exit_reason = 'error'")
    assert (await verdict(environment, capsys))[0]
    intact, told = await verdict(environment, capsys, views=True)
    assert (intact, told.count("View runs, row")) == (False, 1)


async def test_a_changed_blob_fails_the_command(environment, stream):
    [blob] = [path for path in environment.blob_dir.rglob("*") if path.is_file()]
    blob.write_bytes(b"other")
    result = Server(environment.data_dir, environment.database_url).run("verify")
    assert (result.returncode, "missing or changed" in result.stdout, result.stderr) == (1, True, "")


def test_a_mistyped_folder_is_not_an_intact_log(tmp_path):
    result = Server(tmp_path / "typo").run("verify")
    assert (result.returncode, "no Lobster data" in result.stderr) == (1, True)
