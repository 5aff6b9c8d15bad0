from zipfile import ZipFile

from playwright.sync_api import expect

from tests.browser.looking import NARROW, look, sign_in
from tests.browser.operating import button, go, row
from tests.support.model import use


def test_a_thread_is_found_replayed_held_and_exported(page, server, user, auditor, thread, model):
    model.will([use("write_file", name="通知.md", content="# 放假")], ["**It** is written."], ["It is shorter."])
    user.say(thread, "起草一份端午节放假通知")
    user.say(thread, "Make it shorter <b>please</b>")

    sign_in(page, server, auditor.username, "/audit")
    page.get_by_label("Words in the thread").fill("端午节")
    page.keyboard.press("Enter")
    expect(page.get_by_role("row")).to_have_count(2)
    expect(row(page, "端午节")).to_contain_text(user.username)
    look(page, "audit-search")
    row(page, "端午节").get_by_role("link").click()

    transcript, timeline = page.get_by_role("region", name="The transcript as it stood"), page.get_by_label("Timeline")
    timeline.press("Home")
    expect(transcript).to_contain_text("Nothing had been said yet.")
    button(page, "Play").click()
    expect(transcript).to_contain_text("端午节")
    page.get_by_role("button", name="Model called").first.click()
    expect(button(page, "Play")).to_be_visible()
    expect(transcript).not_to_contain_text("is written")
    page.get_by_role("button", name="Model called").last.click()
    expect(transcript).to_contain_text("Make it shorter <b>please</b>")
    expect(transcript).not_to_contain_text("It is shorter.")
    look(page, "audit-replay")

    page.get_by_role("link", name="See the request").click()
    expect(page.locator("ins").last).to_contain_text("Make it shorter")
    expect(page.locator("del")).to_have_count(0)
    look(page, "audit-call")
    page.get_by_text("As sent", exact=True).click()
    assert page.get_by_role("region", name="Request", exact=True).text_content() == model.bodies[-1].decode()

    page.get_by_role("link", name="Replay").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export evidence").click()
    assert {"events.jsonl", "manifest.json", "report.html"} <= set(ZipFile(download.value.path()).namelist())
    button(page, "Place a hold").click()
    page.get_by_label("Reason").fill("Case 17")
    button(page.get_by_role("dialog"), "Place a hold").click()
    expect(page.get_by_text("On hold", exact=True)).to_be_visible()
    assert server.admin.post(f"/admin/threads/{thread}/erase", json={"reason": "x"}).json()["code"] == "erasure.held"

    go(page, "Holds")
    expect(row(page, "Case 17")).to_contain_text(auditor.username)
    look(page, "audit-holds")
    button(row(page, "Case 17"), "Release").click()
    button(page.get_by_role("dialog"), "Release").click()
    expect(row(page, "Case 17")).to_contain_text("Released")

    server.admin.ok("POST", f"/admin/threads/{thread}/erase", json={"reason": "Case closed"})
    row(page, "Case 17").get_by_role("link").click()
    expect(transcript).to_contain_text("This thread was erased")

    go(page, "Audit log")
    page.get_by_label("About").fill(thread)
    page.keyboard.press("Enter")
    expect(row(page, "Evidence exported")).to_contain_text(auditor.username)
    look(page, "audit-log")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as CSV").click()
    assert all(thread in line for line in download.value.path().read_text().splitlines()[1:])

    assert server.run("verify").returncode == 0
    go(page, "Verification")
    expect(page.get_by_text("The log was intact")).to_be_visible()
    look(page, "audit-verification")

    go(page, "Consents")
    button(page, "Give consent").click()
    page.get_by_role("combobox", name="Subject").fill(user.username)
    page.get_by_role("option", name=user.username).click()
    button(page.get_by_role("dialog"), "Save").click()
    expect(row(page, user.username)).to_be_visible()
    assert user.id in [consent["subject_id"] for consent in auditor.all("/audit/consents")]
    button(row(page, user.username), "Withdraw").click()
    expect(row(page, user.username)).to_have_count(0)

    go(page, "Tool calls")
    page.set_viewport_size(NARROW)
    expect(written := row(page, thread[-8:])).to_contain_text("Write file")
    expect(written.get_by_role("cell").last).to_be_in_viewport(ratio=1)
    look(page, "audit-tool-calls")
