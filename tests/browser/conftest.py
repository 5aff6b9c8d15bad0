import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.waiting import PATIENCE_S

HOST = "lobster.test"
"""Any name but localhost, so that the pages get none of the features of a secure context."""
FLAGS = ["--disable-quic", f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND", "--no-proxy-server"]


@pytest.fixture
def page():
    """Fails its test if a script throws, or if a page asks for anything from elsewhere."""
    expect.set_options(timeout=PATIENCE_S * 1000)
    faults = []
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        page = browser.new_page(locale="en-GB")
        page.address_of = lambda server, path="/": f"http://{HOST}:{server.port}{path}"
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith((f"http://{HOST}:", "data:", "blob:")) or faults.append(r.url))
        yield page
        browser.close()
    assert faults == []
