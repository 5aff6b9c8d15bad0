"""Signing in, by a password or on a provider's word, and staying signed in."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import NoReturn
from uuid import UUID

import asyncpg

from app.identity import ldap, passwords
from app.identity.gate import Gate, attribute_to, sign_in_required
from app.identity.linked_accounts import LinkedAccounts
from app.identity.sessions import Replayed, Tokens
from app.log.audit import Audit
from app.log.origin import origin
from app.rates import ExactRate, Uses
from domain import names
from domain.configuration import Item
from domain.errors import Invalid, Refusal, Unauthenticated, Unavailable
from domain.identity.providers import Directory, IdentityProvider, Person
from domain.identity.users import User

_PASSWORD = "password"  # noqa: S105
# Failures in five minutes. A guesser meets the first long before the second keeps the account's owner out.
_FOR_NAME_FROM_ADDRESS, _FOR_NAME, _FROM_ADDRESS = 10, 100, 2000


class SignIn:
    def __init__(self, gate: Gate, linked: LinkedAccounts, audit: Audit, uses: Uses) -> None:
        self._gate, self._catalogue, self._sessions = gate, gate.catalogue, gate.sessions
        self._linked = linked
        self._audit = audit
        self._failures = ExactRate(
            uses, "auth.throttled", "Too many failed sign-ins. Wait a few minutes.", window_s=300
        )

    async def by_password(self, username: str, password: str, directory_id: UUID | None = None) -> Tokens:
        """A local account's password is never sent to a directory, unless that directory is asked for."""
        await self._catalogue.settle()
        if user := await self._catalogue.named(User, username):
            await attribute_to(self._catalogue, user.id)
        async with self._throttled(username):
            local = user if user and not user.value.link and not directory_id else None
            if not local and (found := await self._ask_directories(username, password, directory_id)):
                return await self.as_person(*found)
            if not (await self._is_password_of(local, password) and local and local.value.enabled):
                error = Unauthenticated("auth.bad_credentials", "The user name or the password is wrong.")
                await self._fail(error, user.id if user else None)
        return await self._open(local, _PASSWORD)

    async def as_person(self, provider: Item[IdentityProvider], person: Person) -> Tokens:
        user = await self._linked.update(provider, person)
        if not (user and user.value.enabled):
            error = Unauthenticated("auth.not_admitted", "You have no access to Lobster. Ask an administrator.")
            await self._fail(error, user.id if user else provider.id)
        return await self._open(user, provider.value.kind)

    async def refresh(self, refresh_token: str) -> Tokens:
        try:
            session = await self._sessions.rotate(refresh_token)
        except Replayed as replayed:
            await attribute_to(self._catalogue, replayed.user_id)
            await self._audit.record(None, "session.replayed", replayed.user_id)
            session = None
        if session is None:
            raise sign_in_required()
        tokens = self._tokens(session)
        await self._gate.user_of(tokens.bearer)
        return tokens

    async def change_password(self, user: Item[User], current: str, new: str) -> Tokens:
        """Ends all the user's sessions and API tokens, and opens a new session."""
        async with self._throttled(user.value.username):
            if not await self._is_password_of(user, current):
                await self._fail(Invalid("auth.wrong_password", "The present password is wrong."), user.id)
        fields = {"password": await passwords.hashed(new)}
        return await self._open(await self._catalogue.update(User, user.id, fields, user.id, user.version), _PASSWORD)

    async def _ask_directories(
        self, username: str, password: str, only_id: UUID | None
    ) -> tuple[Item[Directory], Person] | None:
        outage = None
        for directory in list(self._catalogue.all(Directory).values()):
            if directory.value.enabled and only_id in (None, directory.id):
                try:
                    if person := await ldap.verify(directory.value, username, password):
                        return directory, person
                except Unavailable as error:
                    outage = error
                    await self._audit.record(None, "user.sign_in_failed", directory.id, reason=error.message)
        if outage:
            raise Unavailable(outage.code, "The directory cannot be reached. Try again, or tell an administrator.")
        return None

    async def _is_password_of(self, user: Item[User] | None, password: str) -> bool:
        stored = (await self._catalogue.secrets(user.id)).get(_PASSWORD) if user else None
        return await passwords.matches(password, stored)

    async def _open(self, user: Item[User], method: str) -> Tokens:
        origin.set(origin.get()._replace(signed_in_with=method))
        await attribute_to(self._catalogue, user.id)
        await self._audit.record(user.id, "user.signed_in", user.id)
        lifetime = timedelta(hours=self._catalogue.security.session_hours)
        return self._tokens(await self._sessions.open(user, method, lifetime))

    def _tokens(self, session: asyncpg.Record) -> Tokens:
        return self._sessions.tokens(session, timedelta(minutes=self._catalogue.security.access_token_minutes))

    async def _fail(self, error: Refusal, resource_id: UUID | None) -> NoReturn:
        await self._audit.record(None, "user.sign_in_failed", resource_id, reason=error.code)
        raise error

    @asynccontextmanager
    async def _throttled(self, username: str) -> AsyncIterator[None]:
        """Counts the attempt before it is made, so that parallel guesses count too."""
        name, address = names.canonical(username), origin.get().address
        limits = {(name, address): _FOR_NAME_FROM_ADDRESS, (name, None): _FOR_NAME, (None, address): _FROM_ADDRESS}
        counted = await self._failures.use({ascii(key): limit for key, limit in limits.items()})
        try:
            yield
        except (Unauthenticated, Invalid, Unavailable):
            counted = []
            raise
        finally:
            if counted:
                await self._failures.give_back(counted)
