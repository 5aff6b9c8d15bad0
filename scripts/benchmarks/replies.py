"""A whole reply in a new thread through each interface. Times include the client and the scripted model."""

import json
import statistics
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from uuid import uuid4

from scripts.benchmarks.figures import Figure, growth, ms_of
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site, open_site
from scripts.benchmarks.text import paragraphs, prose, tokens
from tests.support.model import use


class Exchange(NamedTuple):
    prompt: str
    reply: list[str]
    calls: list[object] = []


def _with_tools(count: int) -> Exchange:
    calls: list[object] = []
    for name in (f"{number}.md" for number in range(count // 2)):
        calls += use("write_file", name=name, content=paragraphs(10)), use("read_file", name=name)
    return Exchange(prose(20), tokens(50), calls)


_INPUTS: dict[str, tuple[int, Callable[[int], Exchange]]] = {
    "{:,} words each way": (20, lambda size: Exchange(prose(size), tokens(size))),
    "{:,} English words each way": (1000, lambda size: Exchange(prose(size), tokens(size))),
    "{:,} Chinese words each way": (1000, lambda size: Exchange(prose(size, chinese=True), tokens(size, chinese=True))),
    "{} tool turns": (4, _with_tools),
}


def _rest(site: Site, prompt: str) -> str:
    thread = site.user.create("/threads")
    site.user.ok("POST", f"/threads/{thread}/runs", json={"text": prompt})
    while not (page := site.user.ok("GET", f"/threads/{thread}/messages?order=newest_first&limit=1"))["last_exit"]:
        pass
    return str(page["items"][0]["text"])


def _sse(site: Site, prompt: str) -> str:
    return str(site.user.say(site.user.create("/threads"), prompt).text)


def _openai(site: Site, prompt: str) -> str:
    answer = site.user.ok("POST", f"{site.server.url}/v1/chat/completions", json=_completion(prompt))
    return str(answer["choices"][0]["message"]["content"])


def _openai_streamed(site: Site, prompt: str) -> str:
    chunks = _events(site, f"{site.server.url}/v1/chat/completions", _completion(prompt) | {"stream": True})
    return "".join(choice["delta"].get("content") or "" for chunk in chunks for choice in chunk["choices"])


def _agui(site: Site, prompt: str) -> str:
    message = {"id": "1", "role": "user", "content": prompt}
    events = _events(site, "/ag-ui/lobster", {"threadId": uuid4().hex, "runId": "1", "messages": [message]})
    return "".join(event["delta"] for event in events if event["type"] == "TEXT_MESSAGE_CONTENT")


def _completion(prompt: str) -> dict[str, Any]:
    return {"model": "lobster", "messages": [{"role": "user", "content": prompt}]}


def _events(site: Site, url: str, body: dict[str, Any]) -> list[Any]:
    lines = site.user.post(url, json=body).raise_for_status().content.split(b"\n")
    return [json.loads(line[5:]) for line in lines if line.startswith(b"data: {")]


_INTERFACES = {"REST": _rest, "SSE": _sse, "OpenAI": _openai, "OpenAI, streamed": _openai_streamed, "AG-UI": _agui}


def measure(plan: Plan) -> Iterator[Figure]:
    def once(ask: Callable[[Site, str], str], exchange: Exchange) -> float:
        expected, answers = site.script(exchange.reply, exchange.calls), []
        ms = ms_of(lambda: answers.append(ask(site, exchange.prompt)))
        assert answers == [expected], answers[0][:200]
        assert not any(result.startswith("Error") for result in site.model.last_heard("tool"))
        return ms

    with open_site() as site:
        for interface, ask in _INTERFACES.items():
            for work, (size, make) in _INPUTS.items():
                times = (statistics.median(once(ask, make(n)) for _ in range(5)) for n in (size, 10 * size))
                yield growth(f"{interface}: {work.format(size)}", *times)
