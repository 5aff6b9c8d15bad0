"""A draft is the stored part of a reply that is still being written."""

from collections.abc import Iterable
from itertools import groupby
from uuid import UUID

from msgspec import Struct

from domain.thread.events import Part


class Piece(Struct, frozen=True, gc=False, array_like=True):
    """The characters from `start` to `end` of the reply to the call recorded at `called_at`."""

    call_id: UUID
    called_at: int
    start: int
    parts: tuple[Part, ...]

    @property
    def end(self) -> int:
        return self.start + sum(len(part.text) for part in self.parts)


def merged(parts: Iterable[Part]) -> tuple[Part, ...]:
    return tuple(
        Part(kind, "".join([part.text for part in alike])) for kind, alike in groupby(parts, lambda part: part.kind)
    )


def parts_of(draft: Iterable[Piece]) -> tuple[Part, ...]:
    return merged(part for piece in draft for part in piece.parts)
