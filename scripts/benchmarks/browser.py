"""The workspace in Chromium: its first load, opening a long thread, and streaming a long reply."""

import statistics
import time
from collections.abc import Iterator

from playwright.sync_api import Page, expect

from scripts.benchmarks.figures import Figure, at_most
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site, open_site
from tests.browser.looking import chromium, sign_in

_MESSAGES, _TOKENS, _TOKENS_A_SECOND = 2000, 10_000, 500
_SECTION = (
    "## 第三季度 **结论：** 支出 低于 预算 。\n\nThe cost of travel fell by $6\\%$ against the *budget* , since :\n\n"
    "- hotels were cheaper\n- fewer people flew\n\n| 部门 | 预算 |\n|---|--:|\n| 市场部 | 120 |\n\n"
    "```python\nsaving = 1 - actual / budget\n```\n\n"
)

_SCRIPT_BYTES = """performance.getEntriesByType('resource')
    .filter(entry => entry.name.endsWith('.js')).reduce((sum, entry) => sum + entry.encodedBodySize, 0)"""
_OPEN = """async route => {
    const frame = () => new Promise(requestAnimationFrame)
    location.hash = '/'
    while (!document.querySelector('.start')) await frame()
    const start = performance.now()
    location.hash = route
    while (!document.querySelector('article')) await frame()
    await frame()
    return performance.now() - start
}"""
_WATCH_TASKS = """window.longTasks = []
    window.watcher = new PerformanceObserver(list => longTasks.push(...list.getEntries().map(task => task.duration)))
    watcher.observe({type: 'longtask'})"""
_UNTIL_REPLIED = """async () => {
    const pause = () => new Promise(resume => setTimeout(resume, 500))
    while (!document.getElementsByClassName('actions assistant').length) await pause()
    await pause()
}"""


def measure(plan: Plan) -> Iterator[Figure]:
    with open_site() as site, chromium() as browser:
        page = browser.new_page(locale="en-GB")
        sign_in(page, site.server, site.user.username)
        page.reload()
        expect(page.get_by_role("textbox", name="Message")).to_be_visible()
        yield at_most("Gzipped script at the first load", page.evaluate(_SCRIPT_BYTES) / 1000, 300, "KB")
        for tokens in plan.sized(_TOKENS // 10), plan.sized(_TOKENS):
            yield at_most(
                f"Tasks of over 50 ms during a reply of {tokens:,} tokens", _long_tasks(site, page, tokens), 0, "tasks"
            )
        for messages in plan.sized(_MESSAGES // 10), plan.sized(_MESSAGES):
            yield at_most(f"Opening a thread of {messages:,} messages", _opening_ms(site, page, messages), 500, "ms")


def _long_tasks(site: Site, page: Page, tokens: int) -> int:
    def reply() -> Iterator[str]:
        for number, word in enumerate((_SECTION * tokens).split(" ", tokens)[:tokens]):
            yield f"{word} "
            if number % 10 == 0:
                time.sleep(10 / _TOKENS_A_SECOND)
        yield "\n```\n\nThe end."

    page.evaluate("location.hash = '/'")
    expect(page.locator(".start")).to_be_visible()
    site.model.will(reply())
    page.get_by_role("textbox", name="Message").fill("Write at length.")
    page.keyboard.press("Enter")
    page.evaluate(_WATCH_TASKS)
    # A locator would search the whole page again and again, in tasks that count as the page's own.
    page.evaluate(_UNTIL_REPLIED)
    tasks = len(page.evaluate("watcher.disconnect(), longTasks"))
    expect(page.locator("article").last).to_contain_text("The end.")
    return tasks


def _opening_ms(site: Site, page: Page, messages: int) -> float:
    thread = site.user.create("/threads")
    for number in range(max(1, messages // 2)):
        site.turn(thread, f"Question {number}", [_SECTION])
    ms: float = statistics.median(page.evaluate(_OPEN, f"/threads/{thread}") for _ in range(5))
    expect(page.get_by_text(f"Question {number}", exact=True).last).to_be_visible()
    return ms
