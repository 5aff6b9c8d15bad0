"""Documents saved by LibreOffice go in, a question waits through a restart, and a report comes out."""

import json
import subprocess
from io import BytesIO

from PIL import Image

from tests.support.model import use

POLICY = "<h1>差旅制度</h1><table><tr><td>城市</td><td>上限</td></tr><tr><td>北京</td><td>600元</td></tr></table>"
CLAIMS = '工号,城市,金额\n"007",北京,720\n'
REPORT = "# 差旅报告\n\n**注意：**一笔超标。\n\n| 工号 | 超出 |\n|---|---|\n| 007 | 120 |\n\n1. 退回\n2. 重报\n"


def converted(folder, name, data, kind, *options):
    (folder / name).write_bytes(data)
    profile = f"-env:UserInstallation=file://{folder}/profile"
    command = [
        "soffice",
        profile,
        "--headless",
        *options,
        "--convert-to",
        kind,
        "--outdir",
        folder / "out",
        folder / name,
    ]
    subprocess.run(command, check=True, capture_output=True)
    return (folder / "out" / name).with_suffix("." + kind.partition(":")[0]).read_bytes()


def test_a_report_from_four_files_on_a_32k_model(own_server, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    page = f'<meta charset="utf-8">{POLICY}'.encode()
    policy = converted(folder, "policy.html", page, "docx:MS Word 2007 XML", "--infilter=HTML (StarWriter)")
    Image.new("RGB", (3000, 2000), "white").save(photo := BytesIO(), "JPEG")
    files = {
        "制度.docx": policy,
        "报销.xlsx": converted(folder, "claims.csv", CLAIMS.encode(), "xlsx", "--infilter=CSV:44,34,76,1,,0,true"),
        "制度.pdf": converted(folder, "policy.docx", policy, "pdf"),
        "发票.jpg": photo.getvalue(),
    }
    model.max_bytes = 32_000 * 5
    own_server.configure(max_runs_per_user_per_minute=1000)
    clerk = own_server.new_account()
    thread = clerk.create("/threads", model_id=own_server.new_model(model, context_window=32_000, images=True))
    file_ids = [clerk.upload(thread, name, data)["id"] for name, data in files.items()]

    model.will([use("read_file", name=name) for name in list(files)[:3]], [use("ask_user", question="哪个季度？")])
    assert clerk.say(thread, "写一份差旅报告", file_ids=file_ids).exit_reason == "pending"
    word, workbook, pdf = model.last_heard("tool")
    assert ("600元" in word, "007" in workbook, "600" in pdf, b"data:image/jpeg;base64," in model.bodies[-1]) == (
        True,
    ) * 4

    own_server.stop()
    own_server.start()
    model.will([use("write_file", name="报告.docx", content=REPORT)], ["写好了。"])
    assert clerk.resolve(thread, clerk.all("/pending-requests")[0], "answer", text="第四季度").text == "写好了。"

    model.otherwise = ["补充说明。" * 100]
    assert {clerk.say(thread, f"第{n}问").exit_reason for n in range(200)} == {"normal"}
    assert max(map(len, model.bodies[-100:])) < model.max_bytes
    assert "报告.docx" in json.dumps(model.last_heard("user")[0], ensure_ascii=False)

    [report] = clerk.all(f"/threads/{thread}/artifacts")
    text = converted(
        folder, "report.docx", clerk.get(f"/artifacts/{report['id']}/download").content, "txt:Text (encoded):UTF8"
    )
    assert text.decode("utf-8-sig").split() == [
        "差旅报告",
        "注意：一笔超标。",
        "工号",
        "超出",
        "007",
        "120",
        "1.",
        "退回",
        "2.",
        "重报",
    ]
