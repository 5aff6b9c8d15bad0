import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support import server as support


@pytest.mark.skipif(not os.environ.get("LOBSTER_TEST_OFFLINE_INSTALL"), reason="it downloads every dependency")
@pytest.mark.timeout(1200)
def test_a_folder_of_wheels_installs_with_no_network_and_serves(tmp_path, model, monkeypatch):
    wheels, installed = tmp_path / "wheels", tmp_path / "installed"
    script = Path(__file__).parents[2] / "scripts/wheels"
    subprocess.run([script, wheels], env=os.environ | {"PYTHON": sys.executable}, check=True)

    offline = ["unshare", "--map-root-user", "--net"]
    subprocess.run([*offline, sys.executable, "-m", "venv", installed], check=True)
    install = [installed / "bin/pip", "install", "--quiet", "--no-index", "--find-links", wheels, "lobster"]
    subprocess.run([*offline, *install], check=True)

    monkeypatch.setattr(support, "LOBSTER", installed / "bin/lobster")
    with support.Server(tmp_path / "data") as server:
        user = server.admin
        thread = user.create("/threads", model_id=server.new_model(model))
        assert user.say(thread, "read", file_ids=[user.upload(thread, "a.csv", b"a,b\n1,2")["id"]]).text == "ok"
        assert "/assets/" in httpx.get(server.url).text
        assert server.run("doctor").returncode == 0
