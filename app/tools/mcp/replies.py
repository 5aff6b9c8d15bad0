"""What a server answers, and how that becomes a tool's result."""

from typing import NamedTuple

from app.tools.tool import Context, Result
from domain.errors import Invalid, Refusal
from domain.models.requests import Image

MAX_CHARACTERS = 1_000_000
MAX_FILES = 8


class File(NamedTuple):
    name: str
    data: bytes


class Reply(NamedTuple):
    parts: list[str | File]
    failed: bool = False


class Unreachable(Exception):
    """The server gave no list of tools, so no call was sent."""


class SessionLost(Exception):
    """The server no longer knows our session, so it has definitely not run the call."""


async def result_of(reply: Reply, context: Context, secrets: list[str]) -> Result:
    """Pictures go to a model that can see them, and documents are read as uploads are."""
    texts: list[str] = []
    images: list[Image] = []
    files = 0
    for part in reply.parts:
        if isinstance(part, str):
            texts.append(part)
        elif (files := files + 1) > MAX_FILES:
            texts.append(f"[{part.name} is left out: a result holds at most {MAX_FILES} files.]")
        else:
            texts.append(await _read(part, context, images))
    text = "\n".join(texts)
    for secret in secrets:  # a server may quote the request's headers
        text = text.replace(secret, "********")
    if len(text) > MAX_CHARACTERS:
        text = f"{text[:MAX_CHARACTERS]}\n[The result was cut at {MAX_CHARACTERS:,} characters.]"
    if reply.failed:
        raise Invalid("mcp.tool_failed", text or "The tool failed, and gave no reason.")
    return Result(text or "Done. The result is empty.", images=tuple(images))


async def _read(file: File, context: Context, images: list[Image]) -> str:
    """The call has succeeded, so a file that cannot be read must not make it an error."""
    workspace = context.services.workspace
    try:
        document = await workspace.reader.read(file.name, file.data)
        if not document.picture:
            return f"[{file.name}]\n{document.text}"
        if not context.sees_images:
            return "[A picture, which you cannot see.]"
        images.append(await workspace.store_picture(context.stream, document.picture))
    except Refusal as refusal:
        return f"[{file.name} cannot be read: {refusal.message}]"
    return "[A picture follows.]"
