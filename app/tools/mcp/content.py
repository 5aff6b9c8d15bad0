"""Turns the SDK's objects into ours."""

import base64
import binascii
import contextlib
import mimetypes
from typing import Any

from mcp import types
from msgspec import DecodeError, json

from app.tools.mcp.replies import File, Reply
from domain.tools.mcp_tools import Definition


def definition_of(tool: types.Tool) -> Definition:
    hints = tool.annotations.model_dump(mode="json", exclude_none=True) if tool.annotations else {}
    return Definition(tool.name, tool.description or tool.title or "", tool.input_schema, tool.output_schema, hints)


def reply_of(result: types.CallToolResult) -> Reply:
    parts = [_part(block) for block in result.content]
    if result.structured_content is not None and not _is_repeated(result.structured_content, parts):
        parts.append(json.encode(result.structured_content).decode())
    return Reply(parts, result.is_error)


def resource_part(resource: types.TextResourceContents | types.BlobResourceContents) -> str | File:
    if isinstance(resource, types.TextResourceContents):
        return f"[{resource.uri}]\n{resource.text}"
    return _file("resource", resource.mime_type, resource.blob)


def resource_line(uri: str, name: str, description: str | None) -> str:
    return f"Resource {uri}: {name}. {description or ''}".rstrip()


def _part(block: types.ContentBlock) -> str | File:
    match block:
        case types.TextContent():
            return block.text
        case types.ImageContent():
            return _file("picture", block.mime_type, block.data)
        case types.EmbeddedResource():
            return resource_part(block.resource)
        case types.ResourceLink():
            return resource_line(block.uri, block.name, block.description)
        case _:
            return "[Audio, which you cannot hear.]"


def _file(stem: str, media_type: str | None, encoded: str) -> str | File:
    try:
        return File(stem + (mimetypes.guess_extension(media_type or "") or ""), base64.b64decode(encoded))
    except (binascii.Error, ValueError):
        return f"[A damaged {stem}.]"


def _is_repeated(structured: Any, parts: list[str | File]) -> bool:
    """Servers should give it as text too. The Python SDK wraps a plain value in `result`."""
    texts = [part for part in parts if isinstance(part, str)]
    if texts and isinstance(structured, dict) and structured.keys() == {"result"}:
        return True
    for text in texts:
        with contextlib.suppress(DecodeError, RecursionError):
            if json.decode(text) == structured:
                return True
    return False
