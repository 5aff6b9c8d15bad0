from playwright.sync_api import expect

from tests.browser.looking import SECURE_HOST, sign_in
from tests.browser.working import go, replies
from tests.support.model import use

LOOK_AWAY = """document.hasFocus = () => false
    window.notified = []
    window.Notification = class extends Notification {
        constructor(...given) { super(...given); notified.push(this) }
    }"""
UNTIL_NOTIFIED = """async count => {
    for (let tries = 0; notified.length < count && tries < 600; tries++) await new Promise(go => setTimeout(go, 50))
    return notified.map(one => one.body)
}"""


def test_the_desktop_is_told_of_a_reply_and_of_a_question(page, server, user, model, thread):
    page.context.grant_permissions(["notifications"])
    page.add_init_script(LOOK_AWAY)
    with page.expect_response("**/activity"):
        sign_in(page, server, user.username, host=SECURE_HOST)
    user.say(thread, "hello")
    assert page.evaluate(UNTIL_NOTIFIED, 1) == ["A reply is ready."]
    expect(page).to_have_title("(1) New thread · Lobster")
    page.evaluate("notified[0].dispatchEvent(new Event('click'))")
    expect(replies(page)).to_have_text(["ok"])

    go(page, "New thread")
    model.will([use("ask_user", question="Which one?")])
    user.say(thread, "choose")
    assert page.evaluate(UNTIL_NOTIFIED, 2) == ["A reply is ready.", "Something waits for your answer."]


def test_it_has_what_a_browser_needs_to_install_it(page, server, user):
    sign_in(page, server, user.username, host=SECURE_HOST)
    found = page.context.new_cdp_session(page).send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {error["errorId"] for error in found} <= {"in-incognito"}
