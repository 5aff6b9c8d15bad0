"""The tool that runs Python in the sandbox."""

import asyncio
import re
from functools import cache, partial
from importlib.util import find_spec
from typing import Annotated
from uuid import uuid4

from msgspec import Meta

from app.sandbox.process import Outcome
from app.tools.tool import Context, Result, tool
from domain.errors import Invalid
from domain.thread import files, outputs
from domain.thread.events import FileEvent, Risk

_LIBRARIES = {
    "pandas": "pandas (read Excel with engine='calamine')",
    "numpy": "numpy",
    "matplotlib": "matplotlib (set no font: the default suits Chinese)",
    "python_calamine": "python_calamine",
    "openpyxl": "openpyxl",
    "xlsxwriter": "xlsxwriter",
    "docx": "docx",
    "pptx": "pptx",
    "pypdfium2": "pypdfium2",
    "PIL": "PIL",
}
_TEXT_ENDINGS = (".txt", ".md", ".csv", ".tsv", ".json", ".html", ".svg", ".xml")
_ERROR_CHARACTERS = 2000
_MAX_NAMED = 20


@tool("code", Risk.WRITE, "Run code", "运行代码")
async def code_exec(context: Context, code: Annotated[str, Meta(max_length=1_000_000)]) -> Result:
    """Run a Python program and get what it prints. This conversation's files are in /workspace, read-only. Files that
    it writes to /outputs are saved for the person. A skill's files are in /skills/NAME. There is no network, and no
    variable is kept between calls."""
    given, left_out = outputs.inputs_for(context.thread, code)
    outcome = await context.services.sandbox.run(code, partial(_inputs, context, code, given))
    if outcome.failure:
        report = _report(f"{outcome.failure} No file was saved.", outcome, left_out)
        raise Invalid("code.failed", report)
    names = outputs.artifact_names(map(context.mask.data, outcome.outputs))
    writes = [await _stored(context, *file) for file in zip(names, outcome.outputs.values(), strict=True)]
    saved = "\n".join(f"Saved {write.name} ({write.content.size} bytes)." for write in writes)
    return Result(_report(saved, outcome, left_out) or "It printed nothing.", outputs.WriteArtifacts(tuple(writes)))


@cache
def libraries() -> str:
    """For the tool's description."""
    return f"Beyond the standard library: {', '.join(told for name, told in _LIBRARIES.items() if find_spec(name))}."


async def _inputs(context: Context, code: str, given: list[FileEvent]) -> dict[str, bytes]:
    workspace, skills = context.services.workspace, context.services.skills
    inputs = {f"/workspace/{file.name}": await workspace.bytes_of(context.stream, file.content) for file in given}
    words = set(re.findall(r"[\w-]+", code)) if "/skills" in code else set()
    for skill in context.setup.skills:
        if skill.name in words:
            for path in await skills.files(skill):
                inputs[f"/skills/{skill.name}/{path}"] = await skills.asset(skill, path)
    return inputs


async def _stored(context: Context, name: str, data: bytes) -> files.WriteArtifact:
    text = None
    if name.lower().endswith(_TEXT_ENDINGS):
        data, text = await asyncio.to_thread(_masked, context, data)
    as_written = None if name.lower().endswith((".csv", ".tsv")) else text
    content, opening = await context.services.workspace.store_artifact(context.stream, name, data, as_written)
    return files.WriteArtifact(uuid4(), name, content, opening)


def _masked(context: Context, data: bytes) -> tuple[bytes, str | None]:
    try:
        text = context.mask.data(data.decode())
    except UnicodeDecodeError:
        return data, None
    return text.encode(), text


def _report(headline: str, outcome: Outcome, left_out: list[FileEvent]) -> str:
    """What was printed comes last, since the end of a long result is not sent to the model."""
    names = ", ".join(file.name for file in left_out[:_MAX_NAMED]) + (", …" if left_out[_MAX_NAMED:] else "")
    parts = [
        headline,
        names and f"[Large files are in /workspace only if the code names them. Left out: {names}]",
        outcome.stderr and f"[stderr]\n{outcome.stderr[-_ERROR_CHARACTERS:].rstrip()}",
        outcome.stderr and outcome.stdout and "[stdout]",
        outcome.stdout.rstrip(),
    ]
    return "\n".join(filter(None, parts))
