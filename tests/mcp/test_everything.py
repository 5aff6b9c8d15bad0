"""Against the protocol's reference server, which `scripts/test` installs."""

import shutil

import pytest

from tests.mcp.desk import Desk
from tests.support.server import Server

PROGRAM = shutil.which("mcp-server-everything")


@pytest.mark.skipif(not PROGRAM, reason="mcp-server-everything is not on the PATH")
def test_text_structured_results_and_resources_over_stdio(tmp_path, database, model):
    with Server(tmp_path, database, options=["--mcp-command", f"everything='{PROGRAM}' stdio"]) as server:
        assert server.admin.all("/admin/mcp-commands") == ["everything"]
        desk = Desk(server, model, command="everything", approval="never")
        assert len(desk.offered()) == len(desk.tools) > 10
        calls = [
            desk.use("echo", message="你好"),
            desk.use("get-structured-content", location="Chicago"),
            desk.use("get-env"),
            desk.use("read_resource"),
            desk.use("read_resource", uri="demo://resource/dynamic/text/1"),
            desk.use("read_resource", uri="demo://resource/dynamic/blob/1"),
            desk.use("get-sum", a="one"),
            desk.use("get-tiny-image"),
        ]
        assert desk.statuses(*calls) == ["ok"] * 6 + ["error", "ok"]
        echo, weather, variables, listed, text, blob, _, logo = model.last_heard("tool")
        assert "你好" in echo and weather.count("temperature") == 1 and "LOBSTER_" not in variables
        assert "demo://resource/dynamic/text/" in listed and "Resource 1" in text and "Resource 1" in blob
        assert "MCP logo" in logo  # its picture has a wrong checksum, which must not make the call an error
