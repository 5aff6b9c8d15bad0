"""Each feature at a usual size, and at ten times that. A tool's time is that of a whole run that calls it.

A feature prepares, and returns the work to time. Both check what they are answered.
"""

import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from scripts.benchmarks.figures import Figure, at_most, growth, ms_of, p95
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site, open_site
from scripts.benchmarks.text import ENGLISH, message, paragraphs, prose, tokens
from tests.mcp.office import Office
from tests.support import webdav
from tests.support.model import use
from tests.support.skills import manifest
from tests.support.waiting import eventually

Work = Callable[[], object]
Feature = Callable[[Site, int], Work]
_FEATURES: list[tuple[str, int, Feature]] = []
_MARK = "zanzibar"
"""A word that no made-up text holds."""


def _feature(work: str, size: int) -> Callable[[Feature], None]:
    return lambda feature: _FEATURES.append((work, size, feature))


def _calling(site: Site, thread: str, *calls: object, heard: str = "") -> Work:
    def work() -> None:
        site.turn(thread, "Go on.", calls=calls)
        assert heard in site.model.last_heard("tool")[-1]

    return work


def _thread(site: Site, turns: int = 0) -> str:
    """The first message has the mark."""
    thread: str = site.user.create("/threads")
    for number in range(turns):
        site.turn(thread, message() if number else _MARK, tokens(100, chinese=True))
    return thread


def _download(client: Any, path: str, holding: bytes) -> Work:
    def work() -> None:
        assert holding in client.get(path).raise_for_status().content

    return work


@_feature("Writing a Word document of {} paragraphs", 50)
def _(site: Site, size: int) -> Work:
    return _calling(site, _thread(site), use("write_file", name="a.docx", content=paragraphs(size)))


@_feature("Writing a workbook of {} rows", 200)
def _(site: Site, size: int) -> Work:
    table = "|名称|金额|\n|-|-|\n" + "".join(f"|{prose(3, chinese=True)}|{n}.5|\n" for n in range(size))
    return _calling(site, _thread(site), use("write_file", name="a.xlsx", content=table))


@_feature("Filling in, editing and reading a Word template of {} paragraphs", 50)
def _(site: Site, size: int) -> Work:
    content = "{{name}}\n\n" + paragraphs(size)
    _calling(site, thread := _thread(site), use("write_file", name="a.docx", content=content))()
    fill = use("fill_template", name="a.docx", save_as="b.docx", replacements={"{{name}}": "李雷雷"})
    edit = use("edit_file", name="b.docx", old="李雷雷", new=_MARK)
    return _calling(site, thread, fill, edit, use("read_file", name="b.docx"), heard=_MARK)


@_feature("Uploading a text of {:,} paragraphs, and searching it", 1000)
def _(site: Site, size: int) -> Work:
    thread, data = _thread(site), f"{paragraphs(size)} {_MARK}".encode()
    search = _calling(site, thread, use("search_files", text=_MARK), heard="a.txt")
    return lambda: (site.user.upload(thread, "a.txt", data), search())


@_feature("A plan of {} steps", 3)
def _(site: Site, size: int) -> Work:
    return _calling(site, _thread(site), use("update_plan", steps=[{"text": prose(8)} for _ in range(size)]))


@_feature("Saving a memory of {} words, and finding it", 5)
def _(site: Site, size: int) -> Work:
    save = use("save_memory", text=f"{_MARK} {prose(size)}")
    return _calling(site, _thread(site), save, use("search_memory", query=_MARK), heard=_MARK)


@_feature("Importing a skill of {} paragraphs, and using it", 5)
def _(site: Site, size: int) -> Work:
    files = {"files": ("SKILL.md", manifest(body=f"{_MARK} {paragraphs(size)}"))}
    load = _calling(site, _thread(site), use("use_skill", name="review"), heard=_MARK)
    return lambda: (site.user.ok("POST", "/skills", files=files), load())


@_feature("A question, and an answer of {} words", 50)
def _(site: Site, size: int) -> Work:
    def work() -> None:
        expected = site.script(["Thank you."], [use("ask_user", question="Which quarter?")])
        [request] = site.user.say(thread := _thread(site), "Sum it up.").of("pending_request")
        assert site.user.resolve(thread, request, "answer", text=prose(size)).text == expected

    return work


@_feature("A reply of {:,} words, masked against 5,000 blocked terms", 1000)
def _(site: Site, size: int) -> Work:
    def work() -> None:
        text = site.script([*tokens(size), f" {_MARK}"])
        assert site.user.say(_thread(site), "Go on.").text == text.replace(_MARK, "*" * len(_MARK))

    site.server.configure(blocked_terms=[_MARK, *(f"{word}#" for word in ENGLISH[:4999])])
    work()  # the terms are compiled at their first use
    return work


@_feature("Editing the first of {} turns", 5)
def _(site: Site, size: int) -> Work:
    first = site.user.all(f"/threads/{(thread := _thread(site, size))}/messages")[0]["id"]

    def work() -> None:
        expected, stream = site.script(["Again."]), {"accept": "text/event-stream"}
        assert (
            expected
            in site.user.post(f"/threads/{thread}/messages/{first}/edit", json={"text": "No."}, headers=stream).text
        )

    return work


@_feature("Compacting {} turns for a model with a small window", 10)
def _(site: Site, size: int) -> Work:
    thread, small = _thread(site, size), site.server.new_model(site.model, context_window=8000)
    site.turn(thread, prose(3000))
    site.user.ok("PATCH", f"/threads/{thread}", json={"model_id": small})

    def work() -> None:
        site.turn(thread, "Go on.")
        assert site.auditor.all(f"/audit/threads/{thread}/compactions")

    return work


@_feature("Forking {} turns", 5)
def _(site: Site, size: int) -> Work:
    return partial(site.user.create, f"/threads/{_thread(site, size)}/fork")


@_feature("Exporting {} turns to Word", 5)
def _(site: Site, size: int) -> Work:
    return _download(site.user, f"/threads/{_thread(site, size)}/export?format=docx", b"word/document.xml")


@_feature("An evidence bundle of {} turns", 5)
def _(site: Site, size: int) -> Work:
    return _download(site.auditor, f"/audit/threads/{_thread(site, size)}/bundle", b"PK")


@_feature("Erasing {} turns", 5)
def _(site: Site, size: int) -> Work:
    thread = _thread(site, size)

    def work() -> None:
        site.admin.ok("POST", f"/admin/threads/{thread}/erase", json={"reason": "Asked for."})
        assert site.user.get(f"/threads/{thread}").status_code == 404

    return work


@_feature("Adding a document of {} paragraphs to a knowledge base, until the agent finds it", 50)
def _(site: Site, size: int) -> Work:
    base, word = site.user.create("/knowledge-bases", name=uuid4().hex), uuid4().hex
    file = "a.md", f"{paragraphs(size)} {word}".encode()

    def work() -> None:
        site.user.ok("POST", f"/knowledge-bases/{base}/documents", files={"file": file})
        eventually(lambda: word in str(site.user.ok("POST", "/knowledge/search", json={"query": word})["items"]))
        _calling(site, _thread(site), use("search_knowledge", query=word), heard=word)()

    return work


@_feature("An approved MCP call with a result of {:,} characters", 10_000)
def _(site: Site, size: int) -> Work:
    [server] = site.admin.all("/admin/mcp-servers")
    [tool] = eventually(lambda: site.admin.all(f"/admin/mcp-servers/{server['id']}/tools"))
    agent = site.user.create("/agents", name=uuid4().hex, system_prompt="Pay.", mcp_server_ids=[server["id"]])

    def work() -> None:
        thread = site.user.create("/threads", agent_id=agent)
        site.script(["Paid."], [use(tool["name"], padding=size)])
        [request] = site.user.say(thread, "Pay.").of("pending_request")
        assert site.user.resolve(thread, request, "approve").of("tool_result")[0]["status"] == "ok"

    return work


@_feature("A program that reads {} MB of files", 3)
def _(site: Site, size: int) -> Work:
    site.user.upload(thread := _thread(site), "a.txt", b"123456789\n" * 100_000 * size)
    code = "print(len(open('/workspace/a.txt').read()))"
    return _calling(site, thread, use("code_exec", code=code), heard=str(size * 10**6))


@_feature("Importing {} accounts", 2)
def _(site: Site, size: int) -> Work:
    table = "username,password\n" + "".join(f"{uuid4().hex},a long pass phrase\n" for _ in range(size))

    def work() -> None:
        answer = site.admin.ok("POST", "/admin/users/import", files={"file": ("a.csv", table.encode())})
        assert not answer["errors"], answer

    return work


def measure(plan: Plan) -> Iterator[Figure]:
    with (
        closing(Office()) as office,
        tempfile.TemporaryDirectory() as folder,
        closing(webdav.DavServer(Path(folder))) as dav,
        open_site() as site,
    ):

        def fetch(site: Site, size: int) -> Work:
            dav.put("a.md", paragraphs(size))
            return _calling(site, _thread(site), use("read_from_oa", path="a.md"), heard="a.md")

        site.admin.create("/admin/mcp-servers", name="office", url=office.url)
        site.admin.ok("PATCH", "/admin/document-system", json={"url": dav.url})
        site.user.ok(
            "PUT", "/oa/account", json={"url": dav.url, "username": webdav.USERNAME, "password": webdav.PASSWORD}
        )
        for work, size, feature in *_FEATURES, ("Fetching {} paragraphs from the document system", 100, fetch):
            times = [statistics.median(ms_of(feature(site, n)) for _ in range(3)) for n in (size, 10 * size)]
            site.server.configure(blocked_terms=[])
            yield growth(work.format(size), *times)
        starts = [ms_of(_calling(site, _thread(site), use("code_exec", code="pass"))) for _ in range(40)]
        yield at_most("A run with a program that does nothing, p95", p95(starts), 100, "ms")
