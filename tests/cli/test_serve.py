import os
import shutil
import signal
import socket
import stat
import subprocess
from base64 import b64encode
from pathlib import Path

import pytest

from tests.support.model import HANG
from tests.support.postgres import query
from tests.support.server import Client, Server
from tests.support.waiting import eventually


def postmaster(data_dir):
    """Its process id, its socket folder and the addresses that it listens on."""
    lines = (data_dir / "postgres/cluster/postmaster.pid").read_text().split("\n")
    return int(lines[0]), Path(lines[4]), lines[5]


def test_the_private_database_is_private_and_outlasts_kills_and_a_move(tmp_path, model):
    data_dir = tmp_path / "closed to others" / "我的 'data'"
    data_dir.parent.mkdir(mode=0o700)
    with Server(data_dir) as server:
        user = server.admin
        thread = user.create("/threads", model_id=server.new_model(model))
        pid, sockets, addresses = postmaster(data_dir)
        assert (stat.S_IMODE(sockets.stat().st_mode), addresses) == (0o700, "")

        model.will(["shown", HANG], ["the rest"])
        with user.sending(thread, "go") as frames:
            frames.until_text("shown")
            server.kill()
        server.start()
        eventually(lambda: user.exits(thread) == ["interrupted", "normal"])
        assert server.run("verify").returncode == 0  # and leaves the database running

        subprocess.run(["cp", "-a", data_dir, tmp_path / "copy"], check=False)  # files may vanish meanwhile
        Server(tmp_path / "copy").run("verify")
        assert postmaster(data_dir)[0] == pid

        os.kill(pid, signal.SIGKILL)
        eventually(lambda: "database.disconnected" in server.output)
        eventually(lambda: user.get("/threads").is_success)
        assert server.stop() == 0
    assert not sockets.exists()

    with Server(data_dir.rename(tmp_path / "moved")) as server:
        transcript = Client(server, user.token).transcript(thread)
    assert transcript == [("user", "go"), ("assistant", "shown"), ("assistant", "the rest")]


@pytest.mark.parametrize(
    ("content", "told"),
    [(None, "cannot be read"), (b"not base64!", "is damaged"), (b64encode(bytes(32)), "is not the one")],
)
def test_a_missing_or_wrong_master_key_stops_the_start_and_is_never_replaced(own_server, content, told):
    own_server.stop()
    key_file = own_server.data_dir / "keys" / "master.key"
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    shutil.rmtree(key_file.parent) if content is None else key_file.write_bytes(content)
    refused = own_server.run("serve", "--port", "0")
    assert (refused.returncode, told in refused.stderr, "Traceback" in refused.stderr) == (1, True, False)
    assert (key_file.read_bytes() if key_file.exists() else None) == content


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can enter another user's data")
def test_root_leaves_another_users_database_alone(tmp_path):
    (home := tmp_path / "postgres").mkdir()
    shutil.chown(home, "nobody")
    assert "as nobody" in Server(tmp_path).run("verify").stderr
    assert list(home.iterdir()) == []


def test_a_database_newer_than_the_code_is_refused(own_server):
    query(own_server.database_url, "insert into migrations values (9999)")
    assert "Upgrade Lobster" in own_server.run("serve", "--port", "0").stderr


def test_a_port_in_use_and_an_absent_database_are_explained(tmp_path):
    server = Server(tmp_path, f"postgresql:///x?host={tmp_path}")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in server.run("serve", "--port", str(taken.getsockname()[1])).stderr
    assert "cannot be reached" in server.run("serve", "--port", "0").stderr


def test_a_model_can_be_added_from_the_command_line(own_server, model):
    for _ in "added", "updated":
        assert own_server.run("add-model", "small", "--base-url", model.url).returncode == 0
    assert [choice["name"] for choice in own_server.admin.all("/models")] == ["small"]
