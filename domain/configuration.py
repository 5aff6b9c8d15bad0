"""Configuration: every kind is a Struct, and all kinds share two events.

Each item is a stream, so it has a history. Secrets are not events, since they must be replaceable: an
event says only which of them changed.
"""

from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar
from uuid import UUID

from msgspec import Meta, Struct

from domain.errors import Conflict
from domain.events import Code, Event, Record

Name = Annotated[str, Meta(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]*\S[^\x00-\x1f\x7f]*$")]


class Configuration(Struct, frozen=True, forbid_unknown_fields=True):
    kind: ClassVar[Code]
    name_field: ClassVar[str | None] = "name"
    """The field that no two items of this kind share."""
    secret_fields: ClassVar[tuple[str, ...]] = ()
    resident: ClassVar[bool] = True
    """Whether every node keeps all items of this kind in memory."""

    def check_replaces(self, before: Self, kept_secrets: frozenset[str]) -> None:
        """Refuse an edit that is wrong only in the light of what it replaces."""


C = TypeVar("C", bound=Configuration)
C_co = TypeVar("C_co", bound=Configuration, covariant=True)


class Item(Struct, Generic[C_co], frozen=True):
    id: UUID
    version: int
    value: C_co


class ConfigurationSaved(Event, frozen=True):
    topic = "configuration.saved.v1"

    kind: Code
    changed_secrets: tuple[Code, ...] = ()
    value: dict[str, Any] = {}


class ConfigurationRemoved(Event, frozen=True):
    topic = "configuration.removed.v1"

    kind: Code


def evolve(_: ConfigurationSaved | None, record: Record) -> ConfigurationSaved | None:
    """The state of an item is its latest save."""
    return record.event if isinstance(record.event, ConfigurationSaved) else None


def check_version(actual: int, expected: int | None) -> None:
    if expected is not None and expected != actual:
        raise Conflict(
            "configuration.changed",
            f"Someone changed this meanwhile: it is at version {actual}, not {expected}. Load it again.",
        )
