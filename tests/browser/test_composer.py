from contextlib import closing

from playwright.sync_api import expect

from tests.browser.looking import look, sign_in
from tests.browser.working import button, composer, opened, replies, send
from tests.support.model import HANG, ScriptedModel

BRING = """(field, [how, name]) => {
    const files = new DataTransfer()
    files.items.add(new File(['text'], name))
    const options = {bubbles: true, cancelable: true, dataTransfer: files, clipboardData: files}
    field.dispatchEvent(how === 'paste' ? new ClipboardEvent(how, options) : new DragEvent(how, options))
}"""


def test_an_enter_that_confirms_a_candidate_sends_nothing(desk, user):
    keys = desk.context.new_cdp_session(desk)
    composer(desk).fill("请查")
    keys.send("Input.imeSetComposition", {"text": "yusuan", "selectionStart": 6, "selectionEnd": 6})
    keys.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    keys.send("Input.insertText", {"text": "预算"})
    keys.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})  # Safari
    keys.send("Input.insertText", {"text": "。"})
    desk.keyboard.press("Enter")
    expect(replies(desk)).to_have_text(["ok"])
    [thread] = user.all("/threads")
    assert user.transcript(thread["id"]) == [("user", "请查预算。"), ("assistant", "ok")]


def test_files_are_dropped_pasted_and_archived(desk, user, model):
    for how, name in [("drop", "拖入.txt"), ("paste", "pasted.txt")]:
        composer(desk).evaluate(BRING, [how, name])
    send(desk, "Read these")
    expect(replies(desk)).to_have_text(["ok"])
    assert "拖入.txt" in str(model.last_heard("user")) and "pasted.txt" in str(model.last_heard("user"))

    [thread] = user.all("/threads")
    button(desk, "Files").click()
    panel = desk.get_by_role("region", name="Files")
    button(panel, "Archive").click()
    expect(button(panel, "Take out of the archive")).to_be_visible()
    assert len(user.all(f"/threads/{thread['id']}/files", archived=True)) == 1
    look(desk, "files")
    button(panel, "Take out of the archive").click()
    expect(panel.get_by_role("button", name="Archive", exact=True)).to_have_count(2)
    assert user.all(f"/threads/{thread['id']}/files", archived=True) == []


def test_a_thread_goes_from_the_fast_model_to_the_most_capable(page, server, user):
    with closing(ScriptedModel()) as fast, closing(ScriptedModel()) as premium:
        fast.otherwise, premium.otherwise = ["Quick."], ["Thorough."]
        server.new_model(fast, tier="fast")
        server.new_model(premium, tier="premium")
        sign_in(page, server, user.username)
        page.get_by_label("Model").select_option(label="Fast")
        send(page, "first")
        expect(replies(page)).to_have_text(["Quick."])
        page.get_by_label("Model").select_option(label="Most capable")
        send(page, "second")
        expect(replies(page)).to_have_text(["Quick.", "Thorough."])


def test_a_run_that_waits_for_the_model_shows_its_place(page, server, user, model):
    server.new_model(model, max_concurrent_calls=1)
    model.will(["Busy", HANG])
    with user.sending(ahead := user.create("/threads"), "first") as frames:
        frames.until_text("Busy")
    sign_in(page, server, user.username, f"/threads/{user.create('/threads')}")
    opened(page)
    send(page, "second")
    expect(place := page.get_by_text("number 1 in the queue")).to_be_visible()
    user.ok("POST", f"/threads/{ahead}/cancel")
    expect(replies(page)).to_have_text(["ok"])
    expect(place).to_be_hidden()
