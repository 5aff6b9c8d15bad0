"""Works the workspace's controls by their names."""

from playwright.sync_api import expect


def composer(page):
    return page.get_by_role("textbox", name="Message")


def send(page, text):
    composer(page).fill(text)
    expect(button(page, "Send")).to_be_enabled()
    composer(page).press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).last


def go(page, name):
    page.get_by_role("link", name=name).first.click()


def replies(page):
    return page.locator("article .markdown")


def opened(page):
    """Waits until a thread has been loaded."""
    expect(page.get_by_role("region", name="Conversation")).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
