"""Asks an LDAP directory about people. `ldap3` blocks, so it runs on threads of its own."""

import asyncio
import ssl
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from app.outbound import as_cadata
from domain.errors import Unavailable
from domain.identity.providers import Directory, Person

_WORKERS = ThreadPoolExecutor(8, "ldap")
_TIMEOUT_S = 10
_IDS_IN_A_SEARCH = 100  # well under the 500 or 1,000 entries at which servers cut an answer short
_INVALID_CREDENTIALS = 49


async def verify(directory: Directory, username: str, password: str) -> Person | None:
    """The person, if exactly one has this name and the password is theirs."""
    if not (username.strip() and password):  # with no password a bind is anonymous, and may succeed
        return None
    return await asyncio.get_running_loop().run_in_executor(_WORKERS, _verify, directory, username.strip(), password)


async def look_up(directory: Directory, subjects: Sequence[str]) -> dict[str, Person]:
    """Those of the people who are still there. It fails rather than answer in part."""
    return await asyncio.get_running_loop().run_in_executor(_WORKERS, _look_up, directory, subjects)


def _verify(directory: Directory, username: str, password: str) -> Person | None:
    with _opened(directory) as reader:
        entries = reader.people(f"({directory.username_attribute}={_escaped(username.encode())})")
        if len(entries) != 1:
            return None
        person = reader.person(entries[0])  # first, since the person may be allowed to read less than we are
        return person if reader.bind(entries[0]["dn"], password) else None


def _look_up(directory: Directory, subjects: Sequence[str]) -> dict[str, Person]:
    with _opened(directory) as reader:
        people = {}
        for start in range(0, len(subjects), _IDS_IN_A_SEARCH):
            ids = (_escaped(bytes.fromhex(subject)) for subject in subjects[start : start + _IDS_IN_A_SEARCH])
            for entry in reader.people("(|" + "".join(f"({directory.id_attribute}={id})" for id in ids) + ")"):
                person = reader.person(entry)
                people[person.subject] = person
        if not people and not reader.sees_anyone():
            raise _failed("it shows nobody under base_dn and user_filter")
        return people


class _Reader:
    def __init__(self, directory: Directory, connection: Any) -> None:
        self._directory = directory
        self._connection = connection

    def bind(self, dn: str, password: str) -> bool:
        self._connection.user, self._connection.password = dn, password.encode()
        if self._connection.bind() or self._connection.result["result"] == _INVALID_CREDENTIALS:
            return bool(self._connection.bound)
        raise _failed(self._connection.result["description"])

    def people(self, condition: str) -> list[Any]:
        d = self._directory
        wanted = [d.id_attribute, d.username_attribute, d.display_name_attribute, d.email_attribute, "memberOf"]
        return self._search(f"(&{d.user_filter}{condition})", wanted)

    def sees_anyone(self) -> bool:
        self._connection.search(self._directory.base_dn, self._directory.user_filter, size_limit=1)
        return bool(self._entries())

    def person(self, entry: Any) -> Person:
        d, values = self._directory, entry["raw_attributes"]
        if not values.get(d.id_attribute):
            raise _failed(f"its entries have no {d.id_attribute}")
        if d.group_filter:
            groups = [one["dn"] for one in self._search(d.group_filter.replace("{dn}", _escaped(entry["dn"].encode())))]
        else:
            groups = [group.decode() for group in values.get("memberOf") or ()]
        names = (d.username_attribute, d.display_name_attribute, d.email_attribute)
        username, display_name, email = ((values.get(name) or [b""])[0].decode(errors="replace") for name in names)
        return Person(values[d.id_attribute][0].hex(), username, display_name, email, frozenset(groups))

    def _search(self, condition: str, attributes: list[str] | None = None) -> list[Any]:
        self._connection.search(self._directory.base_dn, condition, attributes=attributes)
        if self._connection.result["result"] != 0:
            raise _failed(self._connection.result["description"])
        return self._entries()

    def _entries(self) -> list[Any]:
        """Without the referrals that Active Directory adds."""
        return [entry for entry in self._connection.response or () if entry["type"] == "searchResEntry"]


@contextmanager
def _opened(directory: Directory) -> Iterator[_Reader]:
    import ldap3
    from ldap3.core.exceptions import LDAPException

    url = urlsplit(directory.url)
    assert url.hostname
    if not directory.bind_password:
        raise _failed("bind_password is not set")
    # By default ldap3 checks no certificate, follows referrals with the credentials, and waits for ever.
    tls = ldap3.Tls(validate=ssl.CERT_REQUIRED, ca_certs_data=as_cadata(directory.ca_certificate), sni=url.hostname)
    server = ldap3.Server(
        url.hostname, url.port, use_ssl=url.scheme == "ldaps", get_info=ldap3.NONE, tls=tls, connect_timeout=_TIMEOUT_S
    )
    connection: Any = ldap3.Connection(
        server, authentication=ldap3.SIMPLE, auto_referrals=False, read_only=True, receive_timeout=_TIMEOUT_S
    )
    try:
        connection.open()
        if url.scheme == "ldap" and not directory.allow_plaintext and not connection.start_tls():
            raise _failed("it refuses StartTLS")
        reader = _Reader(directory, connection)
        if not reader.bind(directory.bind_dn, directory.bind_password):
            raise _failed("it refuses bind_dn or bind_password")
        yield reader
    except (LDAPException, OSError) as error:
        raise _failed(str(error)) from None
    except LookupError:  # from ldap3's decoder
        raise _failed("its answer is not LDAP") from None
    finally:
        with suppress(LDAPException, OSError):
            connection.unbind()


def _escaped(value: bytes) -> str:
    """Every byte, which serves binary ids and any text alike."""
    return "".join(f"\\{byte:02x}" for byte in value)


def _failed(reason: str) -> Unavailable:
    return Unavailable("provider.failed", f"The directory cannot be used: {reason}.")
