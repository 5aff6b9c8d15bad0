"""Listing and downloading what the agent wrote."""

import re
from datetime import datetime
from urllib.parse import quote
from uuid import UUID

from litestar import Response, Router, get
from msgspec import Struct

from app.api.call import USER, Call
from app.api.paging import DEFAULT_LIMIT, Cursor, Limit, window
from app.log.log import Stored
from domain.thread.events import ArtifactWritten
from projections import artifacts
from projections.tables import Page


class ListedArtifact(Struct):
    id: UUID
    name: str
    version: int
    size: int
    updated_at: datetime


@get("/threads/{thread_id:uuid}/artifacts")
async def list_artifacts(
    request: Call, thread_id: UUID, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[ListedArtifact]:
    node = request.node
    await request.own_thread(thread_id)
    page = await artifacts.of_thread(await node.views.settled(), thread_id, window(limit, cursor))
    stored = await node.log.pick((thread_id, row["last_version"]) for row in page.items)

    def listed(one: Stored) -> ListedArtifact:
        event = _written(one)
        return ListedArtifact(event.artifact_id, event.name, event.version, event.size, one.record.at)

    return page.map(lambda row: listed(stored[thread_id, row["last_version"]]))


@get("/artifacts/{artifact_id:uuid}/download", media_type="application/octet-stream")
async def download_artifact(request: Call, artifact_id: UUID) -> Response[bytes]:
    node = request.node
    row = await artifacts.find(await node.views.settled(), artifact_id)
    stream = await request.own_thread_of("artifact", row["thread_id"] if row else None)
    assert row
    [stored] = (await node.log.pick([(stream.id, row["last_version"])])).values()
    event = _written(stored)
    content = await node.blobs.get(stream.id, stream.cipher, event.blob)
    return Response(content, headers={"content-disposition": attachment(event.name)})


def attachment(name: str) -> str:
    """RFC 6266: the true name, and a plain one for clients that do not read it."""
    plain = re.sub(r"[^A-Za-z0-9._ -]", "_", name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"


def _written(stored: Stored) -> ArtifactWritten:
    assert isinstance(stored.record.event, ArtifactWritten)
    return stored.record.event


router = Router("/", route_handlers=[list_artifacts, download_artifact], opt=USER, tags=["Artifacts"])
