"""Tools that find and read the files of a thread."""

import asyncio
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice
from typing import Annotated

from msgspec import Meta

from app.tools.tool import Context, Result, tool
from domain.errors import Invalid
from domain.models.tokens import head_of
from domain.thread import files
from domain.thread.events import TEXT_BLOB_CHARACTERS, FileEvent, Risk

Offset = Annotated[int, Meta(description="Characters to skip", ge=0)]
Limit = Annotated[int, Meta(description="Characters to read", ge=1)]
AS_MUCH_AS_FITS = 10**9
_MAX_LISTED = 200
_MAX_HITS = 30
_AROUND_HIT = 150
_POINTER_BYTES = 100


@tool("files", Risk.READ, "List files", "查看文件列表")
def list_files(
    context: Context, pattern: Annotated[str, Meta(description="Such as *.docx", max_length=255)] = "*"
) -> Result:
    """List the files in this conversation."""
    pattern = pattern.casefold() or "*"
    found = [
        files.described(file) for file in files.in_view(context.thread) if fnmatchcase(file.name.casefold(), pattern)
    ]
    if len(found) > _MAX_LISTED:
        found[_MAX_LISTED:] = [f"[{len(found) - _MAX_LISTED} more: narrow the pattern.]"]
    return Result("\n".join(found) or "No files match.")


@tool("files", Risk.READ, "Read file", "读取文件")
async def read_file(context: Context, name: str, offset: Offset = 0, limit: Limit = AS_MUCH_AS_FITS) -> Result:
    """Read a file as text, or look at a picture. A long file comes in parts."""
    file = files.named(context.thread, name)
    if image := file.content.image:
        if not context.sees_images:
            raise Invalid("model.no_images", "This is a picture, and you cannot see pictures. Tell the person so.")
        return Result("The picture follows.", images=(image,))
    text = await context.services.workspace.text(context.stream, file.content, offset, min(limit, context.room))
    return _fitted(text, offset, file.content.characters, context)


def part_of(whole: str, offset: int, context: Context, limit: int = AS_MUCH_AS_FITS) -> Result:
    return _fitted(whole[offset : offset + min(limit, context.room)], offset, len(whole), context)


def _fitted(text_from_offset: str, offset: int, characters: int, context: Context) -> Result:
    """As much as the model has room for, and how to read on."""
    if offset > characters:
        raise Invalid("file.past_end", f"It has only {characters} characters.")
    text = head_of(text_from_offset, context.room - _POINTER_BYTES)
    end = offset + len(text)
    return Result(
        text + (f"\n[{characters - end} more characters: read on with offset={end}.]" if end < characters else "")
    )


@tool("files", Risk.READ, "Search files", "搜索文件")
async def search_files(
    context: Context,
    text: Annotated[str, Meta(description="Exact words to find, in any case", min_length=1, max_length=200)],
    name: Annotated[str, Meta(description="Only this file")] = "",
) -> Result:
    """Find text within files. Each hit has its offset, for read_file."""
    pattern = re.compile(r"\s{0,9}".join(map(re.escape, text.split() or [text])), re.IGNORECASE)
    hits: list[str] = []
    for file in [files.named(context.thread, name)] if name else files.in_view(context.thread):
        for start in range(0, file.content.characters, TEXT_BLOB_CHARACTERS):
            # A little more than one blob, for a match that runs over its end.
            part = await context.services.workspace.text(
                context.stream, file.content, start, TEXT_BLOB_CHARACTERS + 2000
            )
            hits += await asyncio.to_thread(list, islice(_hits(pattern, file, part, start), _MAX_HITS + 1 - len(hits)))
            if len(hits) > _MAX_HITS:
                return Result("\n".join([*hits[:_MAX_HITS], "[There are more hits: search for something rarer.]"]))
    return Result("\n".join(hits) or "Nothing was found.")


def _hits(pattern: re.Pattern[str], file: FileEvent, part: str, start: int) -> Iterator[str]:
    shown_until = 0
    for found in pattern.finditer(part):
        if shown_until <= found.start() < TEXT_BLOB_CHARACTERS:
            earliest = max(0, found.start() - _AROUND_HIT)
            begin = max(earliest, part.rfind("\n", earliest, found.start()) + 1)
            rest = part[found.end() : found.end() + _AROUND_HIT].partition("\n")[0]
            shown_until = found.end() + len(rest)
            yield f"{file.name} at {start + begin}: {part[begin:shown_until]}"
