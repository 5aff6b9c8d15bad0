"""The rules that span accounts, roles and departments, such as that an administrator remains.

Each of those items is a stream of its own, so two changes that are each right could be wrong together. One more
stream therefore counts who holds what. Every change that bears on the rules adds to it in the same append, and
of two that race, the second is decided again.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from uuid import UUID

from msgspec import Struct, structs
from rpds import HashTrieMap

from domain.configuration import Configuration
from domain.errors import Conflict, Forbidden, Invalid
from domain.events import Event, Record
from domain.identity.departments import Department
from domain.identity.permissions import BUILT_IN_ROLES, Duty, Permission, duties, granted
from domain.identity.providers import PROVIDER_KINDS, IdentityProvider
from domain.identity.roles import CustomRole
from domain.identity.security import Security
from domain.identity.users import User, own_access_refused

AUTHORITY_ID = UUID("00000000-0000-4000-8000-0000000000a2")
GOVERNED: tuple[type[Configuration], ...] = (User, CustomRole, Department, Security, *PROVIDER_KINDS)
CONSENT_LIFETIME = timedelta(days=7)


class Standing(Struct, frozen=True):
    """All that the rules need to know of an account."""

    roles: frozenset[str]
    enabled: bool
    department_id: UUID | None


class StandingChanged(Event, frozen=True):
    topic = "authority.standing_changed.v1"

    before: Standing | None = None
    after: Standing | None = None


class RoleDefined(Event, frozen=True):
    topic = "authority.role_defined.v1"

    name: str = ""
    permissions: frozenset[Permission] | None = None
    """None once the role is removed."""


class DepartmentPlaced(Event, frozen=True):
    topic = "authority.department_placed.v1"

    department_id: UUID
    parent_id: UUID | None
    removed: bool = False


class SeparationSet(Event, frozen=True):
    topic = "authority.separation_set.v1"

    separated: bool


class ConsentSet(Event, frozen=True):
    topic = "authority.consent_set.v1"

    subject_id: UUID
    until: datetime | None
    """None once the consent is spent or withdrawn."""


class Authority(Struct, frozen=True):
    accounts: "HashTrieMap[Standing, int]" = HashTrieMap()
    roles: "HashTrieMap[str, frozenset[Permission]]" = HashTrieMap()
    parents: "HashTrieMap[UUID, UUID | None]" = HashTrieMap()
    consents: "HashTrieMap[UUID, datetime]" = HashTrieMap()
    separated: bool = False

    def permissions(self, standing: Standing | None) -> frozenset[Permission]:
        return granted(standing.roles, self.roles) if standing and standing.enabled else frozenset()

    def in_force(self) -> list[frozenset[Permission]]:
        """The different sets of permissions that enabled accounts hold."""
        return [granted(roles, self.roles) for roles in {one.roles for one in self.accounts if one.enabled}]

    def is_held(self, role: str) -> bool:
        return any(role in standing.roles for standing in self.accounts)


def evolve(state: Authority | None, record: Record) -> Authority:
    state = state or Authority()
    match record.event:
        case StandingChanged(before, after):
            accounts = state.accounts
            for standing, step in (before, -1), (after, 1):
                if standing:
                    count = accounts.get(standing, 0) + step
                    accounts = accounts.insert(standing, count) if count > 0 else accounts.discard(standing)
            return structs.replace(state, accounts=accounts)
        case RoleDefined(name, permissions):
            roles = state.roles.discard(name) if permissions is None else state.roles.insert(name, permissions)
            return structs.replace(state, roles=roles)
        case DepartmentPlaced(id, parent_id, removed):
            parents = state.parents.discard(id) if removed else state.parents.insert(id, parent_id)
            return structs.replace(state, parents=parents)
        case SeparationSet(separated):
            return structs.replace(state, separated=separated)
        case ConsentSet(id, until):
            consents = state.consents.insert(id, until) if until else state.consents.discard(id)
            return structs.replace(state, consents=consents)
    return state


class Amend(Struct, frozen=True):
    """An item is made, changed or removed."""

    item_id: UUID
    before: Configuration | None
    after: Configuration | None
    actor_id: UUID | None
    at: datetime

    def decide(self, state: Authority) -> Iterator[Event]:
        """Whether there are events depends on the item alone: only an append finds out that `state` is stale."""
        before, after = self.before, self.after
        match after or before:
            case User():
                yield from self._account(state)
            case CustomRole(name=name):
                yield from self._role(state, name)
            case Department(parent_id=parent_id):
                if not (isinstance(before, Department) and after and before.parent_id == parent_id):
                    yield DepartmentPlaced(self.item_id, parent_id, removed=after is None)
            case Security(three_administrators=separated):
                if separated != (isinstance(before, Security) and before.three_administrators):
                    yield from self._spend_consent(state)
                    yield SeparationSet(separated)
            case IdentityProvider() if isinstance(before, IdentityProvider):
                # A removal counts too, since an import can bring the id back with another address.
                if not (isinstance(after, IdentityProvider) and after.vouches_as(before)):
                    yield from list(self._spend_consent(state)) or [ConsentSet(self.item_id, None)]

    def _account(self, state: Authority) -> Iterator[Event]:
        before, after = _standing(self.before), _standing(self.after)
        had, has = state.permissions(before), state.permissions(after)
        if self.actor_id == self.item_id and Permission.USER_WRITE in had - has:
            raise own_access_refused()
        reset = self._resets_password()
        if (has if reset else has - had) & Duty.AUDIT.value:
            yield from self._spend_consent(state)
        if reset or before != after:
            yield StandingChanged(before, after)

    def _resets_password(self) -> bool:
        """Whoever sets an account's password gains its rights. The server's operator has them anyway."""
        before, after = self.before, self.after
        if self.actor_id and isinstance(before, User) and isinstance(after, User):
            return after.password_reset_at not in (None, before.password_reset_at)
        return False

    def _role(self, state: Authority, name: str) -> Iterator[Event]:
        before, after = _grants(self.before), _grants(self.after)
        gained = (after or frozenset()) - (before or frozenset())
        if gained & Duty.AUDIT.value and state.is_held(name):
            yield from self._spend_consent(state)
        if after != before:
            yield RoleDefined(name, after)

    def _spend_consent(self, state: Authority) -> Iterator[Event]:
        if state.separated:
            if state.consents.get(self.item_id, self.at) <= self.at:
                raise Forbidden("audit.consent_required", f"An auditor must first consent to this, for {self.item_id}.")
            yield ConsentSet(self.item_id, None)


def check(before: Authority, after: Authority, events: list[Event]) -> None:
    """Refuses a set of amendments by their joint outcome, so that their order does not matter."""
    for event in events:
        match event:
            case StandingChanged(after=Standing() as standing):
                _check_references(after, standing)
            case RoleDefined(name) if name not in after.roles and after.is_held(name):
                raise Conflict("role.in_use", f"Accounts still hold the role “{name}”.")
            case DepartmentPlaced(department_id):
                _check_place(after, department_id)
    _check_duties(before, after)


def _standing(user: Configuration | None) -> Standing | None:
    return Standing(user.roles, user.enabled, user.department_id) if isinstance(user, User) else None


def _grants(role: Configuration | None) -> frozenset[Permission] | None:
    return role.grants if isinstance(role, CustomRole) else None


def _check_references(state: Authority, standing: Standing) -> None:
    for role in standing.roles:
        if role not in BUILT_IN_ROLES and role not in state.roles:
            raise Invalid("role.unknown", f"There is no role “{role}”.")
    if standing.department_id and standing.department_id not in state.parents:
        raise Invalid("department.unknown", "There is no such department.")


def _check_place(state: Authority, department_id: UUID) -> None:
    if department_id not in state.parents:
        if department_id in {*state.parents.values(), *(one.department_id for one in state.accounts)}:
            raise Conflict("department.in_use", "The department still has members or departments under it.")
        return
    seen = {department_id}
    while parent_id := state.parents[department_id]:
        if parent_id not in state.parents:
            raise Invalid("department.unknown", "There is no such parent department.")
        if parent_id in seen:
            raise Invalid("department.circular", "A department cannot be under itself.")
        seen.add(parent_id)
        department_id = parent_id


def _check_duties(before: Authority, after: Authority) -> None:
    in_force = after.in_force()
    held, was_held = frozenset().union(*in_force), frozenset().union(*before.in_force())
    essential = {Permission.USER_WRITE, Permission.SETTINGS_WRITE}
    if lost := essential & (was_held - held):
        raise Conflict("user.last_admin", f"No account would be left with the permission “{min(lost)}”.")
    if after.separated:
        if any(len(duties(permissions)) > 1 for permissions in in_force):
            raise Conflict(
                "duties.not_separate",
                "In the three-administrator mode, no account may hold two of: system, accounts and audit.",
            )
        if missing := (essential | Duty.AUDIT.value) - held:
            raise Conflict("duties.unfilled", f"The three-administrator mode needs an account with “{min(missing)}”.")
