"""What agents remember about a person.

Each memory is a stream, so that it can be erased alone. Each person also has a roster: a stream with no content that
says which memories are current. It changes in the same append as a memory, so no view is needed to find them.
"""

from datetime import datetime
from typing import NamedTuple, TypeAlias
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieMap

from domain.errors import Conflict, Invalid, NotFound, TooLarge
from domain.events import Event, Record, StreamErased

MAX_CHARACTERS = 500
MAX_MEMORIES = 200
MAX_WRITES_PER_MINUTE = 30


class MemorySaved(Event, frozen=True):
    """The first text, or an edited one. `thread_id` is None if the owner wrote the memory by hand."""

    topic = "memory.saved.v1"

    owner_id: UUID
    thread_id: UUID | None
    text: str = ""


class MemoryForgotten(Event, frozen=True):
    """It is never recalled again. It stays on record until it is erased."""

    topic = "memory.forgotten.v1"


class MemoryListed(Event, frozen=True):
    """In a roster: this version of the memory is the current one."""

    topic = "memory.listed.v1"

    memory_id: UUID
    version: int


class MemoryUnlisted(Event, frozen=True):
    topic = "memory.unlisted.v1"

    memory_id: UUID


class Memory(Struct, frozen=True, gc=False):
    id: UUID
    version: int
    text: str
    owner_id: UUID
    thread_id: UUID | None
    updated_at: datetime
    forgotten: bool = False


class Listing(NamedTuple):
    version: int
    rank: int
    """Higher for a memory that was first saved later."""


Roster: TypeAlias = "HashTrieMap[UUID, Listing]"
EMPTY_ROSTER: Roster = HashTrieMap()


def evolve(memory: Memory | None, record: Record) -> Memory | None:
    id, version = record.originator_id, record.originator_version
    match event := record.event:
        case MemorySaved():
            return Memory(id, version, event.text, event.owner_id, event.thread_id, record.at)
        case MemoryForgotten() | StreamErased() if memory:
            return replace(memory, version=version, text="", forgotten=True)
        case _:
            return None


def evolve_roster(roster: "Roster | None", record: Record) -> Roster:
    roster = roster or EMPTY_ROSTER
    match event := record.event:
        case MemoryListed():
            before = roster.get(event.memory_id)
            return roster.insert(
                event.memory_id, Listing(event.version, before.rank if before else record.originator_version)
            )
        case MemoryUnlisted():
            return roster.discard(event.memory_id)
        case _:
            return EMPTY_ROSTER


def owned(memory: Memory | None, user_id: UUID) -> Memory:
    if memory is None or memory.owner_id != user_id or memory.forgotten:
        raise NotFound("memory")
    return memory


def checked(text: str) -> str:
    """The text as it is stored."""
    if not (text := text.strip()):
        raise Invalid("memory.empty", "A memory needs some text.")
    if len(text) > MAX_CHARACTERS:
        raise TooLarge("memory.too_long", f"A memory can have at most {MAX_CHARACTERS} characters.")
    return text


def check_room(roster: "Roster | None") -> None:
    if len(roster or ()) >= MAX_MEMORIES:
        raise Conflict("memory.full", f"There are {MAX_MEMORIES} memories already. Forget one first.")
