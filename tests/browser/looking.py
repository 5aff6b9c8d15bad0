"""Opens the pages in Chromium, and looks at them."""

import os
import shutil
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.support.server import PASSWORD

HOST = "lobster.test"
"""Any name but localhost, so that the pages get none of the features of a secure context."""
SECURE_HOST = "lobster.localhost"
"""Browsers trust such a name as they do HTTPS."""
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 390, "height": 800}

_NAMES = f"MAP {HOST} 127.0.0.1, MAP {SECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND"
_FLAGS = ["--disable-quic", f"--host-resolver-rules={_NAMES}", "--no-proxy-server"]
_AXE = Path(__file__).parents[2] / "app/web/node_modules/axe-core/axe.min.js"
_VIOLATIONS = """async () => (await axe.run({iframes: false, resultTypes: ['violations']})).violations
    .filter(found => ['serious', 'critical'].includes(found.impact))
    .flatMap(found => found.nodes.map(node => `${found.id}: ${node.html} ${node.failureSummary}`))"""
_SETTLED = """Promise.allSettled(
    document.getAnimations().filter(one => one.effect.getTiming().iterations < 2).map(one => one.finished))"""


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=program, args=[*_FLAGS, *flags])
        yield browser
        browser.close()


def address_of(server, path="/", host=HOST):
    return f"http://{host}:{server.port}{path}"


def sign_in(page, server, username, route="/", host=HOST):
    page.goto(address_of(server, f"/#{route}", host))
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def look(page, name):
    """Fails on a serious finding of axe. If SCREENSHOTS names a folder, the page is pictured there in eight ways."""
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    if folder := os.environ.get("SCREENSHOTS"):
        _picture(page, Path(folder), name)
    page.evaluate(_SETTLED)
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text())
    assert page.evaluate(_VIOLATIONS) == []


def _picture(page, folder, name):
    size = page.viewport_size
    for language, viewport, scheme in product(["zh", "en"], [NARROW, WIDE], ["dark", "light"]):
        page.evaluate("newValue => dispatchEvent(new StorageEvent('storage', {key: 'language', newValue}))", language)
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=folder / f"{name}-{language}-{viewport['width']}-{scheme}.png", animations="disabled")
    page.set_viewport_size(size)
