import re
from threading import Event

from playwright.sync_api import expect

from tests.browser.looking import address_of, look, sign_in
from tests.browser.working import button, composer, go, opened, replies, send
from tests.support.model import HANG, use
from tests.support.waiting import eventually

REPORT = r"""**结论：**第三季度差旅支出比预算低 6%，主要来自住宿费下降。

| 部门 | 预算 | 实际 |
|---|--:|--:|
| 市场部 | 120,000 | 109,400 |
| 研发部 | 80,000 | 78,600 |

The saving is $1 - \frac{188}{200} = 6\%$, from:

```python
saving = 1 - sum(actual) / sum(budget)  # 0.06
```"""


def test_a_report_from_an_upload_to_its_second_version(desk, model):
    page = desk
    look(page, "start")
    with page.expect_file_chooser() as chooser:
        button(page, "Attach files").click()
    chooser.value.set_files({"name": "差旅.csv", "mimeType": "text/csv", "buffer": "部门,实际\n市场部,109400".encode()})
    expect(page.get_by_role("progressbar")).to_have_count(0)
    composer(page).fill("汇总第三季度差旅支出")
    expect(button(page, "Send")).to_be_enabled()
    page.reload()
    expect(composer(page)).to_have_value("汇总第三季度差旅支出")

    steps = [{"text": "核对数据", "status": "done"}, {"text": "起草报告", "status": "in_progress"}]
    model.will(
        [{"reasoning_content": "先读表格。"}, use("read_file", name="差旅.csv")],
        [use("update_plan", steps=steps)],
        [use("write_file", name="报告.docx", content="# 差旅报告\n\n支出低于预算。")],
        [use("write_file", name="报告.docx", content="# 差旅报告\n\n" + REPORT.split("\n\nThe")[0])],
        [REPORT],
    )
    button(page, "Send").click()
    expect(page.locator("article strong")).to_have_text("结论：")
    expect(page.locator(".katex")).to_be_visible()
    expect(page.locator(".hljs-comment")).to_have_text("# 0.06")
    expect(page.get_by_text("Plan 1/2 · 起草报告")).to_be_visible()
    button(page, "Good reply").click()
    expect(button(page, "Good reply")).to_have_attribute("aria-pressed", "true")
    look(page, "thread")

    button(page, "报告.docx v2").click()
    panel = page.get_by_role("region", name="Files")
    expect(panel.get_by_role("cell", name="109,400")).to_be_visible()
    expect(panel.get_by_role("columnheader")).to_have_text(["部门", "预算", "实际"])
    look(page, "preview")
    button(page, "Compare with the version before").click()
    expect(panel.locator("del")).to_contain_text("支出低于预算。")
    look(page, "difference")
    with page.expect_download() as download:
        go(panel, "Download")
    assert download.value.suggested_filename == "报告.docx"
    button(panel, "All files").click()
    panel.get_by_role("button", name="差旅.csv").click()
    expect(panel.get_by_role("cell")).to_have_text(["市场部", "109400"])


def test_stopping_editing_regenerating_forking_and_filing(desk, model):
    page = desk
    model.will(["Half", HANG], ["Second."], ["Third."])
    send(page, "first")
    expect(replies(page)).to_have_text(["Half"])
    button(page, "Stop").click()
    button(page, "Edit").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("about budgets")
    page.get_by_role("dialog").get_by_role("button", name="Send").click()
    expect(replies(page)).to_have_text(["Second."])
    button(page, "Regenerate").click()
    expect(replies(page)).to_have_text(["Third."])

    original = page.url
    button(page, "Continue in a new thread").click()
    expect(page).not_to_have_url(original)
    expect(replies(page)).to_have_text(["Third."])
    threads = page.get_by_role("navigation", name="Threads").get_by_role("link")
    expect(threads).to_have_count(2)
    button(page, "Thread options").click()
    page.get_by_role("menuitem", name="Add to favourites").click()
    button(page, "Favourites").click()
    expect(threads).to_have_count(1)
    expect(threads).to_have_attribute("aria-current", "page")
    button(page, "Favourites").click()
    expect(threads).to_have_count(2)
    expect(page.get_by_role("menu")).to_have_count(0)
    button(page, "Thread options").click()
    page.get_by_role("menuitem", name="Archive").click()
    expect(threads).to_have_count(1)
    page.get_by_label("Search threads").fill("budgets")
    expect(threads).to_have_count(2)


def test_a_question_and_an_approval_wait_in_the_inbox(desk, model):
    page = desk
    model.will(
        [use("write_file", name="old.md", content="old")],
        [use("ask_user", question="Which draft should go?", choices=["The old one", "Neither"])],
        [use("delete_file", name="old.md")],
        ["It is gone."],
    )
    send(page, "Tidy my drafts")
    button(page, "The old one").click()
    expect(page.get_by_role("region", name="Approval needed")).to_contain_text("delete_file")
    expect(page).to_have_title(re.compile(r"^\(1\) "))
    look(page, "approval")
    go(page, "Inbox")
    expect(page.get_by_role("link", name="Open the thread")).to_be_visible()
    look(page, "inbox")
    button(page, "Approve").click()
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    expect(page.get_by_role("img", name="New reply")).to_be_visible()
    go(page, "Tidy my drafts")
    expect(replies(page)).to_have_text(["It is gone."])
    expect(page).to_have_title("Tidy my drafts · Lobster")


def test_a_reload_and_a_kill_lose_and_double_nothing(page, own_server, model):
    own_server.new_model(model)
    sign_in(page, own_server, "admin")
    model.will(
        ["One **two** ", reloaded := Event(), "<img src=x onerror=alert(1)> ![three](http://elsewhere.test/a)", HANG],
        ["After the kill."],
    )
    send(page, "count")
    expect(replies(page)).to_have_text(["One two"])
    page.reload()
    expect(replies(page)).to_have_text(["One two"])
    reloaded.set()
    expect(replies(page)).to_have_text([before := "One two <img src=x onerror=alert(1)> three"])
    own_server.kill()
    expect(page.get_by_text("Reconnecting…")).to_be_visible()
    own_server.start()
    expect(replies(page)).to_have_text([before, "After the kill."])


def test_what_is_said_during_sleep_is_shown_once_on_waking(desk, user, model):
    page, browser = desk, desk.context.new_cdp_session(desk)
    model.will(["Before, ", asleep := Event(), "during."], ["From the phone."])
    send(page, "count")
    expect(replies(page)).to_have_text(["Before,"])
    [thread] = [one["id"] for one in user.all("/threads")]

    page.context.set_offline(True)
    page.evaluate("stop()")  # ends the open stream, which going offline does not
    expect(page.get_by_text("Reconnecting…")).to_be_visible()
    browser.send("Page.setWebLifecycleState", {"state": "frozen"})
    asleep.set()
    eventually(lambda: user.exits(thread) == ["normal"])
    user.say(thread, "more")
    browser.send("Page.setWebLifecycleState", {"state": "active"})
    page.context.set_offline(False)
    expect(replies(page)).to_have_text(["Before, during.", "From the phone."])


def test_ten_visible_tabs_follow_one_reply(desk, server, user, model):
    thread = user.create("/threads")
    tabs = [desk, *(desk.context.new_page() for _ in range(9))]
    for tab in tabs:
        tab.goto(address_of(server, f"/#/threads/{thread}"))
    for tab in tabs:
        opened(tab)
    model.will(["One ", HANG], ["Two."])
    send(desk, "count")
    for tab in tabs:
        expect(replies(tab)).to_have_text(["One"])
    button(tabs[-1], "Stop").click()
    send(desk, "go on")
    for tab in tabs:
        expect(replies(tab)).to_have_text(["One", "Two."])


def test_an_agent_of_ones_own_and_a_memory_reach_the_model(desk, model):
    page = desk
    go(page, "Memory")
    button(page, "Add").click()
    page.get_by_label("What to remember").fill("I take the minutes for the finance committee.")
    button(page, "Save").click()
    expect(page.get_by_role("listitem")).to_contain_text("finance committee")
    look(page, "memory")

    go(page, "Agents")
    go(page, "New agent")
    page.get_by_label("Name", exact=True).fill("Minute taker")
    page.get_by_label("Description").fill("Turns notes into minutes.")
    page.get_by_label("Instructions").fill("List every decision.")
    page.get_by_label("Suggested first messages").fill("Draft the finance minutes")
    expect(page.get_by_label("Tools")).to_be_visible()
    look(page, "agent-editor")
    button(page, "Save").click()
    expect(page.get_by_role("listitem")).to_contain_text("Minute taker")
    look(page, "agents")
    go(page, "Minute taker")
    button(page, "Draft the finance minutes").click()
    page.keyboard.press("Enter")
    expect(replies(page)).to_have_text(["ok"])
    assert "List every decision." in model.last_heard("system")[0]
    assert "finance committee" in str(model.last_heard("user"))

    go(page, "Usage")
    expect(page.get_by_text("Runs: 1 ").first).to_be_visible()
    look(page, "usage")
    go(page, "Skills")
    expect(page.get_by_text("meeting-minutes")).to_be_visible()
    look(page, "skills")


def test_a_document_is_indexed_and_cited(desk, user, model):
    page = desk
    go(page, "Knowledge")
    button(page, "New knowledge base").click()
    page.get_by_label("Name").fill("Policies")
    button(page, "Save").click()
    with page.expect_file_chooser() as chooser:
        button(page, "Add documents").click()
    chooser.value.set_files({"name": "travel.md", "mimeType": "text/plain", "buffer": b"Hotels cost at most 500."})
    expect(page.get_by_role("listitem")).to_contain_text("Ready")
    look(page, "knowledge-base")
    go(page, "Knowledge")
    expect(page.get_by_role("link", name="Policies")).to_be_visible()
    look(page, "knowledge")

    [passage] = user.ok("POST", "/knowledge/search", json={"query": "hotels"})["items"]
    model.will([f"Up to 500. [kb:{passage['mark']}]"])
    go(page, "New thread")
    send(page, "What may a hotel cost?")
    button(page, "Source").click()
    expect(page.get_by_role("dialog")).to_contain_text("Hotels cost at most 500.")
