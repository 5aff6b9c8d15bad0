import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx

from tests.support.server import Server

CHECKOUT = Path(__file__).parents[2]


def test_a_wheel_serves_the_pages_without_the_checkout(tmp_path, database):
    source = tmp_path / "source"  # a copy, since building replaces the pages that other tests are using
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "dist", "node_modules", "tests"))
    (source / "app/web/node_modules").symlink_to(CHECKOUT / "app/web/node_modules")
    shutil.copy(CHECKOUT / ".gitignore", source)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=source, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if "node_modules" in name or name.endswith(".vue")]
        wheel.extractall(installed := tmp_path / "installed")
    (installed / "app/web/dist/marker.txt").write_text("from the wheel")

    server = Server(tmp_path / "data", database)
    server.variables["PYTHONPATH"] = str(installed)
    with server:
        assert httpx.get(server.url + "/marker.txt").text == "from the wheel"
        assert "/assets/" in httpx.get(server.url).text
