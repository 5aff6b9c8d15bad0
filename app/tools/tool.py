"""A tool is a Struct: its fields are the arguments, and its docstring is what the model is told."""

from enum import StrEnum
from typing import ClassVar, NamedTuple

from eventsourcing.persistence import Cipher
from msgspec import Struct, json

from app.content.blobs import Blobs
from app.models.adapter import ToolSpec
from domain.events import Code
from domain.thread.state import Command, Thread


class Risk(StrEnum):
    READ = "read"
    WRITE = "write"


class Context(NamedTuple):
    thread: Thread
    cipher: Cipher
    blobs: Blobs


class Result(NamedTuple):
    text: str
    effect: Command | None = None


class Tool(Struct, frozen=True, forbid_unknown_fields=True):
    tool_name: ClassVar[Code]
    risk: ClassVar[Risk]

    async def run(self, context: Context) -> Result:
        """A `Refusal` goes back to the model as a tool error."""
        raise NotImplementedError

    @classmethod
    def spec(cls) -> ToolSpec:
        _, components = json.schema_components([cls])
        schema = components[cls.__name__]
        parameters = {key: value for key, value in schema.items() if key not in ("title", "description")}
        return ToolSpec(cls.tool_name, " ".join((cls.__doc__ or "").split()), parameters)
