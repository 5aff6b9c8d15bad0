"""Tools for the files of a thread."""

from fnmatch import fnmatchcase
from typing import Annotated
from uuid import uuid4

from msgspec import Meta

from app.tools.tool import Context, Result, Risk, Tool
from domain.errors import Invalid
from domain.events import Code
from domain.thread.artifacts import WriteArtifact, file_name

_MAX_LISTED = 200
FileName = Annotated[str, Meta(description="A file name such as report.md")]


class ListFiles(Tool, frozen=True):
    """List the files in this conversation."""

    tool_name = Code("list_files")
    risk = Risk.READ

    pattern: Annotated[str, Meta(description="A wildcard pattern such as *.md", max_length=255)] = "*"

    async def run(self, context: Context) -> Result:
        pattern = self.pattern.casefold() or "*"
        found = sorted(
            f"{name} ({artifact.size} bytes)"
            for name, artifact in context.thread.artifacts.items()
            if fnmatchcase(name.casefold(), pattern)
        )
        if len(found) > _MAX_LISTED:
            found[_MAX_LISTED:] = [f"[{len(found) - _MAX_LISTED} more: narrow the pattern.]"]
        return Result("\n".join(found) or "No files match.")


class ReadFile(Tool, frozen=True):
    """Read a file. A long one comes in parts."""

    tool_name = Code("read_file")
    risk = Risk.READ

    name: FileName
    offset: Annotated[int, Meta(description="Characters to skip", ge=0)] = 0
    limit: Annotated[int, Meta(description="Characters to read", ge=1, le=50_000)] = 8000

    async def run(self, context: Context) -> Result:
        artifact = context.thread.artifacts.get(file_name(self.name))
        if artifact is None:
            raise Invalid("file.not_found", f"There is no file named {self.name}. list_files shows what there is.")
        text = (await context.blobs.get(context.thread.id, context.cipher, artifact.blob)).decode()
        if self.offset > len(text):
            raise Invalid("file.past_end", f"The file has only {len(text)} characters.")
        end = self.offset + self.limit
        more = f"\n[{len(text) - end} more characters: read on with offset={end}.]" if end < len(text) else ""
        return Result(text[self.offset : end] + more)


class WriteFile(Tool, frozen=True):
    """Save a text document that the person can download. An existing name gets a new version."""

    tool_name = Code("write_file")
    risk = Risk.WRITE

    name: FileName
    content: Annotated[str, Meta(description="The whole text of the file")]

    async def run(self, context: Context) -> Result:
        name, data = file_name(self.name), self.content.encode()
        blob = await context.blobs.put(context.thread.id, context.cipher, data)
        return Result(f"Saved {name} ({len(data)} bytes).", WriteArtifact(uuid4(), name, blob, len(data)))
