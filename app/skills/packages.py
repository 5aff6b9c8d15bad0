"""The files of skills: sealed blobs for imported ones, and package data for built-in ones."""

from collections.abc import Mapping
from pathlib import Path
from uuid import UUID, uuid4, uuid5

from app.content.blobs import Blobs
from app.log.log import Log
from app.log.repository import Repository
from app.skills.bundle import Bundle, read_bundle
from domain.agents.skills import SkillEntry, SkillFileStored, SkillPackageOpened, evolve_package
from domain.errors import NotFound

_BUILT_IN_NAMESPACE = UUID("00000000-0000-4000-8000-000000000002")


class Packages:
    def __init__(self, log: Log, blobs: Blobs) -> None:
        self.built_in = _read_built_in()
        self._streams = Repository(log, evolve_package, megabytes=8)
        self._blobs = blobs

    async def store(self, files: Mapping[str, bytes], actor_id: UUID) -> UUID:
        stream = self._streams.handle(uuid4())
        await stream.change(lambda change: change.add(SkillPackageOpened()), actor_id)
        stored = [
            SkillFileStored(await self._blobs.put(stream.id, stream.cipher, data), len(data), path)
            for path, data in files.items()
        ]
        await stream.change(lambda change: change.add(*stored), actor_id)
        return stream.id

    async def paths(self, entry: SkillEntry) -> list[str]:
        if entry.package_id is None:
            return sorted(self.built_in[entry.id].files)
        return sorted((await self._streams.get(entry.package_id)).state or ())

    async def read(self, entry: SkillEntry, path: str) -> bytes:
        if path not in await self.paths(entry):
            raise NotFound("skill_file")
        if entry.package_id is None:
            return self.built_in[entry.id].files[path]
        stream = await self._streams.get(entry.package_id)
        assert stream.state
        return await self._blobs.get(stream.id, stream.cipher, stream.state[path])


def _read_built_in() -> dict[UUID, Bundle]:
    root = Path(__file__).with_name("built_in")
    bundles = [
        read_bundle([(str(file.relative_to(root)), file.read_bytes()) for file in folder.rglob("*") if file.is_file()])
        for folder in sorted(root.glob("*/"))
    ]
    return {uuid5(_BUILT_IN_NAMESPACE, bundle.manifest.name): bundle for bundle in bundles}
