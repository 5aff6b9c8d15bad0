"""Stores a small database of the current format: `python -m tests.operations.stored_format`.

It is a backup with its key, which guards nothing. Its blobs are in base64, and `answers.json` has what the API said.
Once a format is released, its folder never changes.
"""

import json
import shutil
import tempfile
from base64 import b64decode, encodebytes
from contextlib import closing
from hashlib import sha256
from io import BytesIO
from pathlib import Path

from PIL import Image

from app.database.migrate import FORMAT, MIGRATIONS
from tests.support.model import ScriptedModel, use
from tests.support.server import PASSWORD, Server

STORED = Path(__file__).with_name("formats")
CURRENT = STORED / f"{FORMAT:04}"


def migrations_digest(number):
    return sha256("".join(MIGRATIONS[n] for n in sorted(MIGRATIONS) if n <= number).encode()).hexdigest()


def answer(client, path):
    response = client.get(path)
    assert response.is_success, (path, response.text)
    return sha256(response.content).hexdigest() if path.endswith(("/download", "/request")) else response.json()


def unpack(stored, folder):
    shutil.copytree(stored, folder)
    for blob in folder.glob("blobs/*/*/*"):
        blob.write_bytes(b64decode(blob.read_bytes()))


def _live_a_day(server, model):
    """Returns the paths that show it, for each account."""
    for username, role in ("clerk", "user"), ("auditor", "auditor"):
        server.admin.create("/admin/users", username=username, password=PASSWORD, roles=[role])
    model_id = server.new_model(model, name="scripted", api_key="not-a-key", images=True)
    clerk, auditor = server.sign_in("clerk"), server.sign_in("auditor")
    clerk.create("/memories", text="我在财务部工作。")
    clerk.ok("DELETE", f"/memories/{clerk.create('/memories', text='To be forgotten.')}")

    thread, erased = (clerk.create("/threads", model_id=model_id) for _ in range(2))
    Image.new("RGB", (8, 8), "red").save(picture := BytesIO(), "PNG")
    files = {"报销.csv": "城市,金额\n北京,720\n".encode(), "发票.png": picture.getvalue()}
    file_ids = [clerk.upload(thread, name, data)["id"] for name, data in files.items()]
    model.will(
        [{"reasoning_content": "先读文件。"}, use("read_file", name="报销.csv")],
        [use("update_plan", steps=[{"text": "写报告"}]), use("ask_user", question="哪个季度？")],
        [use("write_file", name="报告.md", content="# 报告\n\n一笔超标。")],
        ["写好了。"],
    )
    clerk.say(thread, "写一份财务部的报告", file_ids=file_ids)
    clerk.resolve(thread, clerk.all("/pending-requests")[0], "answer", text="第四季度")
    clerk.say(thread, "A regretted message")
    regretted = clerk.all(f"/threads/{thread}/messages")[-2]
    edit = {"json": {"text": "Thank you"}, "headers": {"accept": "text/event-stream"}}
    clerk.ok("POST", f"/threads/{thread}/messages/{regretted['id']}/edit", **edit)
    clerk.say(erased, "To be erased")
    server.admin.ok("POST", f"/admin/threads/{erased}/erase", json={"reason": "asked"})
    server.stop()  # so that no title is still being written
    server.start()

    calls = auditor.all("/audit/calls", thread_id=thread)
    return {
        "admin": ["/admin/users", "/admin/models"],
        "clerk": [
            "/memories",
            *(f"/threads/{thread}/{part}" for part in ("messages", "runs", "files", "artifacts")),
            *(f"/files/{file_id}/download" for file_id in file_ids),
            *(f"/artifacts/{one['id']}/download" for one in clerk.all(f"/threads/{thread}/artifacts")),
        ],
        "auditor": [f"/audit/calls/{call['id']}/request" for call in calls],
    }


def store(target):
    with tempfile.TemporaryDirectory() as scratch, closing(ScriptedModel()) as model, Server(Path(scratch)) as server:
        answers = {}
        for username, paths in _live_a_day(server, model).items():
            client = server.sign_in(username)
            answers[username] = {path: answer(client, path) for path in paths}
        assert set(answers["auditor"].values()) <= {sha256(body).hexdigest() for body in model.bodies}
        shutil.rmtree(target, ignore_errors=True)
        made = server.run("backup", target, "--with-key")
        assert made.returncode == 0, made
    for blob in target.glob("blobs/*/*/*"):
        blob.write_bytes(encodebytes(blob.read_bytes()))
    (target / "answers.json").write_text(json.dumps(answers, ensure_ascii=False, indent=1) + "\n", "utf-8")
    (target / "migrations.sha256").write_text(migrations_digest(FORMAT) + "\n")


if __name__ == "__main__":
    store(CURRENT)
