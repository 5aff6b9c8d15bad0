"""Whether a model has room for another call, and who is next."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import TypeVar

from msgspec import Struct

from domain.models.profiles import Model

T = TypeVar("T")

PATIENCE_S = 10


class Load(Struct, frozen=True, gc=False):
    in_flight: int = 0
    last_minute: int = 0


def has_room(model: Model, here: Load, elsewhere: Load, waited_s: float) -> bool:
    """A busy node refills each place that it frees. So a node that has none claims one once it has waited a while."""
    for limit, own, others in (
        (model.max_concurrent_calls, here.in_flight, elsewhere.in_flight),
        (model.max_requests_per_minute, here.last_minute, elsewhere.last_minute),
    ):
        if limit and own + others >= limit and (own or waited_s < PATIENCE_S):
            return False
    return True


def round_robin(lines: Iterable[Iterable[T]]) -> Iterator[T]:
    """Takes one from each person's line, round after round."""
    return (one for one in chain.from_iterable(zip_longest(*lines)) if one is not None)
