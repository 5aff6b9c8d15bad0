"""Argon2id hashes, computed on a thread of their own so that a burst of sign-ins stalls nothing else."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

# The second of OWASP's equivalent settings for Argon2id. Each hash records its own.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_WORKER = ThreadPoolExecutor(1, "passwords")


async def hashed(password: str) -> str:
    return await asyncio.get_running_loop().run_in_executor(_WORKER, _HASHER.hash, _typed(password))


async def matches(password: str, stored: str | None) -> bool:
    """Takes as long without a stored hash, so that the time does not tell which accounts exist."""
    if stored is None:
        await hashed(password)
        return False
    try:
        return await asyncio.get_running_loop().run_in_executor(_WORKER, _HASHER.verify, stored, _typed(password))
    except VerificationError:
        return False


def _typed(password: str) -> str:
    """An input method may give full-width forms of the same keys."""
    return unicodedata.normalize("NFKC", password)
