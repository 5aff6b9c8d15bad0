"""The outside services that vouch for people, and the accounts that follow from what they say."""

import re
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self
from uuid import UUID

from msgspec import Meta, Struct, structs, to_builtins

from domain.addresses import is_address
from domain.configuration import Configuration, Item, Name
from domain.errors import Invalid
from domain.events import Code
from domain.identity.users import Link, RoleNames, User
from domain.names import visible

Text = Annotated[str, Meta(min_length=1, max_length=2000)]
Attribute = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9-]{0,99}\Z")]
Filter = Annotated[str, Meta(max_length=2000, pattern=r"^\(.+\)\Z")]


class Person(Struct, frozen=True):
    """Only `subject` identifies the person. Names and addresses can be anyone's."""

    subject: str
    username: str
    display_name: str = ""
    email: str = ""
    groups: frozenset[str] = frozenset()


class GroupRule(Struct, frozen=True, forbid_unknown_fields=True):
    group: Text
    roles: RoleNames = frozenset()
    department_id: UUID | None = None


class IdentityProvider(Configuration, frozen=True, kw_only=True):
    area = "security"
    address_fields: ClassVar[tuple[str, ...]]
    """Those that decide who receives the secret."""
    subject_fields: ClassVar[tuple[str, ...]] = ()
    """Those that decide which account a person gets."""

    name: Name
    default_roles: RoleNames = frozenset({"user"})
    """Everyone's. Leave it empty to admit only the members of the listed groups."""
    default_department_id: UUID | None = None
    groups: Annotated[tuple[GroupRule, ...], Meta(max_length=5000)] = ()
    """A person gets the roles of every rule that applies, and the department of the first that has one."""
    ca_certificate: Annotated[str, Meta(max_length=100_000, pattern=r"^[\s!-~]*-----BEGIN CERTIFICATE-----")] | None = (
        None
    )
    enabled: bool = True

    def check_replaces(self, before: Self, kept_secrets: frozenset[str]) -> None:
        if kept_secrets and self._differs(before, self.address_fields):
            raise Invalid("provider.secret_required", "Enter the secret again when you change the address.")

    def vouches_as(self, before: Self) -> bool:
        """If not, whoever made the change may have made themselves able to sign in to the provider's accounts."""
        return not self._differs(before, (*self.address_fields, *self.subject_fields))

    def _differs(self, before: Self, fields: tuple[str, ...]) -> bool:
        return any(getattr(self, field) != getattr(before, field) for field in (*fields, "ca_certificate"))

    def is_flagged(self, before: Self | None, changed: frozenset[str]) -> bool:
        return True  # nearly every field decides who gets in, or as whom


class Directory(IdentityProvider, frozen=True, kw_only=True):
    kind = Code("directory")
    secret_fields = ("bind_password",)
    address_fields = ("url", "allow_plaintext")
    subject_fields = ("id_attribute",)

    url: Text
    allow_plaintext: bool = False
    """Without it, an `ldap://` connection must succeed in StartTLS."""
    bind_dn: Text
    bind_password: Text | None = None
    base_dn: Text
    user_filter: Filter = "(objectClass=person)"
    id_attribute: Attribute = "entryUUID"
    username_attribute: Attribute = "uid"
    display_name_attribute: Attribute = "cn"
    email_attribute: Attribute = "mail"
    group_filter: Filter | None = None
    """Finds the groups of the person `{dn}`. Without it, they are read from `memberOf`."""
    sync_minutes: Annotated[int, Meta(ge=1, le=10_080)] = 15

    def __post_init__(self) -> None:
        _check_address("url", self.url, ("ldaps", "ldap"))
        if self.group_filter and "{dn}" not in self.group_filter:
            raise ValueError("group_filter must hold {dn}")


class OidcProvider(IdentityProvider, frozen=True, kw_only=True):
    kind = Code("oidc_provider")
    secret_fields = ("client_secret",)
    address_fields = ("issuer",)

    issuer: Text
    client_id: Text
    client_secret: Text | None = None
    scope: Text = "openid profile email"
    username_claim: Name = "preferred_username"
    groups_claim: Name = "groups"

    def __post_init__(self) -> None:
        _check_address("issuer", self.issuer)


class FeishuProvider(IdentityProvider, frozen=True, kw_only=True):
    kind = Code("feishu_provider")
    secret_fields = ("client_secret",)
    address_fields = ("authorize_url", "token_url", "user_url")

    client_id: Text
    client_secret: Text | None = None
    tenant_key: Text | None = None
    """If set, people of other organisations are refused."""
    authorize_url: Text = "https://accounts.feishu.cn/open-apis/authen/v1/authorize"
    token_url: Text = "https://open.feishu.cn/open-apis/authen/v2/oauth/token"  # noqa: S105
    user_url: Text = "https://open.feishu.cn/open-apis/authen/v1/user_info"

    def __post_init__(self) -> None:
        for field in self.address_fields:
            _check_address(field, getattr(self, field))


PROVIDER_KINDS: tuple[type[IdentityProvider], ...] = (Directory, OidcProvider, FeishuProvider)


def link_of(provider: Item[IdentityProvider], person: Person) -> Link:
    """What the provider's rules give the person."""
    groups = set(map(_comparable, person.groups))
    rules = [rule for rule in provider.value.groups if _comparable(rule.group) in groups]
    roles = provider.value.default_roles.union(*(rule.roles for rule in rules))
    departments = [*(rule.department_id for rule in rules), provider.value.default_department_id]
    return Link(provider.id, person.subject, roles, next(filter(None, departments), None))


def following(user: User, link: Link) -> dict[str, Any]:
    """The fields of the account under a new link. What an administrator gave or switched off stays so."""
    before = user.link or Link(link.provider_id, link.subject)
    allowed, admitted = user.enabled or before.left, bool(link.roles)
    keeps_department = link.department_id == before.department_id
    fields: dict[str, Any] = to_builtins(
        {
            "roles": (user.roles - before.roles) | link.roles,
            "department_id": user.department_id if keeps_department else link.department_id,
            "enabled": allowed and admitted,
            "link": structs.replace(link, left=allowed and not admitted),
        }
    )
    return fields


def as_name(text: str) -> str | None:
    """A provider's text, made fit to be a `Name`."""
    return visible(text).strip()[:150] or None


@lru_cache(20_000)
def _comparable(group: str) -> str:
    """Distinguished names are the same whatever their case, and the spaces around their separators."""
    return re.sub(r" ?([,=]) ?", r"\1", group).casefold()


def _check_address(field: str, address: str, schemes: tuple[str, ...] = ("https", "http")) -> None:
    if not is_address(address, schemes) or " " in address:
        raise ValueError(f"{field} must be an address such as {schemes[0]}://id.example.com")
