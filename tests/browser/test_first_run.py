import re
from threading import Event

from docx import Document
from playwright.sync_api import expect

from tests.browser.looking import address_of, look
from tests.browser.working import button, go, replies, send
from tests.support.model import use
from tests.support.server import PASSWORD, Server
from tests.support.waiting import eventually


def test_from_the_set_up_link_to_a_downloaded_document(page, tmp_path, database, model):
    with Server(tmp_path, database, admin_password=None) as server:
        link = eventually(lambda: re.search(r"/#/setup\?token=\w+", server.output))
        page.goto(address_of(server, link[0]))
        page.get_by_label("User name").fill("管理员")
        page.get_by_label("Password").fill(PASSWORD)
        look(page, "set-up")
        button(page, "Create the first account").click()

        go(page, "Add a model")
        page.get_by_label("Base URL").fill(model.url)
        page.get_by_label("Model id").fill("scripted")
        button(page, "Test and save").click()
        go(page, "Ask your first question")

        write = use("write_file", name="通知.docx", content="# 放假通知\n\n十月一日起放假七天。")
        model.will([write], ["通知已经", reloaded := Event(), "写好。"])
        send(page, "写一份放假通知")
        expect(replies(page)).to_have_text(["通知已经"])
        page.reload()
        expect(replies(page)).to_have_text(["通知已经"])
        reloaded.set()
        expect(replies(page)).to_have_text(["通知已经写好。"])

        button(page, "通知.docx").click()
        with page.expect_download() as download:
            go(page.get_by_role("region", name="Files"), "Download")
        assert download.value.suggested_filename == "通知.docx"
        assert [one.text for one in Document(download.value.path()).paragraphs] == ["放假通知", "十月一日起放假七天。"]
