"""What 50,000 accounts cost besides their lists: the first uses after a start, and a burst of sign-ins."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from scripts.benchmarks.figures import Figure, at_most, median_ms, ms_of, noted
from scripts.benchmarks.organisation import BUSIEST, open_organisation
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import STALL_MS

_BURST = 200


def measure(plan: Plan) -> Iterator[Figure]:
    with open_organisation(plan) as (site, landmarks):

        def search() -> None:
            assert site.admin.ok("GET", "/admin/users", params={"q": BUSIEST})["items"][0]["id"] == site.user.id

        def run() -> None:
            site.turn(site.user.create("/threads", agent_id=str(landmarks.agent_id), model_id=site.model_id), "Hello.")

        yield noted("The first search for an account after a start", ms_of(search), "ms")
        yield noted("The first new account after a start, and its sign-in", ms_of(site.server.new_account), "ms")
        yield noted("A new thread and a run, with one of 5,000 agents, under a quota", median_ms(run, times=21), "ms")

        names = [f"u{number}" for number in range(plan.sized(_BURST))]
        with site.live_reply() as gaps, ThreadPoolExecutor(len(names)) as pool:
            ms = ms_of(lambda: list(pool.map(site.server.sign_in, names)))
        yield noted(f"{len(names)} password sign-ins at once", ms / 1000, "s")
        yield at_most("Another person's reply meanwhile: the longest gap", max(gaps), STALL_MS, "ms")
