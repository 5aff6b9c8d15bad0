"""Tools that write, change and delete files. What the model puts in a file is output, and is masked as such."""

from pathlib import PurePosixPath
from typing import Annotated
from uuid import uuid4

from msgspec import Meta

from app.content.writing import MAX_CHARACTERS, render
from app.tools.tool import Context, Result, tool
from domain.errors import Invalid
from domain.thread import files
from domain.thread.events import FileEvent, Risk

_OFFICE = (".docx", ".xlsx")


@tool("documents", Risk.WRITE, "Write file", "写入文件")
async def write_file(context: Context, name: str, content: str) -> Result:
    """Save a file that the person can download. For a .docx, write Markdown. For an .xlsx, write Markdown tables, each
    under a heading that names its sheet. Other files, such as .md, .html and .csv, are text. A name that is in use gets
    a new version."""
    return await _written(context, _new_name(context, name), context.mask.data(content))


@tool("documents", Risk.WRITE, "Edit file", "编辑文件")
async def edit_file(
    context: Context, name: str, old: Annotated[str, Meta(min_length=1)], new: str, every: bool = False
) -> Result:
    """Replace exact text in a text file, .docx or .xlsx, keeping its format. `old` must occur once, unless `every`."""
    new = context.mask.data(new)
    file, workspace = files.named(context.thread, name), context.services.workspace
    if _ending(file.name) in _OFFICE:
        async with workspace.large_files.long_slot(file.content.size):
            data = await _bytes_of(context, file)
            data, counts = await workspace.compute("replace_text", file.name, data, {old: new})
            _check_count(counts[old], every)
            return await _saved(context, file.name, data)
    is_text = file.content.media_type.startswith(("text/", "application/json"))
    if not is_text or file.content.characters > MAX_CHARACTERS:
        raise Invalid("file.not_editable", "This file cannot be edited. Write a new one.")
    text = await workspace.text(context.stream, file.content, 0, file.content.characters)
    _check_count(count := text.count(old), every)
    if len(text) + count * (len(new) - len(old)) > MAX_CHARACTERS:  # before the result takes up any memory
        raise Invalid("file.too_long", f"That edit would make the file longer than {MAX_CHARACTERS:,} characters.")
    return await _written(context, file.name, text.replace(old, new))


@tool("documents", Risk.BATCH_WRITE, "Fill template", "填写模板")
async def fill_template(
    context: Context,
    name: str,
    save_as: str,
    replacements: Annotated[dict[str, str], Meta(description='Such as {"{{name}}": "Li"}', max_length=2000)] = {},  # noqa: B006
    cells: Annotated[
        dict[str, str],
        Meta(
            description='Such as {"Sheet1!B3": "5"}, or {"Table 1!B2": "Li"} in a .docx',
            max_length=20_000,
        ),
    ] = {},  # noqa: B006
) -> Result:
    """Save a filled-in copy of a .docx or .xlsx, keeping its formatting."""
    file, workspace = files.named(context.thread, name), context.services.workspace
    save_as = _new_name(context, save_as)
    if _ending(file.name) not in _OFFICE or _ending(save_as) != _ending(file.name):
        raise Invalid("file.not_a_template", "The template and save_as must both be .docx, or both be .xlsx.")
    if not (replacements or cells):
        raise Invalid("file.nothing_to_fill", "Give replacements, cells or both.")
    async with workspace.large_files.long_slot(file.content.size):
        data = await _bytes_of(context, file)
        if replacements:
            data, counts = await workspace.compute("replace_text", file.name, data, _masked(context, replacements))
            if missing := [old for old in replacements if not counts.get(old)]:
                raise Invalid("file.no_match", f"Nothing was saved, because the template lacks: {', '.join(missing)}")
        if cells:
            data = await workspace.compute("fill_cells", file.name, data, _masked(context, cells))
        return await _saved(context, save_as, data)


@tool("documents", Risk.DESTRUCTIVE, "Delete file", "删除文件", needs_approval=True)
async def delete_file(context: Context, name: str) -> Result:
    """Delete a file with all its versions."""
    file = files.named(context.thread, name)
    return Result(f"Deleted {file.name}.", files.RemoveFile(file.file_id))


async def _written(context: Context, name: str, content: str) -> Result:
    workspace = context.services.workspace
    if _ending(name) in (*_OFFICE, ".csv"):
        return await _saved(context, name, await workspace.compute("render", name, content))
    return await _saved(context, name, render(name, content), text=content)  # text, or a refusal


async def _saved(context: Context, name: str, data: bytes, text: str | None = None) -> Result:
    if name not in context.thread.artifacts:
        files.check_room(context.thread)
    content, opening = await context.services.workspace.store_artifact(context.stream, name, data, text)
    return Result(f"Saved {name} ({len(data)} bytes).", files.WriteArtifact(uuid4(), name, content, opening))


async def _bytes_of(context: Context, file: FileEvent) -> bytes:
    return await context.services.workspace.bytes_of(context.stream, file.content)


def _new_name(context: Context, given: str) -> str:
    name = files.file_name(given)
    if context.mask.data(name) != name:
        raise Invalid("file.bad_name", "That name holds a term that may not be shown. Choose another.")
    return name


def _masked(context: Context, texts: dict[str, str]) -> dict[str, str]:
    return {key: context.mask.data(text) for key, text in texts.items()}


def _check_count(count: int, every: bool) -> None:
    if count == 0:
        raise Invalid("file.no_match", "That exact text is not in the file. Read the file, and copy from it.")
    if count > 1 and not every:
        raise Invalid("file.many_matches", f"That text occurs {count} times. Give more of it, or set every.")


def _ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
