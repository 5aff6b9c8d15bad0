"""Configuration: every kind is a Struct, and all kinds share two events.

Each item is a stream, so it has a history. Secrets are not events, since they must be replaceable: an
event says only which of them changed.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, ClassVar, Generic, NamedTuple, Self, TypeVar
from uuid import UUID

from msgspec import Meta, Struct, ValidationError, convert, json, to_builtins

from domain.audit import Audited
from domain.errors import Conflict, Invalid
from domain.events import Code, Record

Name = Annotated[str, Meta(min_length=1, max_length=200, pattern=r"^(?=.*\S)[^\x00-\x1f\x7f-\x9f\u2028\u2029]*$(?!\n)")]
"""One line that is not blank. Python's `$` alone would let a final line feed pass."""

_MAX_QUOTED = 300


class Occasion(NamedTuple):
    """The circumstances of a save."""

    at: datetime
    version: int
    by_itself: bool
    """Whether the actor is the item that is saved."""
    secrets: Mapping[str, str | None]


class Configuration(Struct, frozen=True, forbid_unknown_fields=True):
    kind: ClassVar[Code]
    name_field: ClassVar[str | None] = "name"
    """The field that no two items of this kind share."""
    secret_fields: ClassVar[tuple[str, ...]] = ()
    managed_fields: ClassVar[tuple[str, ...]] = ()
    """Fields that Lobster keeps. The API shows them, and ignores them in what it is sent."""
    flagged_fields: ClassVar[tuple[str, ...]] = ("base_url", "url", "command", "ca_certificate")
    """Fields whose changes auditors are pointed to. By default, those that say where data goes."""
    area: ClassVar[str | None] = None
    """The first half of the permission codes that guard it, if that is not `kind`."""
    resident: ClassVar[bool] = True
    """Whether every node keeps all items of this kind in memory."""

    @property
    def portable(self) -> bool:
        """Whether export and import cover it. Not so what is one person's own, or is more than its fields."""
        return True

    def check_replaces(self, before: Self, kept_secrets: frozenset[str]) -> None:
        """Refuse an edit that is wrong only in the light of what it replaces."""

    def saved(self, before: Self | None, occasion: Occasion) -> Self:
        """This value, with its managed fields brought up to date."""
        return self

    def is_flagged(self, before: Self | None, changed: frozenset[str]) -> bool:
        return not changed.isdisjoint(self.flagged_fields)


C = TypeVar("C", bound=Configuration)
C_co = TypeVar("C_co", bound=Configuration, covariant=True)


class Item(Struct, Generic[C_co], frozen=True):
    id: UUID
    version: int
    value: C_co


class ConfigurationSaved(Audited, frozen=True):
    topic = "configuration.saved.v1"

    kind: Code
    changed_secrets: tuple[Code, ...] = ()
    value: dict[str, Any] = {}
    held_secrets: tuple[Code, ...] = ()
    flagged: bool = False


class ConfigurationRemoved(Audited, frozen=True):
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


def parsed(kind: type[C], fields: Mapping[str, Any]) -> C:
    try:
        return convert(fields, kind)
    except ValidationError as error:
        raise Invalid("request.invalid", str(error)) from None


def public_fields(value: Configuration) -> dict[str, Any]:
    fields = to_builtins(value, order="deterministic")
    return {name: field for name, field in fields.items() if name not in value.secret_fields}


def settable(kind: type[Configuration], fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: field for name, field in fields.items() if name not in kind.managed_fields}


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, str]:
    """Each changed field as “old → new”. Long values are cut, since the history has them whole."""

    def quoted(field: Any) -> str:
        text = json.encode(field).decode()
        return text if len(text) <= _MAX_QUOTED else text[:_MAX_QUOTED] + "…"

    changed = [name for name in after if before.get(name) != after[name]]
    return {name: f"{quoted(before.get(name))} → {quoted(after[name])}" for name in changed}
