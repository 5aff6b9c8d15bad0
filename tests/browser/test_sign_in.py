from playwright.sync_api import expect

from tests.browser.looking import address_of, look, sign_in
from tests.support.feishu import Feishu
from tests.support.server import PASSWORD, Client


def test_a_provider_has_a_button_and_a_lapsed_token_is_renewed(page, own_server):
    with Feishu() as feishu:
        page_on_feishu = address_of(own_server).replace(str(own_server.port), str(feishu.server_port))
        settings = feishu.settings | {"authorize_url": page_on_feishu + "authorize"}
        own_server.admin.create("/admin/feishu-providers", name="飞书", **settings)
        page.goto(address_of(own_server))
        expect(provider := page.get_by_role("link", name="飞书")).to_be_visible()
        look(page, "sign-in")
        provider.click()
        expect(page.get_by_text(feishu.scanner["name"])).to_be_visible()
    page.context.clear_cookies(name="lobster_session")
    page.reload()
    expect(page.get_by_text(feishu.scanner["name"])).to_be_visible()


def test_a_reset_is_shown_until_the_password_is_changed(page, server, user):
    server.admin.ok("PATCH", f"/admin/users/{user.id}", json={"password": PASSWORD})
    sign_in(page, server, user.username, "/account")
    expect(notice := page.get_by_text("An administrator reset your password")).to_be_visible()
    page.get_by_role("button", name="Change password").click()
    page.get_by_label("Present password").fill(PASSWORD)
    page.get_by_label("New password").fill("my own phrase")
    page.get_by_role("button", name="Save").click()
    expect(notice).to_be_hidden()
    assert server.sign_in(user.username, "my own phrase").id == user.id


def test_an_api_token_is_shown_once_and_works(page, server, user):
    sign_in(page, server, user.username, "/account")
    page.get_by_role("button", name="New token").click()
    page.get_by_label("Name").fill("nightly report")
    page.get_by_role("button", name="Save").click()
    assert Client(server, page.locator("code").inner_text()).all("/threads") == []
    look(page, "account")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("User name")).to_be_visible()


def test_an_old_browser_is_told_so(page, server):
    page.add_init_script("delete Object.hasOwn")
    page.route("**/assets/*.js", lambda route: route.abort())
    page.goto(address_of(server))
    expect(page.get_by_text("This browser is too old")).to_be_visible()


def test_the_api_reference_needs_no_network(page, server):
    page.goto(address_of(server, "/docs"))
    expect(page.get_by_text("/api/v1/auth/login").first).to_be_visible()
