import json
import re
from contextlib import closing

from playwright.sync_api import expect

from tests.browser.looking import look, sign_in
from tests.browser.operating import button, choose, go, row, upload, visit
from tests.mcp.office import Office
from tests.support.feishu import Feishu
from tests.support.server import PASSWORD
from tests.support.skills import manifest
from tests.support.waiting import eventually


def save(page):
    button(page, "Save").click()


def saved_as(page, version):
    expect(page.get_by_text(f"Version {version}", exact=True)).to_be_visible()


def remove(page):
    button(page.locator("header"), "Delete").click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page).not_to_have_url(re.compile(r"-\w{12}$"))


def test_from_no_model_to_an_answer_a_conflict_and_a_roll_back(page, own_server, model):
    admin = own_server.admin
    sign_in(page, own_server, "admin", "/admin")
    choose(page, "Start from a preset", "vLLM")
    page.get_by_label("Base URL").fill(model.url)
    page.get_by_label("API key").fill("first-key")
    page.get_by_label("Model id").fill("scripted")
    look(page, "admin-first-run")
    button(page, "Test and save").click()
    expect(page.get_by_text("scripted is connected.")).to_be_visible()
    [profile] = admin.all("/admin/models")
    assert profile["quirks"]["reasoning_switch"] == "chat_template_kwargs"
    assert admin.say(admin.create("/threads"), "你好").text == "ok"

    page.get_by_role("link", name="Adjust the model").click()
    page.get_by_role("link", name="scripted").click()
    page.get_by_label("Context window").fill("64000")
    button(page, "Test these settings").click()
    expect(page.get_by_text("Reports its usage")).to_be_visible()
    admin.ok("PATCH", path := f"/admin/models/{profile['id']}", json={"name": "Qwen"})
    save(page)
    expect(page.get_by_role("alert").filter(has_text="Someone else saved")).to_contain_text("scripted → Qwen")
    page.get_by_text("More settings").click()
    look(page, "admin-model")
    save(page)
    saved_as(page, 3)
    now = admin.ok("GET", path)
    assert (now["name"], now["context_window"], now["api_key"]) == ("Qwen", 64000, "********")

    button(page, "Roll back").last.click()
    button(page.get_by_role("dialog"), "Roll back").click()
    saved_as(page, 4)
    expect(page.get_by_label("Context window")).to_have_value("")

    go(page, "Dashboard")
    expect(page.get_by_role("figure").filter(has_text="Tokens").first.locator("strong")).to_have_text("16")
    expect(row(page, "Healthy")).to_contain_text("scripted")
    look(page, "admin-dashboard")

    go(page, "Export and import")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    exported = download.value.path().read_text()
    assert "first-key" not in exported
    admin.ok("PATCH", path, json={"name": "renamed"})
    upload(page, "Choose a file", "lobster.json", exported)
    look(page, "admin-import")
    button(page.get_by_role("dialog"), "Import").click()
    expect(page.get_by_text(f"Items imported: {len(json.loads(exported)['items'])}")).to_be_visible()
    assert admin.ok("GET", path)["name"] == "scripted"


def test_departments_and_people_are_picked_by_name_and_imported(page, server):
    sign_in(page, server, "admin", "/admin/departments/new")
    page.get_by_label("Name", exact=True).fill("办公厅")
    save(page)
    saved_as(page, 1)
    go(page, "Departments")
    row(page, "办公厅").get_by_role("link", name="Add below").click()
    page.get_by_label("Name", exact=True).fill("秘书处")
    save(page)
    saved_as(page, 1)
    go(page, "Departments")
    expect(row(page, "秘书处")).to_contain_text("└")
    look(page, "admin-departments")

    go(page, "Users")
    button(page, "Import").click()
    table = f"用户名,密码,姓名,部门\nhanmei,{PASSWORD},韩梅,秘书处\nlilei,{PASSWORD},李雷,没有处\n"
    upload(page, "Choose a file", "people.csv", table)
    expect(row(page, "没有处").get_by_role("cell").first).to_have_text("3")
    look(page, "admin-user-import")
    page.keyboard.press("Escape")

    choose(page, "Find a person", "韩梅")
    choose(page, "Department", "办公厅")
    choose(page, "Roles", "Auditor")
    page.keyboard.press("Escape")
    save(page)
    expect(page.get_by_text("秘书处 → 办公厅")).to_be_visible()
    look(page, "admin-user")
    assert sorted(server.sign_in("hanmei").ok("GET", "/auth/me")["roles"]) == ["auditor", "user"]


def test_an_mcp_server_is_added_and_its_tool_reviewed_and_switched_off(page, server):
    with closing(Office()) as office:
        sign_in(page, server, "admin", "/admin/mcp-servers/new")
        page.get_by_label("Name", exact=True).fill("Finance")
        page.get_by_label("Address").fill(office.url)
        save(page)
        expect(page.get_by_text("Reachable", exact=True)).to_be_visible()
        path = page.url.partition("#")[2]
        name = server.admin.all(f"{path}/tools")[0]["name"]

        office.tools["pay"] = "Pays an invoice twice."
        button(page, "Check now").click()
        expect(page.locator("ins")).to_contain_text("twice")
        look(page, "admin-mcp")
        button(page, "Accept this tool").click()
        expect(page.get_by_text("Accepted", exact=True)).to_be_visible()
        assert [tool["status"] for tool in server.admin.all(f"{path}/tools")] == ["reviewed"]

        go(page, "Tools")
        switch = page.get_by_role("switch", name=f"Offer {name}", exact=True)
        switch.locator("..").click()
        expect(switch).not_to_be_checked()
        eventually(lambda: [tool["name"] for tool in server.admin.all("/admin/tools") if not tool["enabled"]] == [name])
        look(page, "admin-tools")
        server.admin.ok("DELETE", path)


def test_a_skill_and_a_document_are_brought_and_services_are_tested(page, server):
    admin = server.admin
    sign_in(page, server, "admin", "/admin/skills")
    upload(page, "Import", "SKILL.md", manifest("contract-check", body="先看违约条款。").decode())
    row(page, "contract-check").get_by_role("link").click()
    expect(page.get_by_text("先看违约条款。")).to_be_visible()
    look(page, "admin-skill")
    remove(page)
    assert "contract-check" not in [skill["name"] for skill in admin.all("/admin/skills")]

    visit(page, f"/admin/knowledge-bases/{admin.create('/admin/knowledge-bases', name='规章制度')}")
    upload(page, "Add documents", "差旅.md", "住宿费不超过五百元。")
    expect(page.get_by_role("listitem").filter(has_text="差旅.md")).to_contain_text("Ready")
    remove(page)

    with Feishu() as feishu:
        provider = admin.create("/admin/feishu-providers", name="Lark", enabled=False, **feishu.settings)
        visit(page, f"/admin/feishu-providers/{provider}")
        button(page, "Test the saved settings").click()
        expect(page.get_by_text("Feishu answers")).to_be_visible()
    button(page, "Test the saved settings").click()
    expect(page.get_by_text("The identity provider cannot be used")).to_be_visible()
    look(page, "admin-provider")
    remove(page)


def test_erasing_needs_a_reason_and_a_typed_code_and_shows_no_content(page, server, user, thread):
    user.say(thread, "机密 payroll")
    sign_in(page, server, "admin", "/admin/activity/threads")
    expect(row(page, thread[-8:])).to_contain_text(user.username)
    assert "payroll" not in page.content()
    look(page, "admin-activity")

    row(page, thread[-8:]).get_by_role("link", name="Erase…").click()
    page.get_by_label("Reason").fill("Its owner asked")
    expect(button(page, "Erase for good")).to_be_disabled()
    page.get_by_label("To confirm").fill(thread[-8:])
    look(page, "admin-erasure")
    button(page, "Erase for good").click()
    expect(page.get_by_role("dialog", name="Receipt")).to_contain_text("Thread × 1")
    assert user.get(f"/threads/{thread}/messages").status_code == 404


def test_every_kind_of_configuration_has_a_form_with_worded_labels(page, server):
    routes = server.admin.get(f"{server.url}/api/openapi.json").json()["paths"]
    kinds = [re.fullmatch(r"/api/v1/admin/([\w-]+)(/\{item_id\})?/roll-back", route) for route in routes]
    sign_in(page, server, "admin", "/admin/status")
    expect(row(page, "Lists and records")).to_contain_text("Up to date")
    look(page, "admin-status")

    for name, has_many in [kind.groups() for kind in kinds if kind]:
        visit(page, f"/admin/{name}/new" if has_many else f"/admin/{name}")
        expect(button(page, "Save")).to_be_visible()
        labels = page.locator(".el-form-item__label, legend").all_text_contents()
        assert labels
        assert [label for label in labels if label[0].islower()] == [], name
