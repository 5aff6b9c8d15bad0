"""The first administrator, and the way back in when every administrator is locked out."""

import hmac
from uuid import UUID, uuid4

from app.configuration.catalogue import Catalogue
from app.identity import passwords
from app.log.keys import Keys
from domain.errors import Conflict, Forbidden
from domain.identity.permissions import Duty, duties
from domain.identity.users import User

FIRST_ADMIN_ID = UUID("00000000-0000-4000-8000-000000000002")
"""Fixed, so that the log itself lets the set-up happen only once."""


class Accounts:
    def __init__(self, catalogue: Catalogue, keys: Keys) -> None:
        self.setup_token = keys.digest("set-up", b"").hex()[:32]
        self._catalogue = catalogue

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

    async def restore_admin(self, username: str, password: str) -> None:
        """Makes the local account, or enables it, with this password and the right to manage accounts.

        In the three-administrator mode, an account with another duty keeps that, so a sole auditor can get back in.
        """
        separated = self._catalogue.security.three_administrators
        role = "account_admin" if separated else "admin"
        hashed = await passwords.hashed(password)
        if user := await self._catalogue.named(User, username):
            others = set(duties(self._catalogue.permissions(user.value))) - {Duty.ACCOUNTS}
            roles = user.value.roles if separated and others else user.value.roles | {role}
            fields = {"password": hashed, "enabled": True, "roles": roles}
            await self._catalogue.update(User, user.id, fields, None, user.version)
        else:
            user_id = FIRST_ADMIN_ID if await self.needs_setup() else uuid4()  # or the set-up link would stay good
            await self._catalogue.create(user_id, User(username, hashed, frozenset({"user", role})), None)
