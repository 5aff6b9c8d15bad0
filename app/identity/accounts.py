"""Local accounts: the first administrator, signing in, and finding the user behind a token."""

import hmac
from uuid import UUID

from app.identity import passwords
from app.identity.sessions import Sessions
from app.log.audit import Audit
from app.log.configuration import Catalogue
from app.log.keys import Keys
from app.rates import Rate
from domain import names
from domain.configuration import Item
from domain.errors import Conflict, Forbidden, Unauthenticated
from domain.permissions import Permission, require
from domain.users import User

FIRST_ADMIN_ID = UUID("00000000-0000-4000-8000-000000000002")
"""Fixed, so that the log itself lets the set-up happen only once."""
_MAX_FAILURES = 10


class Accounts:
    def __init__(self, catalogue: Catalogue, sessions: Sessions, audit: Audit, keys: Keys) -> None:
        self.setup_token = keys.digest("set-up", b"").hex()[:32]
        self._catalogue = catalogue
        self._sessions = sessions
        self._audit = audit
        self._failures = Rate("auth.throttled", "Too many failed sign-ins. Wait a few minutes.", window_s=300)

    async def needs_setup(self) -> bool:
        return not await self._catalogue.ever_existed(FIRST_ADMIN_ID)

    async def set_up(self, token: str, username: str, password: str) -> None:
        if not hmac.compare_digest(token.encode(), self.setup_token.encode()):
            raise Forbidden("setup.bad_token", "Use the set-up link that Lobster printed when it started.")
        admin = User(username, await passwords.hashed(password), frozenset({"user", "admin"}))
        try:
            await self._catalogue.create(FIRST_ADMIN_ID, admin, actor_id=None)
        except Conflict:
            raise Conflict("setup.done", "Lobster is set up already. Sign in.") from None

    async def sign_in(self, username: str, password: str, address: str) -> str:
        attempt = names.canonical(username), address
        self._failures.use(attempt, _MAX_FAILURES)  # before the check, so that parallel guesses count too
        user = await self._catalogue.named(User, username)
        stored = (await self._catalogue.secrets(user.id)).get("password") if user else None
        if not (await passwords.matches(password, stored) and user and user.value.enabled):
            await self._audit.record(None, "user.sign_in_failed", user.id if user else None, address=address)
            raise Unauthenticated("auth.bad_credentials", "The user name or the password is wrong.")
        self._failures.give_back(attempt)
        await self._audit.record(user.id, "user.signed_in", user.id, address=address)
        return await self._sessions.open(user.id)

    async def authenticate(self, token: str | None, permission: Permission | None) -> Item[User]:
        user_id = await self._sessions.user_of(token) if token else None
        user = await self._catalogue.get(User, user_id) if user_id else None
        await self._catalogue.settle()
        if user_id and not (user and user.value.enabled and self._may(user, permission)):  # no refusal rests on a cache
            user = await self._catalogue.get(User, user_id, fresh=True)
            await self._catalogue.refresh()
        if user is None or not user.value.enabled:
            raise Unauthenticated("auth.required", "Sign in first.")
        if permission:
            require(permission, self._catalogue.permissions(user.value))
        return user

    def _may(self, user: Item[User], permission: Permission | None) -> bool:
        return permission is None or permission in self._catalogue.permissions(user.value)
