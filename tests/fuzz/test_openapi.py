"""Requests made from the OpenAPI document, by Schemathesis and then with edge values, meet no server error."""

import json
import re
from collections import Counter
from contextlib import closing
from urllib.parse import quote, urlencode
from uuid import uuid4

import httpx
import hypothesis
import pytest
import requests
import schemathesis
from hypothesis import strategies

from app.api.application import create_app
from domain.identity.permissions import BUILT_IN_ROLES
from tests.fuzz import addresses
from tests.fuzz.edges import edges, odd_bodies, resolved
from tests.fuzz.mutations import SCALE, SEED, generators
from tests.support.model import ScriptedModel, use
from tests.support.skills import manifest

ENDS_SESSION = re.compile(r"/auth/(logout|password)$")
OPERATIONS_FOR_EACH_ROLE = 6 * SCALE
CASES = min(3 * SCALE, 10)
EDGES = 10 * SCALE
OWN_FAULTS = {"internal", "database.unreachable"}
"""Any other 5xx of an operation that takes an address says that the stand-in is not the service that it expects."""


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
    base = user.create("/knowledge-bases", name="k")
    return {
        "threads": thread,
        "messages": user.all(f"/threads/{thread}/messages")[0]["id"],
        "files": user.upload(thread, "b.txt", b"text")["id"],
        "artifacts": user.all(f"/threads/{thread}/artifacts")[0]["id"],
        "pending-requests": user.all("/pending-requests")[0]["id"],
        "agents": user.create("/agents", name="a", system_prompt="a"),
        "memories": user.create("/memories", text="m"),
        "skills": user.ok("POST", "/skills", files={"files": ("SKILL.md", manifest())})["id"],
        "knowledge-bases": base,
        "documents": user.ok("POST", f"/knowledge-bases/{base}/documents", files={"file": ("a.txt", b"text")})["id"],
        "users": server.new_account().id,
        "departments": server.admin.create("/admin/departments", name="d"),
        "ag-ui": "lobster",
    }


class Fuzzer:
    """Of one operation. Its methods yield each request that they sent, with the response."""

    def __init__(self, operation, components, session, ids, stand_in):
        self._operation, self._components, self._session, self._stand_in = operation, components, session, stand_in
        self._definition = operation.definition.raw
        content = self._definition.get("requestBody", {}).get("content", {})
        schemas = {kind: resolved(one["schema"], components).get("properties", {}) for kind, one in content.items()}
        self._fields, self._form = schemas.get("application/json", {}), schemas.get("multipart/form-data", {})
        named = re.findall(r"([\w-]+)/{(\w+)}", operation.path)
        made = ids.get(operation.path.partition("/{")[0])
        never_ends = operation.path.endswith("/stream")
        self._known = {name: ids[kind] for kind, name in named if kind in ids and not never_ends}
        self._known |= {"item_id": made} if made else {}

    def generated(self):
        results = []

        @hypothesis.seed(SEED)
        @hypothesis.settings(
            max_examples=CASES,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(
            strategies.one_of([self._operation.as_strategy(mode) for mode in schemathesis.GenerationMode])
        )
        def send(case):
            case.path_parameters = (case.path_parameters or {}) | self._known
            case.body = self._confined(case.body)
            signed = {"Authorization": self._session.headers["Authorization"]}
            results.append((case, case.call(session=self._session, headers=signed, allow_redirects=False, timeout=60)))

        send()
        return results

    def at_the_edges(self, case, rng):
        """The case again, with one value changed each time."""
        body = case.body if isinstance(case.body, dict) and self._fields else {}
        places = [(one["in"], one["name"], one["schema"]) for one in self._definition.get("parameters", ())]
        places += [("body", name, schema) for name, schema in self._fields.items()]
        changes = [
            {place: {name: value}}
            for place, name, schema in places
            if name not in self._known and not addresses.FIELD.search(name)
            for value in edges(schema, self._components)
        ]
        if self._fields or self._form:
            changes += [{"raw": odd} for odd in odd_bodies(next(iter(self._form), None))]
        for change in rng.sample(changes, min(len(changes), EDGES)):
            fresh = {name: uuid4().hex[:12] for name in ("name", "username") if name in body}
            fields = self._confined(body | fresh | change.get("body", {}))
            kind, data = change.get("raw") or ("application/json", json.dumps(fields) if self._fields else None)
            path = {name: _in_url(value) for name, value in (case.path_parameters | change.get("path", {})).items()}
            query = urlencode((case.query or {}) | change.get("query", {}), doseq=True, errors="surrogatepass")
            url = f"{self._operation.base_url.rstrip('/')}{self._operation.path.format_map(path)}?{query[:8000]}"
            options = {"data": data, "headers": {"content-type": kind}, "allow_redirects": False, "timeout": 60}
            yield change, self._session.request(self._operation.method, url, **options)

    def _confined(self, body):
        return addresses.confined(body, self._fields, self._operation.path, self._stand_in)


def _in_url(value):
    return quote(str(value)[:500], safe="", errors="surrogatepass")


def making_first_and_removing_last(key):
    method, path = key
    return method == "DELETE", path.endswith(("/erase", "/disable", "/security")), path.count("{"), method != "POST"


@pytest.mark.timeout(180 * SCALE)
@pytest.mark.filterwarnings("ignore::litestar.exceptions.LitestarDeprecationWarning")
def test_no_generated_request_meets_a_server_error(own_server, model):
    document, rule_of = httpx.get(own_server.url + "/api/openapi.json", timeout=60).json(), rules()
    schema, components = schemathesis.openapi.from_dict(document), document["components"]["schemas"]
    schema.config.update(base_url=own_server.url)
    callers = {role: own_server.new_account(role) for role in ("user", "auditor", "admin")}
    ids, rng = real_ids(own_server, callers["user"], model), next(generators(1))
    addressed = {
        (method.upper(), path): addresses.takes_address(method.upper(), path, operation, components)
        for path, item in document["paths"].items()
        for method, operation in item.items()
    }
    operations = [key for key in addressed if (addresses.ISOLATED or not addressed[key])]
    operations = [key for key in operations if not ENDS_SESSION.search(key[1])]
    statuses, succeeded, faults = Counter(), set(), {}
    with requests.Session() as session, closing(ScriptedModel()) as stand_in:
        session.trust_env = False
        for role in callers:
            session.headers["Authorization"] = f"Bearer {callers[role].token}"
            allowed = [key for key in operations if rule_of[key] in {None, "public", *BUILT_IN_ROLES[role]}]
            chosen = rng.sample(allowed, min(len(allowed), OPERATIONS_FOR_EACH_ROLE))
            for method, path in sorted(chosen, key=making_first_and_removing_last):
                fuzzer = Fuzzer(schema[path][method], components, session, ids, stand_in.url)
                results = fuzzer.generated()
                results += fuzzer.at_the_edges(min(results, key=lambda result: result[1].status_code)[0], rng)
                for sent, response in results:
                    statuses[response.status_code] += 1
                    if response.status_code < 300:
                        succeeded.add((method, path))
                    if response.status_code == 201 and "id" in response.json():
                        ids[path] = response.json()["id"]
                        ids.setdefault(path.rpartition("/")[2], ids[path])
                    elif response.status_code >= 500:
                        code = (problem := response.json()).get("error", problem)["code"]
                        asks_directory = code == "provider.failed" and path.endswith("/auth/login")
                        if code in OWN_FAULTS or not (addressed[method, path] or asks_directory):
                            faults.setdefault(f"{method} {path}", []).append(ascii(sent)[:300])
            assert callers[role].get("/auth/me").is_success
    print(f"{len(succeeded)} of {len(operations)} operations succeeded. Statuses: {sorted(statuses.items())}")  # noqa: T201
    logged = [line for line in own_server.output.splitlines() if '"trace"' in line and '"level":"error"' in line]
    assert not (faults or logged), (faults, logged)
    assert statuses[200] and statuses[400]
