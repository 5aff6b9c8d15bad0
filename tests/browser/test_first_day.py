import re
from threading import Event

from playwright.sync_api import expect

from tests.support.model import HANG, use
from tests.support.server import PASSWORD, Server


def send(page, text):
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")


def test_from_nothing_to_a_downloaded_document_through_a_reload_and_a_kill(page, tmp_path, database, model):
    with Server(tmp_path, database, admin_password=None) as server:
        page.goto(page.address_of(server, re.search(r"/#/setup\S+", server.output)[0]))
        page.get_by_label("User name").fill("李梅")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Create the first account").click()

        page.get_by_role("link", name="Add a model").click()
        page.get_by_role("button", name="Add a model").click()
        page.get_by_label("Base URL").fill(model.url)
        page.get_by_label("Model id").fill("scripted")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("listitem")).to_contain_text("scripted")

        model.will(
            [use("write_file", name="通知.md", content="# 放假通知")],
            ["One **two** ", reloaded := Event(), "three <img src=x onerror=alert(1)> ![a](http://elsewhere.test/a)"],
            ["Before the kill.", HANG],
            ["After it."],
        )
        page.get_by_role("button", name="New thread").click()
        send(page, "写一份通知")
        replies = page.locator(".markdown")
        expect(replies.last).to_have_text("One two")
        page.reload()
        expect(replies.last).to_have_text("One two")
        reloaded.set()
        expect(replies.last).to_have_text("One two three <img src=x onerror=alert(1)> !a")

        with page.expect_download() as download:
            page.get_by_role("link", name="通知.md").click()
        assert (download.value.suggested_filename, download.value.path().read_text()) == ("通知.md", "# 放假通知")

        send(page, "go on")
        expect(replies.last).to_have_text("Before the kill.")
        server.kill()
        server.start()
        expect(replies).to_have_text(["", re.compile("^One"), "Before the kill.", "After it."])
        expect(page.get_by_role("navigation")).to_contain_text("写一份通知")

        page.get_by_role("button", name="Sign out").click()
        page.get_by_label("User name").fill("李梅")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.get_by_role("navigation")).to_contain_text("写一份通知")


def test_the_api_reference_needs_no_network(page, server):
    page.goto(page.address_of(server, "/docs"))
    expect(page.get_by_text("/api/v1/auth/login").first).to_be_visible()
