"""Every route that the OpenAPI document says answers a GET with JSON, on the large organisation."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from scripts.benchmarks.figures import Figure, at_most, ms_of, p95
from scripts.benchmarks.organisation import Landmarks, open_organisation
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site

_SAMPLES, _PATIENCE_MS = 20, 2000
_GOALS_MS = {"The workspace": 20, "Administration": 20, "Auditing": 20, "Dashboards and searches by name": 100}
_DASHBOARDS = ("/usage", "/erasure-preview", "/configuration/export", "/names")
"""They sum up, or go through, all that there is."""
_NEVER_EMPTY = ("/threads", "/messages", "/runs", "/events", "/users", "/calls", "/log", "/usage")


class View(NamedTuple):
    route: str
    path: str
    query: dict[str, str] = {}

    @property
    def name(self) -> str:
        """Ids, times and cursors differ from run to run, so they are left out."""
        terms = (f"{name}={value}" if re.fullmatch(r"\D+", value) else name for name, value in self.query.items())
        return f"`{self.route}?{'&'.join(terms)}".rstrip("?") + "`"

    @property
    def group(self) -> str:
        if self.route.endswith(_DASHBOARDS) or "q" in self.query:
            return "Dashboards and searches by name"
        return {"admin": "Administration", "audit": "Auditing"}.get(self.route.split("/")[1], "The workspace")


def measure(plan: Plan) -> Iterator[Figure]:
    with open_organisation(plan) as (site, landmarks):
        survey, times = _Survey(site, landmarks), defaultdict[str, dict[str, float]](dict)
        for view in survey.views():
            times[view.group][view.name] = survey.time(view)
        for group, goal in _GOALS_MS.items():
            met = {name: ms for name, ms in times[group].items() if ms <= goal}
            if slowest := max(met, key=met.__getitem__, default=None):
                yield at_most(f"{group}: the slowest p95 of {len(met)} views, {slowest}", met[slowest], goal, "ms")
            yield from (at_most(f"{group}: {name}", ms, goal, "ms") for name, ms in times[group].items() if ms > goal)
        yield at_most("The transcripts of threads that are in no cache, p95", survey.time_cold_threads(), 20, "ms")
        yield Figure("Routes not timed, since the organisation has no such item", str(survey.untimed))


class _Survey:
    def __init__(self, site: Site, landmarks: Landmarks) -> None:
        self._site, self.untimed = site, 0
        thread, end = landmarks.long_thread_id, landmarks.ended_at
        self._ids = {
            "thread_id": thread,
            "user_id": site.user.id,
            "call_id": site.user.ok("GET", f"/threads/{thread}/messages?order=newest_first")["items"][0]["id"],
            "file_id": site.user.all(f"/threads/{thread}/files")[0]["id"],
        }
        person = landmarks.user_id
        self._values: dict[str, list[object]] = {
            "user_id": [person],
            "actor_id": [person],
            "resource_id": [person],
            "thread_id": [thread],
            "department_id": [landmarks.department_id],
            "agent_id": [landmarks.agent_id],
            "model_id": [landmarks.model_id],
            "since": [(end - timedelta(days=1)).isoformat()],
            "until": [(end - timedelta(days=50)).isoformat()],
            "last_day": [end.date()],
            "at_version": [100],
            "by": ["user", "department", "agent", "model"],
            "order": ["newest_first"],
            "status": ["error"],
            "outcome": ["error", "cancelled"],
            "tool": ["delete_file", "code_exec"],
            "risk": ["destructive"],
            "action": ["role.created"],
            "resolution": ["rejected"],
            "q": ["49"],
            **{flag: ["true"] for flag in ("pinned", "archived", "flagged", "erased", "deleted", "mine")},
        }
        """For the parameters and filters of these names: what people ask for, and what matches little or nothing."""

    def views(self) -> Iterator[View]:
        for route, operations in self._site.admin.ok("GET", f"{self._site.server.url}/api/openapi.json")[
            "paths"
        ].items():
            get, route = operations.get("get", {}), route.removeprefix("/api/v1")
            if "application/json" not in get.get("responses", {}).get("200", {}).get("content", {}):
                continue
            asked = {one["name"]: one.get("required") for one in get.get("parameters", ()) if one["in"] == "query"}
            if route.startswith(("/v1", "/livez", "/healthz")) or route.endswith("/download"):
                continue
            if any(asked.values()) or not (path := next(self._paths(route), None)):
                self.untimed += 1
                continue
            yield (view := View(route, path))
            if cursor := self._get(view).get("next"):
                yield view._replace(query={"cursor": cursor})
            yield from (view._replace(query=query) for query in self._queries(route, asked, get.get("description", "")))

    def time(self, view: View) -> float:
        """The first answer fills caches, and is only checked."""
        answer, times = self._get(view), list[float]()
        items = [item for item in answer.get("items", ()) if isinstance(item, dict)]
        assert items or view.query or not view.route.endswith(_NEVER_EMPTY) or "items" not in answer, view
        for name, value in view.query.items():
            if name != "department_id":  # which takes in those below it
                assert all(str(item[name]).lower() == value for item in items if name in item), view
        while len(times) < _SAMPLES and sum(times) < _PATIENCE_MS:
            times.append(ms_of(self._get, view))
        return p95(times)

    def time_cold_threads(self) -> float:
        threads = self._site.user.ok("GET", "/threads?limit=200")["items"][-2 * _SAMPLES :]
        return p95([ms_of(self._site.user.transcript, thread["id"]) for thread in threads])

    def _queries(self, route: str, asked: dict[str, Any], description: str) -> Iterator[dict[str, str]]:
        if route.endswith("/names"):
            yield {"kind": "user", "q": "u49999"}
        filters = re.findall(r"`(\w+)`", description.partition("Filters:")[2])
        for name in dict.fromkeys([*asked, *filters]):
            if name != "q" or not route.endswith("/threads"):  # `search` times those
                yield from ({name: str(value)} for value in self._values.get(name, ()))

    def _paths(self, route: str) -> Iterator[str]:
        """An id that is not known is that of any item in the list above it for which the route exists."""
        if not (blank := re.search(r"/\{(\w+)\}", route)):
            if self._client(route).get(route).status_code != 404:
                yield route
            return
        above, below = route[: blank.start()], route[blank.end() :]
        for found in [self._ids[blank[1]]] if blank[1] in self._ids else self._listed(above):
            yield from self._paths(f"{above}/{found}{below}")

    def _listed(self, path: str) -> list[str]:
        page = self._client(path).get(path, params={"mine": True} if path == "/agents" else {}).json()
        return [item["id"] for item in page.get("items", ()) if "id" in item]

    def _get(self, view: View) -> Any:
        return self._client(view.path).ok("GET", view.path, params=view.query)

    def _client(self, path: str) -> Any:
        return {"admin": self._site.admin, "audit": self._site.auditor}.get(path.split("/")[1], self._site.user)
