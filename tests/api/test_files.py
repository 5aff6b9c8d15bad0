from base64 import b64encode
from io import BytesIO

import pytest
from docx import Document
from PIL import Image

from tests.support.model import Refuse, use


def picture(kind="PNG"):
    Image.effect_noise((600, 800), 60).convert("RGB").save(data := BytesIO(), kind)
    return data.getvalue()


def dot():
    Image.new("RGB", (1, 1)).save(data := BytesIO(), "PNG")
    return data.getvalue()


def test_an_upload_keeps_its_bytes_and_replaces_nothing(user, thread):
    original = "名称,金额\n差旅,007\n".encode("gbk") * 5
    names = [
        user.upload(thread, name, original)["name"] for name in ("C:\\我的\\账.csv", "账.csv", "长" * 200 + ".csv")
    ]
    assert names == ["账.csv", "账 (2).csv", "长" * 83 + ".csv"]
    first, *_ = user.all(f"/threads/{thread}/files")
    assert user.get(f"/files/{first['id']}/download").content == original
    assert "差旅" in user.get(f"/files/{first['id']}/preview").text
    page = user.upload(thread, "页.html", b"<meta charset=gbk>" + original)
    assert "差旅" in user.get(f"/files/{page['id']}/preview").text
    assert user.refused("POST", f"/threads/{thread}/files", files={"file": ("a.exe", b"MZ\0\0\1\2" * 99)})[0] == 400
    assert user.refused("POST", f"/threads/{thread}/files", files={"other": ("a.txt", b"x")})[0] == 400


def test_a_long_file_is_read_and_searched_across_the_cuts_of_its_storage(user, thread, model):
    file = user.upload(thread, "Long Log.txt", ("字" * 999_997 + "a Needle here\n" + "x" * 1_200_000).encode())
    part = user.ok("GET", f"/files/{file['id']}/text", params={"offset": 999_996, "limit": 9})
    assert part == {"text": "字a Needle", "characters": 2_200_011}
    model.will([use("search_files", text="A needle"), use("read_file", name="longlog.txt", offset=999_999)])
    user.say(thread, "find it", file_ids=[file["id"]])
    hit, read = model.last_heard("tool")
    assert (hit.startswith("Long Log.txt at 999847: 字"), hit.endswith("a Needle here")) == (True, True)
    assert (read.startswith("Needle here"), "read on with offset=" in read, "left out" in read) == (True, True, False)


def test_editing_an_upload_makes_an_artifact_with_versions_and_leaves_the_original(user, thread, model):
    file = user.upload(thread, "a.txt", b"one two two")
    edits = [
        {"old": "two", "new": "2"},
        {"old": "none", "new": ""},
        {"old": "one", "new": "1"},
        {"old": "two", "new": "2", "every": True},
    ]
    model.will([use("edit_file", name="a.txt", **edit) for edit in edits])
    assert [result["status"] for result in user.say(thread, "go").of("tool_result")] == ["error", "error", "ok", "ok"]
    path = f"/artifacts/{user.all(f'/threads/{thread}/artifacts')[0]['id']}"
    versions = [
        user.get(f"{path}/download", params={"version": v["version"]}).text for v in user.all(f"{path}/versions")
    ]
    assert (versions, user.get(f"/files/{file['id']}/download").text) == (["1 two two", "1 2 2"], "one two two")
    assert user.refused("GET", f"{path}/download?version=3")[0] == 404

    user.ok("PATCH", path, json={"archived": True})
    assert [len(user.all(f"/threads/{thread}/artifacts", archived=flag)) for flag in (False, True)] == [0, 1]
    user.ok("DELETE", path)
    assert user.refused("GET", f"{path}/download")[0] == 404


def test_an_edit_that_would_swell_a_file_past_the_limit_is_refused(user, thread, model):
    user.upload(thread, "a.txt", b"a " * 10_000)
    model.will([use("edit_file", name="a.txt", old="a", new="b" * 1000, every=True)])
    user.say(thread, "go")
    assert "would make the file longer" in model.last_heard("tool")[-1]


def test_a_template_is_filled_with_its_formatting(user, thread, model):
    template = Document()
    template.add_paragraph("致 {{").add_run("姓名}}").bold = True
    template.add_table(1, 2).cell(0, 0).text = "金额"
    template.save(data := BytesIO())
    user.upload(thread, "表单.docx", data.getvalue())
    fill = {"name": "表单.docx", "save_as": "李.docx", "cells": {"Table 1!B1": "=1+1"}}
    model.will([use("fill_template", **fill, replacements={key: "李梅"}) for key in ("{{名}}", "{{姓名}}")])
    assert [result["status"] for result in user.say(thread, "go").of("tool_result")] == ["error", "ok"]
    [artifact] = user.all(f"/threads/{thread}/artifacts")
    filled = Document(BytesIO(user.get(f"/artifacts/{artifact['id']}/download").content))
    assert (filled.paragraphs[0].text, filled.tables[0].cell(0, 1).text) == ("致 李梅", "=1+1")
    assert user.refused("GET", f"/artifacts/{artifact['id']}/preview") == (409, "file.no_preview")


@pytest.mark.parametrize(
    ("name", "media_type"), [("a.html", "text/html"), ("a.js", "text/plain"), ("a.xml", "text/plain")]
)
def test_a_preview_is_sandboxed(user, thread, model, name, media_type):
    model.will([use("write_file", name=name, content="<script>1</script>")])
    path = f"/artifacts/{user.say(thread, 'go').of('artifact')[0]['id']}/preview"
    headers = user.get(path).headers
    assert headers["content-type"] == f"{media_type}; charset=utf-8"
    assert headers["content-security-policy"].startswith("sandbox allow-scripts; default-src 'none'")
    old = user.get(path, headers={"user-agent": "Mozilla/5.0 Chrome/109.0.0.0 Safari/537.36"}).headers
    assert old["content-security-policy"].startswith("sandbox; default-src 'none'")


def test_pictures_and_scans_need_a_model_that_sees_and_stay_on_record(own_server, model):
    user, auditor = own_server.new_account(), own_server.new_account("auditor")
    model_id = own_server.new_model(model)
    thread = user.create("/threads")
    photo, scan = user.upload(thread, "照片.png", picture()), {"file": ("扫描.pdf", picture("PDF"))}
    message = {"text": "看", "file_ids": [photo["id"]]}
    assert user.refused("POST", f"/threads/{thread}/runs", json=message) == (409, "model.no_images")
    assert user.refused("POST", f"/threads/{thread}/files", files=scan) == (400, "file.scanned")

    own_server.admin.ok("PATCH", f"/admin/models/{model_id}", json={"images": True})
    model.errand = Refuse(400)
    assert user.refused("POST", f"/threads/{thread}/files", files=scan) == (400, "file.scanned")
    model.errand = ["合同第一条"]
    user.ok("POST", f"/threads/{thread}/files", files=scan)
    user.say(thread, **message)
    own_server.kill()
    own_server.start()
    model.will([use("read_file", name="扫描.pdf"), use("read_file", name="照片.png")])
    user.say(thread, "再看")
    assert "合同第一条" in model.last_heard("tool")[0]
    url = model.last_heard("user")[0][0]["image_url"]["url"]
    assert url.split(",")[1].startswith((b64encode(b"\xff\xd8\xff").decode(), b64encode(b"\x89PN").decode()))
    assert model.bodies[-1].count(url.encode()) == 2
    calls = auditor.all("/audit/calls", thread_id=thread)
    assert [auditor.get(f"/audit/calls/{call['id']}/request").content for call in calls] == model.bodies

    user.say(user.create(f"/threads/{thread}/fork"), "在分支里")
    assert model.bodies[-1].count(url.encode()) == 2
    assert own_server.run("verify").returncode == 0


def test_a_cell_is_filled_at_the_address_that_reading_shows(user, thread, model):
    template = Document()
    template.sections[0].header.add_table(1, 1, 1000).cell(0, 0).text = "页眉"
    template.add_table(1, 1).cell(0, 0).add_table(1, 1).cell(0, 0).text = "nested"
    form = template.add_table(2, 3)
    form.cell(0, 0).merge(form.cell(1, 1)).text = "姓名"
    template.save(data := BytesIO())
    file = user.upload(thread, "表单.docx", data.getvalue())
    shown = "[Table 2]\n|  | A | B | C |\n|---|---|---|---|\n| 1 | 姓名 |  |  |\n| 2 | 姓名 |  | {} |\nMerged: A1:B2"
    assert user.ok("GET", f"/files/{file['id']}/text")["text"].endswith(shown.format(""))
    fill = use("fill_template", name="表单.docx", save_as="李.docx", cells={"Table 2!C2": "李梅"})
    model.will([fill], [use("read_file", name="李.docx")])
    user.say(thread, "go")
    assert model.last_heard("tool")[-1].endswith(shown.format("李梅"))


def test_more_pictures_than_the_window_takes_are_left_for_later(server, user, model):
    thread = user.create("/threads", model_id=server.new_model(model, context_window=16_000, images=True))
    files = [user.upload(thread, "票.png", dot())["id"] for _ in range(10)]
    assert user.say(thread, "看看这些票", file_ids=files).exit_reason == "normal"
    heard = model.bodies[-1].decode()
    assert (heard.count("data:image/"), "看看这些票" in heard, "Only the first 2 of" in heard) == (2, True, True)
