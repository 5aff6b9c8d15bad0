"""Schemathesis makes valid and invalid requests from the OpenAPI document, and none may meet a server error."""

import re
from collections import Counter

import httpx
import hypothesis
import pytest
import requests
import schemathesis
from hypothesis import strategies

from app.api.application import create_app
from domain.identity.permissions import BUILT_IN_ROLES
from tests.fuzz.mutations import SCALE, SEED, generators
from tests.support.model import use
from tests.support.skills import manifest

# The server must be given no address. So changes under these paths are left out, as is any request with such a field.
ADDRESSED = re.compile(
    r"/admin/((embedding-)?models|mcp-servers|directories|\w+-providers|document-system|web-search|syslog|configuration)"
    r"|/oa/account|/sync$|/ag-ui/"
)
ADDRESS_FIELD = re.compile(r"(^|_)(urls?|uri|hosts?|address|issuer|endpoint|proxy|command)$")
ENDS_SESSION = re.compile(r"/auth/(logout|password)$")
OPERATIONS_FOR_EACH_ROLE = 6 * SCALE
CASES = min(3 * SCALE, 12)


def fields_in(schema, components, seen):
    if isinstance(schema, list):
        for one in schema:
            yield from fields_in(one, components, seen)
    elif isinstance(schema, dict):
        yield from schema.get("properties", ())
        if isinstance(reference := schema.get("$ref"), str) and reference not in seen:
            seen.add(reference)
            yield from fields_in(components[reference.rpartition("/")[2]], components, seen)
        yield from fields_in(list(schema.values()), components, seen)


def safe_operations(document):
    for path, item in document["paths"].items():
        for method, operation in item.items():
            fields = [*fields_in(operation.get("requestBody"), document["components"]["schemas"], set())]
            fields += [parameter["name"] for parameter in operation.get("parameters", ())]
            addressed = (method != "get" and ADDRESSED.search(path)) or any(map(ADDRESS_FIELD.search, fields))
            if not (addressed or ENDS_SESSION.search(path)):
                yield method.upper(), path


def rules():
    return {
        (method, route.path_format): handler.opt.get("rule")
        for route in create_app(None, None).routes
        for handler in route.route_handlers
        for method in handler.http_methods
    }


def real_ids(server, user, model):
    """So that requests get past the 404. Each is under the word that comes before it in a path."""
    thread = user.create("/threads", model_id=server.new_model(model))
    model.will([use("write_file", name="a.md", content="x"), use("ask_user", question="?")])
    user.say(thread, "go")
    return {
        "threads": thread,
        "messages": user.all(f"/threads/{thread}/messages")[0]["id"],
        "files": user.upload(thread, "b.txt", b"text")["id"],
        "artifacts": user.all(f"/threads/{thread}/artifacts")[0]["id"],
        "pending-requests": user.all("/pending-requests")[0]["id"],
        "agents": user.create("/agents", name="a", system_prompt="a"),
        "memories": user.create("/memories", text="m"),
        "skills": user.ok("POST", "/skills", files={"files": ("SKILL.md", manifest())})["id"],
        "knowledge-bases": user.create("/knowledge-bases", name="k"),
        "users": server.new_account().id,
        "departments": server.admin.create("/admin/departments", name="d"),
    }


def fuzz(operation, token, ids, session):
    """Returns each case with its response."""
    modes, results = list(schemathesis.GenerationMode), []
    known = {name: ids[kind] for kind, name in re.findall(r"([\w-]+)/{(\w+_id)}", operation.path) if kind in ids}
    if operation.path.endswith("/stream"):  # a real one never ends
        known = {}

    @hypothesis.seed(SEED)
    @hypothesis.settings(
        max_examples=CASES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategies.one_of([operation.as_strategy(mode) for mode in modes]))
    def send(case):
        case.path_parameters = (case.path_parameters or {}) | known
        headers = {"Authorization": f"Bearer {token}"}
        results.append((case, case.call(session=session, headers=headers, allow_redirects=False, timeout=60)))

    send()
    return results


@pytest.mark.timeout(180 * SCALE)
@pytest.mark.filterwarnings("ignore::litestar.exceptions.LitestarDeprecationWarning")
def test_no_generated_request_meets_a_server_error(own_server, model):
    document, rule_of = httpx.get(own_server.url + "/api/openapi.json").json(), rules()
    schema = schemathesis.openapi.from_dict(document)
    schema.config.update(base_url=own_server.url)
    callers = {role: own_server.new_account(role) for role in BUILT_IN_ROLES}
    ids, rng = real_ids(own_server, callers["user"], model), next(generators(1))
    operations, statuses, faults = list(safe_operations(document)), Counter(), {}
    with requests.Session() as session:
        session.trust_env = False
        for role in sorted(callers, key=lambda role: ("user", "auditor", role).index(role)):
            allowed = [key for key in operations if rule_of[key] in {None, "public", *BUILT_IN_ROLES[role]}]
            chosen = rng.sample(allowed, min(len(allowed), OPERATIONS_FOR_EACH_ROLE))
            for method, path in sorted(chosen, key=lambda key: (key[0] == "DELETE", key[1].endswith("/erase"))):
                for case, response in fuzz(schema[path][method], callers[role].token, ids, session):
                    statuses[response.status_code] += 1
                    if response.status_code >= 500:
                        faults[method, path] = response.text, case.path_parameters, case.query, case.body
            assert callers[role].get("/auth/me").is_success
    print(f"{len(operations)} operations may be fuzzed. Statuses: {sorted(statuses.items())}")  # noqa: T201
    assert not faults, (faults, [line for line in own_server.output.splitlines() if "request.failed" in line])
    assert statuses[200] and statuses[400]
