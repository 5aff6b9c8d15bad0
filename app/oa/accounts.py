"""Each person reaches the document system as themselves, with a login that they gave for its present address."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from urllib.parse import quote
from uuid import UUID

from msgspec import json

from app.configuration.catalogue import Catalogue
from app.configuration.editor import Edit
from app.log.keys import Keys
from app.oa.webdav import WebDav, connect
from app.rates import ExactRate, Uses
from domain.errors import Conflict, Forbidden
from domain.oa.paths import inside_root
from domain.oa.settings import DocumentSystem, Login, OaAccount

MAX_TRIES_PER_MINUTE = 10


class OaAccounts:
    def __init__(self, catalogue: Catalogue, keys: Keys, uses: Uses) -> None:
        self._catalogue = catalogue
        self._keys = keys
        self._tries = ExactRate(uses, "oa.rate_limited", "You can try {limit} logins a minute.")

    @property
    def url(self) -> str | None:
        return self._catalogue.only(DocumentSystem).value.url

    async def login_of(self, user_id: UUID) -> Login | None:
        """None also if it was given for another address."""
        if not await self._catalogue.get(OaAccount, account_id := self._id(user_id), fresh=True):
            return None
        sealed = (await self._catalogue.secrets(account_id)).get("login")
        login = json.decode(sealed, type=Login) if sealed else None
        return login if login and login.url == self.url else None

    async def save(self, user_id: UUID, login: Login) -> None:
        """It is saved only if the document system accepts it."""
        await self._tries.use({user_id: MAX_TRIES_PER_MINUTE})
        async with self._connect(login) as dav:
            if not await dav.entry(""):
                raise Conflict("oa.no_root", "The document system has no folder at its address for this account.")
        fields = {"owner_id": str(user_id), "login": json.encode(login).decode()}
        await self._catalogue.save([Edit(OaAccount, self._id(user_id), fields, may_create=True)], user_id)

    async def check_address(self) -> None:
        """With no account, so a server that asks for one has passed."""
        system = self._catalogue.only(DocumentSystem).value
        if not system.url:
            raise Conflict("oa.no_address", "The document system has no address.")
        with suppress(Forbidden):
            async with connect(system.url.partition("{username}")[0], "", "", system.ca_certificate) as dav:
                if not await dav.entry(""):
                    raise Conflict("oa.no_root", "The document system has no folder at its address.")

    async def remove(self, user_id: UUID) -> None:
        if await self._catalogue.get(OaAccount, self._id(user_id), fresh=True):
            await self._catalogue.remove(OaAccount, self._id(user_id), user_id)

    @asynccontextmanager
    async def connected(self, user_id: UUID) -> AsyncIterator[WebDav]:
        if not (login := await self.login_of(user_id)):
            raise Conflict("oa.no_account", "The person must first enter their document system account in Settings.")
        async with self._connect(login) as dav:
            yield dav

    def _connect(self, login: Login) -> AbstractAsyncContextManager[WebDav]:
        system = self._catalogue.only(DocumentSystem).value
        if login.url != system.url:
            raise Conflict("oa.other_address", "That is not the document system's present address.")
        url = login.url.replace("{username}", quote(inside_root(login.username)))
        return connect(url, login.username, login.password, system.ca_certificate)

    def _id(self, user_id: UUID) -> UUID:
        return self._keys.id_for("document system account", user_id.bytes)
