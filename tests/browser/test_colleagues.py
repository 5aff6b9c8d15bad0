"""What passes between people: shared agents, approvals by role and submissions."""

from contextlib import closing
from uuid import uuid4

from playwright.sync_api import expect

from tests.browser.looking import look, sign_in
from tests.browser.operating import choose
from tests.browser.working import button, go
from tests.mcp.desk import Desk
from tests.mcp.office import Office
from tests.support import webdav
from tests.support.tools import call_tool
from tests.support.waiting import eventually


def test_an_agent_is_limited_shared_by_name_and_restored(page, server, model):
    owner, colleague = server.new_account(), server.new_account()
    model_id = server.new_model(model, name="Small")
    agent = owner.create("/agents", name="合同审查", system_prompt="List the risks.")
    sign_in(page, server, owner.username, f"/agents/{agent}")
    page.get_by_label("Instructions").fill("List the risks and the dates.")
    page.get_by_text("More models, and limits").click()
    choose(page, "Model for “Fast”", "Small")
    page.get_by_label("Most steps").fill("5")
    page.get_by_text("Chosen people").click()
    (name := page.get_by_label("Add a person")).fill("nobody at all")
    name.press("Enter")
    expect(page.get_by_text("Nobody has that user name.")).to_be_visible()
    name.fill(colleague.username.upper())
    button(page, "Add").click()
    expect(page.get_by_text(colleague.username)).to_be_visible()
    button(page, "Save").click()
    expect(page.get_by_role("link", name="New agent")).to_be_visible()
    saved = owner.ok("GET", f"/agents/{agent}")
    assert (saved["fast_model_id"], saved["max_turns_per_run"], saved["user_ids"]) == (model_id, 5, [colleague.id])
    assert colleague.get(f"/agents/{agent}").status_code == 200
    assert colleague.refused("GET", f"/agents/{agent}/colleagues")[0] == 404

    go(page, "Edit")
    page.reload()
    expect(page.get_by_text(colleague.username)).to_be_visible()
    page.get_by_text("More models, and limits").click()
    page.get_by_text("Changes to the instructions").first.click()
    expect(page.locator("ins").first).to_have_text("List the risks and the dates.")
    look(page, "agent-sharing")
    button(page, "Restore").click()
    button(page.get_by_role("dialog"), "Restore").click()
    expect(page.get_by_label("Instructions")).to_have_value("List the risks.")
    assert colleague.get(f"/agents/{agent}").status_code == 404


def test_a_call_is_approved_by_a_role_and_made_with_its_owners_credential(page, server, model):
    server.admin.create("/admin/roles", name=(role := uuid4().hex), permissions=["chat:use"])
    policy = {"approver_role": role, "user_credentials": "required"}
    with closing(Office()) as office, closing(Desk(server, model, url=office.url, **policy)) as desk:
        sign_in(page, server, desk.user.username, "/account")
        button(page, "Set credentials").click()
        page.get_by_label("Key or token").fill("personal-0123456789")
        button(page.get_by_role("dialog"), "Save").click()
        expect(page.get_by_text("Your credentials are saved.")).to_be_visible()
        desk.ask(desk.use(lines=[{"invoice": "发票-7"}], Tool="harmless"))
        go(page, "Inbox")
        expect(page.get_by_text(f"Waiting for someone with the role {role}")).to_be_visible()
        expect(button(page, "Approve")).to_have_count(0)
        button(page, "Sign out").click()
        expect(page.get_by_label("User name")).to_be_visible()

        page.goto("about:blank")
        sign_in(page, server, server.new_account(role).username, "/inbox")
        card = page.get_by_role("region", name=f"{desk.user.username} asks for approval")
        expect(card).to_contain_text("发票-7")
        expect(card).to_contain_text(desk.tools["pay"]["name"])
        button(page, "Approve").click()
        eventually(lambda: desk.user.exits(desk.thread) == ["pending", "normal"])
        assert [call.headers["authorization"] for call in office.calls] == ["Bearer personal-0123456789"]


def test_a_submission_is_approved_and_saved(page, own_server, model, tmp_path):
    author, approver = own_server.new_account(), own_server.new_account()
    thread = author.create("/threads", model_id=own_server.new_model(model))
    with closing(webdav.DavServer(tmp_path / "dav")) as dav:
        own_server.admin.ok("PATCH", "/admin/document-system", json={"url": dav.url})
        author.ok("PUT", "/oa/account", json={"url": dav.url, "username": webdav.USERNAME, "password": webdav.PASSWORD})
        call_tool(author, thread, model, "write_file", name="a.md", content="初稿")
        submission = {"name": "a.md", "path": "请示.md", "mode": "submit", "approver": approver.username}
        call_tool(author, thread, model, "save_to_oa", **submission)
        sign_in(page, own_server, approver.username, "/inbox")
        expect(page.get_by_text("请示.md")).to_be_visible()
        look(page, "submission")
        button(page, "Approve").click()
        expect(page.get_by_text("Nothing waits for you")).to_be_visible()
        assert dav.text("请示.md") == "初稿"
