import asyncio
import time

PATIENCE_S = 60


def eventually(probe):
    """Returns the first true answer."""
    give_up_at = time.monotonic() + PATIENCE_S
    while time.monotonic() < give_up_at:
        if answer := probe():
            return answer
        time.sleep(0.02)
    raise AssertionError("it never came true")


async def soon(probe):
    async with asyncio.timeout(PATIENCE_S):
        while not (answer := probe()):
            await asyncio.sleep(0.005)
    return answer
