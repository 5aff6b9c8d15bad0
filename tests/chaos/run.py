"""One chaos run: set the stage, let people work through the faults, then check."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from threading import Event
from typing import NamedTuple

from tests.chaos import checker, records
from tests.chaos.cluster import Cluster
from tests.chaos.diary import of
from tests.chaos.faults import inflict
from tests.chaos.outside import UNGUARDED, Bank, Model
from tests.chaos.people import Person
from tests.support.server import Client
from tests.support.waiting import eventually

_PEOPLE_TO_AN_ACCOUNT = 4
"""Hashing passwords is slow."""
_PEOPLE_TO_A_SECOND_OF_THOUGHT = 25
_MUST_HAPPEN = ("messages", "uploads", "approvals", "effects", "stops", "reconnects", "recoveries")


class Stage(NamedTuple):
    cluster: Cluster
    model: Model
    bank: Bank


class Report(NamedTuple):
    counts: dict
    findings: list


@contextmanager
def staged(folder, seed, variables=()):
    with closing(Model(seed)) as model, closing(Bank(seed)) as bank, Cluster(folder, variables) as cluster:
        cluster.start()
        yield Stage(cluster, model, bank)


def run(stage, seed, faults, clients, announce=lambda fault: None):
    faults_over = Event()
    people = _people(stage, seed, clients, faults_over)
    with ThreadPoolExecutor(clients) as pool:
        try:
            working = [pool.submit(person.work, clients / _PEOPLE_TO_A_SECOND_OF_THOUGHT) for person in people]
            inflicted = inflict(stage, faults, announce)
        finally:
            faults_over.set()
    _set_model_timeouts(stage, 60_000)  # a busy machine must not fail the last messages
    with ThreadPoolExecutor(16) as pool:
        concluded = [pool.submit(person.conclude, diary) for person in people for diary in person.diaries]
    findings = [_told(error) for future in inflicted + working + concluded if (error := future.exception())]
    evidence, effects = [future.result() for future in concluded if not future.exception()], stage.bank.effects
    findings += [f"{text} (thread {one.diary.thread})" for one in evidence for text in checker.findings(one, effects)]
    findings += [f"The model got a bad request: {fault}" for fault in stage.model.faults]
    findings += records.findings(stage.cluster)
    counts = _counts(stage, people, evidence) | Counter(sorted(fault.kind for fault in faults))
    findings += [f"The run proves too little: it had no {name}." for name in _MUST_HAPPEN if not counts[name]]
    return Report(counts, findings)


def _people(stage, seed, count, faults_over):
    node = stage.cluster.nodes[0]
    admin = node.admin
    model_id = node.new_model(stage.model, context_window=200_000)
    _set_model_timeouts(stage, 3000)
    server_id = admin.create("/admin/mcp-servers", name="bank", url=stage.bank.url)
    for tool in admin.all(f"/admin/mcp-servers/{server_id}/tools"):
        stage.model.tool_names[tool["definition"]["name"]] = tool["name"]
    admin.ok("PATCH", f"/admin/tools/{stage.model.tool_names[UNGUARDED]}", json={"approval": "never"})
    node.configure(max_runs_per_user=100, max_runs_per_user_per_minute=10_000)
    agent = {"name": "Clerk", "system_prompt": "You keep the books.", "model_id": model_id, "visibility": "everyone"}
    agent_id = admin.create("/agents", **agent, mcp_server_ids=[server_id])
    tokens = [node.new_account().token for _ in range(0, count, _PEOPLE_TO_AN_ACCOUNT)]
    clients = [Client(stage.cluster, tokens[number // _PEOPLE_TO_AN_ACCOUNT]) for number in range(count)]
    return [Person(f"p{number}", client, agent_id, seed, faults_over) for number, client in enumerate(clients)]


def _set_model_timeouts(stage, ms):
    admin = stage.cluster.nodes[0].admin
    [model] = eventually(lambda: admin.get("/admin/models").json().get("items"))
    admin.ok("PATCH", f"/admin/models/{model['id']}", json={"first_token_timeout_ms": ms, "idle_timeout_ms": ms})


def _counts(stage, people, evidence):
    frames = [frame for one in evidence for frame in one.replay]
    tally = sum((person.tally for person in people), Counter())

    def having(event, field, value):
        return sum(frame[field] == value for frame in of(event, frames))

    return {
        "threads": len(evidence),
        "messages": sum(len(one.diary.messages) for one in evidence),
        "frames": sum(len(one.diary.frames) for one in evidence),
        "uploads": sum(len(one.diary.uploads) for one in evidence),
        "approvals": having("request_closed", "resolution", "approved"),
        "effects": stage.bank.effects.total(),
        "stops": having("run_ended", "exit_reason", "cancelled"),
        "reconnects": tally["reconnects"],
        "recoveries": having("run_started", "trigger", "recovery"),
        "unknown results": having("tool_result", "status", "unknown"),
        "runs ended in error": having("run_ended", "exit_reason", "error"),
        "requests told to try again": tally["refusals"],
        "uploads refused by a full disk": tally["full disk"],
        "model calls stalled or failed": stage.model.troubled_calls,
    }


def _told(error):
    return str(error) if isinstance(error, AssertionError) else repr(error)
