"""Unique names. Each name has a stream of its own, so the log itself refuses a second holder."""

import re
import unicodedata
from uuid import UUID

from domain.errors import Conflict
from domain.events import Event, Record

_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0000-\U000e0fff]"
)
"""Fillers and variation selectors: they show nothing, though Unicode files them with letters, marks or symbols."""


class NameClaimed(Event, frozen=True):
    topic = "name.claimed.v1"

    holder_id: UUID


class NameReleased(Event, frozen=True):
    topic = "name.released.v1"


def evolve(_: UUID | None, record: Record) -> UUID | None:
    """The state of a name is its holder."""
    return record.event.holder_id if isinstance(record.event, NameClaimed) else None


def claim(holder_id: UUID | None, claimant_id: UUID, name: str) -> list[Event]:
    if holder_id not in (None, claimant_id):
        raise Conflict("name.taken", f"The name “{name}” is taken.")
    return [] if holder_id else [NameClaimed(claimant_id)]


def canonical(name: str) -> str:
    """Names that differ only in case, width or surrounding space are one name."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


def visible(name: str) -> str:
    """Without what a reader cannot see, and so could make one name pass for another."""
    shown = (one for one in name if unicodedata.category(one) not in ("Cc", "Cf", "Cs", "Zl", "Zp"))
    return _BLANK.sub("", "".join(shown))
