from playwright.sync_api import expect

from tests.support.feishu import Feishu
from tests.support.server import PASSWORD


def test_a_provider_has_a_button_and_a_lapsed_token_is_renewed(page, own_server):
    with Feishu() as feishu:
        page_on_feishu = page.address_of(own_server).replace(str(own_server.port), str(feishu.server_port))
        settings = feishu.settings | {"authorize_url": page_on_feishu + "authorize"}
        own_server.admin.create("/admin/feishu-providers", name="飞书", **settings)
        page.goto(page.address_of(own_server))
        page.get_by_role("link", name="飞书").click()
        expect(page.get_by_text(feishu.scanner["name"])).to_be_visible()
    page.context.clear_cookies(name="lobster_session")
    page.reload()
    expect(page.get_by_text(feishu.scanner["name"])).to_be_visible()


def test_a_reset_is_shown_until_the_password_is_changed(page, server, user):
    server.admin.ok("PATCH", f"/admin/users/{user.id}", json={"password": PASSWORD})
    page.goto(page.address_of(server))
    page.get_by_label("User name").fill(user.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(notice := page.get_by_text("An administrator reset your password")).to_be_visible()
    page.get_by_role("button", name="Change password").click()
    page.get_by_label("Present password").fill(PASSWORD)
    page.get_by_label("New password").fill("my own phrase")
    page.get_by_role("button", name="Save").click()
    expect(notice).to_be_hidden()
    assert server.sign_in(user.username, "my own phrase").id == user.id
