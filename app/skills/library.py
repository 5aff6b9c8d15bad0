"""Which skills there are, what they hold, and the changes that people make to them."""

import asyncio
from collections.abc import Mapping, Sequence
from uuid import UUID, uuid4

from msgspec import structs

from app.configuration.catalogue import Catalogue
from app.content.blobs import Blobs
from app.log.log import Log
from app.rates import ExactRate, Uses
from app.skills.bundle import normal_path, read_bundle, zipped
from app.skills.manifest import MANIFEST, read_manifest
from app.skills.packages import Packages
from domain.agents.skills import Index, Scope, Shelf, Skill, SkillEntry, shelves_of
from domain.configuration import Item, check_version, public_fields
from domain.errors import Conflict
from domain.identity.users import User

MAX_PER_SHELF = 100
MAX_IMPORTS_PER_MINUTE = 60


class Skills:
    def __init__(self, log: Log, catalogue: Catalogue, blobs: Blobs, uses: Uses) -> None:
        self._catalogue = catalogue
        self._packages = Packages(log, blobs)
        self._imports = ExactRate(uses, "skill.rate_limited", "You can import {limit} skills a minute.")
        self._index = catalogue.derived(Skill, self._indexed)

    @property
    def index(self) -> Index:
        return self._index()

    def visible(self, user: Item[User], only: Sequence[UUID] | None = None) -> Sequence[SkillEntry]:
        """The skills that this person may use, by name. Given `only`, no skill outside it shadows one in it."""
        index = self.index if only is None else Index(filter(None, map(self.index.items.get, only)))
        return index.visible(self.shelves(user))

    def shelves(self, user: Item[User]) -> tuple[Shelf, ...]:
        return shelves_of(user.id, self._catalogue.ancestry(user.value.department_id).ids)

    async def body(self, entry: SkillEntry) -> str:
        """The instructions, without their front matter."""
        data = await self._packages.read(entry, MANIFEST)
        return (await asyncio.to_thread(read_manifest, data)).body

    async def files(self, entry: SkillEntry) -> list[str]:
        """The paths of its files, other than the instructions."""
        return [path for path in await self._packages.paths(entry) if path != MANIFEST]

    async def asset(self, entry: SkillEntry, path: str) -> bytes:
        return await self._packages.read(entry, str(normal_path(path)))

    async def export(self, entry: SkillEntry) -> bytes:
        files = {path: await self._packages.read(entry, path) for path in await self._packages.paths(entry)}
        return await asyncio.to_thread(zipped, entry.name, files)

    async def add(self, shelf: Shelf, uploads: Sequence[tuple[str, bytes]], actor_id: UUID) -> Item[Skill]:
        """A name that is on the shelf gets a new version, unless its files are the same."""
        await self._imports.use({actor_id: MAX_IMPORTS_PER_MINUTE})
        (name, description, _), files, digest = await asyncio.to_thread(read_bundle, uploads)
        before = await self._catalogue.named(Skill, shelf.key(name))
        if before and before.value.digest == digest:
            return before
        if not before and len(self.index.on(shelf)) >= MAX_PER_SHELF:
            raise Conflict("skill.too_many", f"There are {MAX_PER_SHELF} skills here already. Delete one first.")
        package_id = await self._packages.store(files, actor_id)
        if before:
            fields = {"description": description, "package_id": package_id, "digest": digest}
            return await self._catalogue.update(Skill, before.id, fields, actor_id)
        skill = Skill(shelf.key(name), shelf, name, description, package_id, digest)
        return await self._catalogue.create(uuid4(), skill, actor_id)

    async def switch(self, item: Item[Skill], enabled: bool, actor_id: UUID, version: int | None) -> Item[Skill]:
        if item.version:
            return await self._catalogue.update(Skill, item.id, {"enabled": enabled}, actor_id, version)
        check_version(item.version, version)
        return await self._catalogue.create(item.id, structs.replace(item.value, enabled=enabled), actor_id)

    async def roll_back(self, item: Item[Skill], earlier: Skill, actor_id: UUID, version: int | None) -> Item[Skill]:
        return await self._catalogue.update(Skill, item.id, public_fields(earlier), actor_id, version)

    async def remove(self, item: Item[Skill], actor_id: UUID, version: int | None) -> None:
        if item.value.shelf.scope is Scope.BUILT_IN:
            raise Conflict("skill.built_in", "A built-in skill cannot be deleted. Switch it off.")
        await self._catalogue.remove(Skill, item.id, actor_id, version)

    def _indexed(self, items: Mapping[UUID, Item[Skill]]) -> Index:
        imported = [item for item in items.values() if item.value.package_id]
        return Index([*map(self._built_in, self._packages.built_in), *imported])

    def _built_in(self, skill_id: UUID) -> Item[Skill]:
        """Its content is this release's. The log holds only its switch, once someone has used that."""
        shelf, (name, description, _) = Shelf(Scope.BUILT_IN), self._packages.built_in[skill_id].manifest
        saved = self._catalogue.all(Skill).get(skill_id)
        skill = Skill(shelf.key(name), shelf, name, description, enabled=saved.value.enabled if saved else True)
        return Item(skill_id, saved.version if saved else 0, skill)
