"""Tools for the document system. They act as the person's own account there."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Literal
from uuid import uuid4

from msgspec import Meta

from app.oa import saving
from app.oa.webdav import Entry, Unanswered, WebDav
from app.tools.files import Offset, part_of
from app.tools.tool import Context, NoAnswer, Result, tool
from domain.errors import Conflict, Invalid, NotFound
from domain.oa.paths import inside_root, name_of
from domain.oa.submissions import Target
from domain.thread import files
from domain.thread.events import FileEvent, FileUploaded, Risk

Folder = Annotated[str, Meta(description="A path from the root, which is the default")]
_MAX_HITS = 50
_MAX_SEARCHED = 20_000
_SEARCH_S = 20


@tool("oa", Risk.READ, "List OA folder", "查看 OA 目录")
async def list_oa(context: Context, folder: Folder = "", offset: Offset = 0) -> Result:
    """List a folder of the organisation's document system (OA)."""
    async with context.services.oa.connected(context.thread.owner_id) as dav:
        text = "\n".join(map(_described, await dav.children(folder))) or "The folder is empty."
    return part_of(text, offset, context)


@tool("oa", Risk.READ, "Search OA", "搜索 OA")
async def search_oa(
    context: Context, words: Annotated[str, Meta(min_length=1, max_length=200)], folder: Folder = ""
) -> Result:
    """Find documents in the OA whose paths hold all the words. It does not look inside them."""
    wanted, hits, searched = words.casefold().split(), [], 0
    with suppress(TimeoutError):
        async with context.services.oa.connected(context.thread.owner_id) as dav, asyncio.timeout(_SEARCH_S):
            async for entry in dav.walk(folder):
                if all(word in entry.path.casefold() for word in wanted):
                    hits.append(_described(entry))
                if (searched := searched + 1) >= _MAX_SEARCHED or len(hits) >= _MAX_HITS:
                    break
            else:
                return Result("\n".join(hits) or "Nothing was found.")
    return Result("\n".join([*hits, "[The search stopped early: give a folder, or more words.]"]))


@tool("oa", Risk.WRITE, "Fetch from OA", "读取 OA 文档")
async def read_from_oa(context: Context, path: str) -> Result:
    """Copy a document from the OA into this conversation's files."""
    path = inside_root(path)
    async with context.services.oa.connected(context.thread.owner_id) as dav:
        if not (entry := await dav.entry(path)) or entry.is_folder:
            raise Invalid("oa.not_a_document", "There is no document at that path. list_oa shows what there is.")
        async with context.services.workspace.large_files.long_slot(entry.size):
            return await _kept(context, files.upload_name(name_of(path)), (await dav.read(path))[0])


async def _kept(context: Context, name: str, data: bytes) -> Result:
    thread = context.thread
    if (held := files.by_name(thread).get(name)) and await _holds(context, held, data):
        return Result(f"It is here already, unchanged, as {files.described(held)}.")
    files.check_room(thread)
    content, opening = await context.services.workspace.store_artifact(context.stream, name, data)
    command = files.AddUpload(uuid4(), name, content, opening)
    [file] = command.decide(thread)
    assert isinstance(file, FileUploaded)
    return Result(f"It is here now as {files.described(file)}. Read it with read_file.", command)


@tool(
    "oa", Risk.WRITE, "Save to OA", "保存到 OA", outside=True, needs_approval=lambda given: given["mode"] == "overwrite"
)
async def save_to_oa(
    context: Context,
    name: Annotated[str, Meta(description="A file of this conversation")],
    path: Annotated[str, Meta(description="Its whole path in the OA, in a folder that exists")],
    mode: Literal["copy", "overwrite", "submit"] = "copy",
    approver: Annotated[str, Meta(description="For submit: their user name", max_length=200)] = "",
    note: Annotated[str, Meta(description="For the approver", max_length=2000)] = "",
) -> Result:
    """Save a file to the OA. copy: as a new document. overwrite: in place of one that you fetched, if it is unchanged
    since. submit: either of those, once the approver agrees."""
    path, owner_id = inside_root(path), context.thread.owner_id
    if not path or context.mask.data(path) != path:
        raise Invalid("oa.bad_path", "That path cannot be used. Give another, with the document's name at its end.")
    if approver and mode != "submit":
        raise Invalid("tool.bad_arguments", "An approver goes with the mode submit.")
    workspace, content = context.services.workspace, files.named(context.thread, name).content
    async with workspace.large_files.long_slot(content.size), context.services.oa.connected(owner_id) as dav:
        data = await workspace.bytes_of(context.stream, content)
        seen = None if mode == "copy" else await _digest_as_fetched(context, dav, path)
        if mode == "submit":
            submissions = context.services.submissions
            approver_id = await submissions.approver_named(approver, owner_id)
            target = Target(context.services.oa.url or "", path, seen)
            filing = await submissions.filing(
                owner_id, approver_id, context.stream.id, data, target, context.mask.data(note)
            )
            return Result(f"Submitted to {approver}. It is saved as {path} once they approve.", elsewhere=filing)
        if mode == "overwrite" and seen is None:
            raise NotFound("document")
        write = await saving.prepare(dav, path, seen)
        await context.about_to_send()
        try:
            await write(data)
        except Unanswered as silence:
            raise NoAnswer(silence.message) from None
    return Result(f"Saved as {path}.")


@tool("oa", Risk.READ, "List OA submissions", "查看 OA 审批进度")
async def list_oa_submissions(context: Context) -> Result:
    """See what became of the documents that this conversation submitted."""
    now = datetime.now(UTC)
    lines = [
        f"{one.filed.target.path}: {one.status_at(now)}. {one.comment} {one.problem}".strip()
        for one in await context.services.submissions.from_thread(context.stream.id)
        if one.filed
    ]
    return Result("\n".join(lines) or "There are none.")


TOOLS = (list_oa, search_oa, read_from_oa, save_to_oa, list_oa_submissions)


async def _digest_as_fetched(context: Context, dav: WebDav, path: str) -> str | None:
    """None if the path is free. A document may be replaced only by a thread that holds its very bytes."""
    if not (entry := await dav.entry(path)):
        return None
    if entry.is_folder:
        raise Invalid("oa.not_a_document", "That is a folder. Add the document's name to the path.")
    present, _ = await dav.read(path)
    for upload in context.thread.uploads.values():
        if await _holds(context, upload, present):
            return await saving.digest(present)
    raise Conflict(
        "oa.changed",
        f"Nothing was saved: {path} was changed since it was fetched, or was never fetched. "
        "Fetch it, and make your changes to that version.",
    )


async def _holds(context: Context, file: FileEvent, data: bytes) -> bool:
    if not isinstance(file, FileUploaded) or file.content.size != len(data):
        return False
    return await context.services.workspace.bytes_of(context.stream, file.content) == data


def _described(entry: Entry) -> str:
    return f"{entry.path}/" if entry.is_folder else f"{entry.path} ({entry.size} bytes, {entry.modified})"
