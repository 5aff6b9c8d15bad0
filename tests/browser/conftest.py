import pytest
from playwright.sync_api import expect

from tests.browser.looking import HOST, SECURE_HOST, chromium, sign_in
from tests.support.waiting import PATIENCE_S


@pytest.fixture
def page():
    """Fails its test if a script throws, or if any tab asks for anything from elsewhere."""
    expect.set_options(timeout=PATIENCE_S * 1000)
    faults = []
    pdf_viewer = ("chrome://", "chrome-extension://")
    own = (f"http://{HOST}:", f"http://{SECURE_HOST}:", "data:", "blob:", *pdf_viewer)
    with chromium() as browser:
        context = browser.new_context(locale="en-GB", reduced_motion="reduce")
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def desk(page, server, user, model):
    """The workspace of a person who has a model."""
    server.new_model(model, name="Qwen3 32B")
    sign_in(page, server, user.username)
    return page
