"""What many accounts cost: start-up, the admin's lists, and a live stream during a burst of sign-ins."""

import asyncio
import contextlib
import os
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable
from itertools import pairwise
from pathlib import Path
from uuid import uuid4

import click
import httpx
import uvloop

from app.configuration.editor import Edit
from app.environment import Environment
from app.identity import passwords
from app.node import Node, open_node
from domain.identity.users import User

PASSWORD = "a benchmark's phrase"  # noqa: S105
_TOKEN_EVERY_S = 0.02


@click.command()
@click.option("--users", default=50_000, show_default=True)
@click.option("--burst", default=200, show_default=True, help="Sign-ins at once")
def main(users: int, burst: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        uvloop.run(_measure({"LOBSTER_DATA_DIR": folder}, users, burst))


async def _measure(variables: dict[str, str], users: int, burst: int) -> None:
    async with open_node(Environment.read(variables)) as node:  # it keeps the private database running
        variables |= {"LOBSTER_DATABASE_URL": node.storage.url, "LOBSTER_ADMIN_PASSWORD": PASSWORD}
        await _report_start_up(variables, 1)
        await _add_users(node, users)
        await _report_start_up(variables, users)
        async with _served(variables) as (client, _):
            admin = await _sign_in(client, "admin")
            await _report_lists(client, admin, users)
            new = {"username": "new", "password": PASSWORD}
            first_change = await _ms(client.post("/admin/users", json=new, headers=admin))
            click.echo(f"First change to an account after a start: {first_change:.0f} ms")
            await _report_burst(client, admin, min(burst, users))


async def _add_users(node: Node, count: int) -> None:
    hashed = await passwords.hashed(PASSWORD)
    for start in range(0, count, 100):
        numbers = range(start, min(count, start + 100))
        edits = [Edit(User, uuid4(), {"username": f"u{n}", "password": hashed}, may_create=True) for n in numbers]
        await node.catalogue.save(edits, None)
    await node.views.catch_up()
    await node.log.pool.execute("analyze")


async def _report_start_up(variables: dict[str, str], users: int) -> None:
    times = []
    for _ in range(3):
        async with _served(variables) as (_, seconds):
            times.append(seconds)
    click.echo(f"Start-up with {users:,} accounts: {statistics.median(times):.2f} s (median of 3)")


async def _report_lists(client: httpx.AsyncClient, admin: dict[str, str], users: int) -> None:
    click.echo(f"First search after a start: {await _ms(client.get('/admin/users?q=u', headers=admin)):.0f} ms")
    for query in "limit=50", "limit=200", f"limit=50&cursor={users}", f"name=u{users - 1}", "q=u49", "role=user":
        times = sorted([await _ms(client.get(f"/admin/users?{query}", headers=admin)) for _ in range(40)])
        click.echo(f"GET /admin/users?{query}: median {times[20]:.1f} ms, p95 {times[37]:.1f} ms")


async def _report_burst(client: httpx.AsyncClient, admin: dict[str, str], burst: int) -> None:
    async with await asyncio.start_server(_talk, "127.0.0.1") as model:
        url = f"http://127.0.0.1:{model.sockets[0].getsockname()[1]}/v1"
        profile = {"name": "m", "protocol": "openai", "base_url": url, "model": "m"}
        await client.post("/admin/models", json=profile, headers=admin)
        thread = (await client.post("/threads", json={}, headers=admin)).json()["id"]
        await client.post(f"/threads/{thread}/runs", json={"text": "go"}, headers=admin)
        arrivals: list[float] = []

        async def listen() -> None:
            async with client.stream("GET", f"/threads/{thread}/stream", headers=admin) as response:
                async for _ in response.aiter_bytes():
                    arrivals.append(time.perf_counter())  # noqa: PERF401 - it is read while it grows

        listening = asyncio.create_task(listen())
        await asyncio.sleep(3)
        calm = len(arrivals)
        ms = await _ms(asyncio.to_thread(uvloop.run, _sign_in_many(client.base_url, burst)))
        listening.cancel()
        for name, times in ("before", arrivals[:calm]), ("during", [*arrivals[calm - 1 :], time.perf_counter()]):
            gaps = [1000 * (later - earlier) for earlier, later in pairwise(times)]
            click.echo(
                f"Between frames {name} the burst: median {statistics.median(gaps):.0f} ms, most {max(gaps):.0f} ms"
            )
        click.echo(f"{burst} sign-ins at once: {ms / 1000:.1f} s")
        await client.post(f"/threads/{thread}/cancel", headers=admin)


async def _sign_in_many(url: httpx.URL, count: int) -> None:
    """Run this on a loop of its own, or the client's work would be counted as a stall."""
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    async with httpx.AsyncClient(base_url=url, timeout=120, limits=limits, trust_env=False) as client:
        await asyncio.gather(*(_sign_in(client, f"u{n}") for n in range(count)))


async def _talk(_: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """A model that goes on until it is stopped."""
    writer.write(b"HTTP/1.0 200 OK\r\n\r\n")
    with contextlib.closing(writer):
        while not writer.is_closing():
            writer.write(b'data: {"choices": [{"delta": {"content": "%b "}}]}\n\n' % os.urandom(2).hex().encode())
            await asyncio.sleep(_TOKEN_EVERY_S)


@contextlib.asynccontextmanager
async def _served(variables: dict[str, str]) -> AsyncIterator[tuple[httpx.AsyncClient, float]]:
    """A server's client, and the seconds that the server took to be ready."""

    async def insist(response: httpx.Response) -> None:
        response.raise_for_status()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    async with httpx.AsyncClient(
        base_url=url + "/api/v1", timeout=120, trust_env=False, event_hooks={"response": [insist]}
    ) as client:
        command, quiet = (
            [str(Path(sys.executable).with_name("lobster")), "serve", f"--port={port}"],
            asyncio.subprocess.DEVNULL,
        )
        began = time.perf_counter()
        process = await asyncio.create_subprocess_exec(*command, env=os.environ | variables, stdout=quiet, stderr=quiet)
        try:
            while not await _answers(client, url + "/healthz"):
                assert process.returncode is None, "the server did not start"
                await asyncio.sleep(0.02)
            yield client, time.perf_counter() - began
        finally:
            process.terminate()
            await process.wait()


async def _answers(client: httpx.AsyncClient, url: str) -> bool:
    with contextlib.suppress(httpx.HTTPError):
        return (await client.get(url)).is_success
    return False


async def _sign_in(client: httpx.AsyncClient, username: str) -> dict[str, str]:
    reply = await client.post("/auth/login", json={"username": username, "password": PASSWORD})
    return {"authorization": f"Bearer {reply.json()['access_token']}"}


async def _ms(work: Awaitable[object]) -> float:
    began = time.perf_counter()
    await work
    return 1000 * (time.perf_counter() - began)


if __name__ == "__main__":
    main()
