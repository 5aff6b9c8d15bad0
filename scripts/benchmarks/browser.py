"""Measures the workspace in Chromium: its first load, opening a long thread, and streaming a long reply.

Run `python -m scripts.benchmarks.browser`. It starts a server of its own, and a scripted model.
"""

import statistics
import sys
import tempfile
import threading
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, expect

from app.database.private_postgres import PrivatePostgres

MESSAGES, TOKENS, TOKENS_A_SECOND = 2000, 10_000, 500
SECTION = (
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
    new PerformanceObserver(list => longTasks.push(...list.getEntries().map(task => task.duration)))
        .observe({type: 'longtask'})"""
_UNTIL_REPLIED = """async () => {
    const pause = () => new Promise(resume => setTimeout(resume, 500))
    while (!document.getElementsByClassName('actions assistant').length) await pause()
    await pause()
}"""


class Pause(threading.Event):
    """As a step of the scripted model, the time that ten tokens take."""

    def wait(self, timeout: float | None = None) -> bool:
        return super().wait(10 / TOKENS_A_SECOND)


def first_load(page: Page) -> str:
    page.reload()
    expect(page.get_by_role("textbox", name="Message")).to_be_visible()
    return f"First load: {page.evaluate(_SCRIPT_BYTES) / 1000:.0f} KB of gzipped script"


def long_reply(page: Page, model: Any) -> str:
    words = [f"{word} " for word in (SECTION * TOKENS).split(" ", TOKENS)[:TOKENS]]
    steps = [step for at in range(0, TOKENS, 10) for step in (*words[at : at + 10], Pause())]
    model.will([*steps, "\n\nThe end."])
    page.get_by_role("textbox", name="Message").fill("Write at length.")
    page.keyboard.press("Enter")
    page.evaluate(_WATCH_TASKS)
    # A locator would search the whole page again and again, in tasks that count as the page's own.
    page.evaluate(_UNTIL_REPLIED)
    tasks = page.evaluate("longTasks")
    return f"A reply of {TOKENS} tokens: {len(tasks)} tasks over 50 ms, the longest {max(tasks, default=0):.0f} ms"


def long_thread(page: Page, user: Any, model: Any) -> str:
    thread, model.otherwise = user.create("/threads"), [SECTION]
    for number in range(MESSAGES // 2):
        user.say(thread, f"Question {number}")
    times = [page.evaluate(_OPEN, f"/threads/{thread}") for _ in range(5)]
    return f"Opening {MESSAGES} messages: first {times[0]:.0f} ms, median {statistics.median(times):.0f} ms"


def main() -> None:
    # The tests' helpers have no type annotations.
    looking, models, servers = (
        import_module(f"tests.{name}") for name in ("browser.looking", "support.model", "support.server")
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(PrivatePostgres(Path(folder))) as postgres,
        servers.Server(Path(folder), postgres.open()) as server,
        closing(models.ScriptedModel()) as model,
        looking.chromium() as browser,
    ):
        server.configure(max_runs_per_user_per_minute=MESSAGES)
        server.new_model(model)
        page = browser.new_page(locale="en-GB")
        looking.sign_in(page, server, "admin")
        sys.stdout.write(first_load(page) + "\n")
        sys.stdout.write(long_reply(page, model) + "\n")
        sys.stdout.write(long_thread(page, server.admin, model) + "\n")


if __name__ == "__main__":
    main()
