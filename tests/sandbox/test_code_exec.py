import json

from domain.models.tokens import USUAL_DENSITY
from domain.thread.outputs import UNASKED_BYTES
from tests.support.model import use
from tests.support.sandbox import Lingerer
from tests.support.skills import manifest, zip_of
from tests.support.tools import call_tool, offered
from tests.support.waiting import eventually


def told(user, thread, model, code):
    return call_tool(user, thread, model, "code_exec", code=code)


def test_with_it_the_system_message_and_the_default_tools_stay_under_2500_tokens(own_server, model):
    user = own_server.new_account()
    user.say(user.create("/threads", model_id=own_server.new_model(model)), "hello")
    request = model.requests[-1]
    head = request["messages"][0]["content"] + json.dumps(request["tools"], ensure_ascii=False)
    assert "code_exec" in offered(model) and len(head.encode()) * USUAL_DENSITY < 2500


def test_outputs_become_artifacts_that_the_next_call_reads(user, thread, model):
    user.upload(thread, "销售.csv", b"19\n23\n")
    code = """
import os
os.mkdir("sub")
for name in ("合计.txt", "sub/合计.txt", "a\\nb.bin"):
    open(name, "w").write(str(sum(map(int, open("/workspace/销售.csv")))))"""
    assert told(user, thread, model, code)[0] == "ok"
    assert told(user, thread, model, "open('合计.txt', 'w').write(open('/workspace/合计.txt').read() * 2)")[0] == "ok"
    artifacts = user.all(f"/threads/{thread}/artifacts")
    assert {a["name"]: (a["version"], user.get(f"/artifacts/{a['id']}/download").text) for a in artifacts} == {
        "合计.txt": (2, "4242"),
        "合计 (2).txt": (1, "42"),
        "a_b.bin": (1, "42"),
    }


def test_the_error_reaches_the_model_however_much_was_printed(user, thread, model):
    status, text = told(user, thread, model, "open('a.txt', 'w'); print('x' * 500_000); {}['缺']")
    assert status == "error" and "KeyError: '缺'" in text
    assert user.all(f"/threads/{thread}/artifacts") == []


def test_a_large_file_is_given_only_when_the_code_names_it(user, thread, model):
    assert told(user, thread, model, f"open('big.bin', 'w').truncate({UNASKED_BYTES + 1})")[0] == "ok"
    _, text = told(user, thread, model, "import os; print(os.listdir('/workspace'))")
    assert text.endswith("Left out: big.bin]\n[]")
    assert told(user, thread, model, "import os; print(os.path.getsize('/workspace/big.bin'))")[1] == str(
        UNASKED_BYTES + 1
    )


def test_a_skills_script_runs_beside_its_own_modules(user, thread, model):
    skill = {
        "SKILL.md": manifest("对账"),
        "scripts/run.py": b"import rate; print(rate.X)",
        "scripts/rate.py": b"X = 13",
    }
    user.ok("POST", "/skills", files=[("files", ("a.zip", zip_of(skill)))])
    code = "import subprocess; subprocess.run(['python', '/skills/对账/scripts/run.py'])"
    assert told(user, thread, model, code) == ("ok", "13")


def test_an_admin_reads_the_self_test_and_the_model_reads_the_libraries(server, user, thread, model):
    assert server.admin.ok("POST", "/admin/sandbox/test")["available"]
    assert user.refused("GET", "/admin/sandbox")[0] == 403
    user.say(thread, "go")
    assert server.admin.ok("GET", "/admin/sandbox")["libraries"] in offered(model)["code_exec"]


def test_a_program_dies_at_a_stop_at_its_timeout_and_with_the_server(own_server, model):
    user, lingerer = own_server.new_account(), Lingerer()
    thread = user.create("/threads", model_id=own_server.new_model(model))

    def ends_at(end):
        model.will([use("code_exec", code=lingerer.start + ".wait()")])
        user.ok("POST", f"/threads/{thread}/runs", json={"text": "go"})
        eventually(lingerer.alive)
        end()
        eventually(lambda: not lingerer.alive())

    ends_at(lambda: user.ok("POST", f"/threads/{thread}/cancel"))
    own_server.configure(blocked_terms=["绝密"])
    assert told(user, thread, model, "open('a.md', 'w').write('绝' + '密')")[0] == "ok"
    [artifact] = user.all(f"/threads/{thread}/artifacts")
    assert "绝密" not in user.get(f"/artifacts/{artifact['id']}/download").text
    own_server.admin.ok("PATCH", "/admin/tools/code_exec", json={"timeout_ms": 500})
    assert "in time" in told(user, thread, model, lingerer.start + ".wait()")[1]
    eventually(lambda: not lingerer.alive())
    own_server.admin.ok("PATCH", "/admin/tools/code_exec", json={"timeout_ms": 120_000})
    ends_at(own_server.kill)
