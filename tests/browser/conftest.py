import pytest
from playwright.sync_api import expect

from tests.browser.looking import HOST, chromium
from tests.support.waiting import PATIENCE_S


@pytest.fixture
def page():
    """Fails its test if a script throws, or if any tab asks for anything from elsewhere."""
    expect.set_options(timeout=PATIENCE_S * 1000)
    faults = []
    own = (f"http://{HOST}:", "data:", "blob:", "chrome://", "chrome-extension://")  # the last two show PDF
    with chromium() as browser:
        context = browser.new_context(locale="en-GB", reduced_motion="reduce")
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield context.new_page()
    assert faults == []
