"""A draft is the stored part of a reply that is still being written."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from uuid import UUID

from msgspec import Struct

from domain.thread.events import Part, text_and_reasoning


class Piece(Struct, frozen=True, gc=False, array_like=True):
    """The characters from `start` to `end` of the reply to the call recorded at `called_at`."""

    call_id: UUID
    called_at: int
    start: int
    parts: tuple[Part, ...]
    original: tuple[Part, ...] | None = None
    """What the model wrote since the last piece, if masking changed it or held some of it back."""

    @property
    def end(self) -> int:
        return self.start + sum(len(part.text) for part in self.parts)


def merged(parts: Iterable[Part]) -> tuple[Part, ...]:
    return tuple(
        Part(kind, "".join([part.text for part in alike]))
        for kind, alike in groupby([part for part in parts if part.text], lambda part: part.kind)
    )


def parts_of(draft: Iterable[Piece]) -> tuple[Part, ...]:
    return merged(part for piece in draft for part in piece.parts)


def original_of(draft: Sequence[Piece]) -> tuple[str, str] | None:
    """The unmasked text and reasoning, if anything that was shown differs from them."""
    written = text_and_reasoning(
        p for piece in draft for p in (piece.parts if piece.original is None else piece.original)
    )
    shown = text_and_reasoning(parts_of(draft))
    return None if all(map(str.startswith, written, shown)) else written
