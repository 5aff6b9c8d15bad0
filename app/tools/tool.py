"""A tool is a function: its typed parameters are the arguments, and its docstring is what the model is told."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from uuid import UUID

from msgspec import Struct, ValidationError, convert, defstruct, json, structs

from app.log.change import Change
from app.log.stream import Stream
from app.models.adapter import ToolSpec
from domain.errors import Invalid
from domain.events import Code
from domain.models.requests import Image
from domain.thread.events import Risk, Version
from domain.thread.masking import Mask
from domain.thread.state import Command, Thread
from domain.tools.policy import DEFAULT_TIMEOUT_MS, ToolPolicy

if TYPE_CHECKING:
    from app.content.workspace import Workspace
    from app.knowledge.search import KnowledgeSearch
    from app.memory.memories import Memories
    from app.oa.accounts import OaAccounts
    from app.oa.submissions import Submissions
    from app.runtime.setup import Setup
    from app.sandbox.sandbox import Sandbox
    from app.skills.library import Skills
    from app.tools.sending import Sending
    from app.web_search import Web

_DEFAULTS = ToolPolicy("default", timeout_ms=DEFAULT_TIMEOUT_MS)


class Services(NamedTuple):
    workspace: "Workspace"
    memories: "Memories"
    skills: "Skills"
    knowledge: "KnowledgeSearch"
    sandbox: "Sandbox"
    oa: "OaAccounts"
    submissions: "Submissions"
    web: "Web"


class Context(NamedTuple):
    stream: Stream[Thread]
    thread: Thread
    setup: "Setup"
    services: Services
    mask: Mask
    room: int
    """The most bytes of a result that the model will be sent."""
    sees_images: bool
    sending: "Sending | None" = None
    """The dispatcher fills it in for an outside tool."""

    @property
    def has_sent(self) -> bool:
        return self.sending is not None and self.sending.recorded

    async def about_to_send(self) -> UUID:
        """An outside tool calls this last before its effect, which may then be in doubt. Returns our id of the call."""
        assert self.sending
        return await self.sending.record()


class NoAnswer(Exception):
    """An outside call may have arrived, and no answer came. The message is for the model."""


class Question(NamedTuple):
    kind: Literal["question", "approval"]
    prompt: str
    choices: tuple[str, ...] = ()


class Result(NamedTuple):
    text: str
    effect: Command | None = None
    elsewhere: Callable[[Change[Any]], None] | None = None
    """Adds events to other streams. Like `effect`, they are in the append of the result."""
    images: tuple[Image, ...] = ()
    memories: tuple[Version, ...] = ()


@dataclass(frozen=True)
class Tool:
    """`run` raises a `Refusal` to give the model a tool error. For an outside tool, that says that nothing was done."""

    spec: ToolSpec
    category: str
    risk: Risk
    titles: tuple[str, str]
    """What people call it, in English and in Chinese."""
    parse: Callable[[dict[str, Any]], dict[str, Any]]
    run: Callable[..., Awaitable[Result | Question]]
    asks: bool = False
    """It only puts a `Question`, whose answer is its result."""
    needs_approval: bool | Callable[[dict[str, Any]], bool] = False
    """A function decides from the parsed arguments. An administrator's policy overrides either."""
    outside: bool = False
    """It may change another system, after `Context.about_to_send`. Such a call is never repeated unasked."""
    defaults: ToolPolicy = _DEFAULTS
    about: str = ""
    """What an approver is told, where the name does not say enough."""
    behind: Mapping[str, "Tool"] = field(default_factory=dict)
    """The tools that it stands in for. A call whose `name` is one of them counts as that tool's, with `arguments`."""
    at_once: Callable[..., Result] | None = None
    """`run`, if it was written as a plain function. That waits for nothing, and has no effect but its result."""

    @property
    def name(self) -> Code:
        return Code(self.spec.name)


def tool(
    category: str,
    risk: Risk,
    english: str,
    chinese: str,
    *,
    asks: bool = False,
    needs_approval: bool | Callable[[dict[str, Any]], bool] = False,
    outside: bool = False,
) -> Callable[[Callable[..., Any]], Tool]:
    def define(run: Callable[..., Any]) -> Tool:
        _context, *parameters = inspect.signature(run).parameters.values()
        fields: Any = [
            (p.name, p.annotation) if p.default is p.empty else (p.name, p.annotation, p.default) for p in parameters
        ]
        arguments = defstruct(run.__name__, fields, forbid_unknown_fields=True)

        def parse(given: dict[str, Any]) -> dict[str, Any]:
            try:  # models write null for an argument that they leave out, and quote numbers
                return structs.asdict(
                    convert({k: v for k, v in given.items() if v is not None}, arguments, strict=False)
                )
            except ValidationError as error:
                raise Invalid("tool.bad_arguments", f"The arguments are wrong: {error}") from None

        spec = ToolSpec(run.__name__, " ".join((run.__doc__ or "").split()), _schema(arguments))
        at_once = None if inspect.iscoroutinefunction(run) else run
        run = partial(_awaited, run) if at_once else run
        return Tool(
            spec, category, risk, (english, chinese), parse, run, asks, needs_approval, outside, at_once=at_once
        )

    return define


async def _awaited(run: Callable[..., Result], context: Context, /, **arguments: Any) -> Result:
    return run(context, **arguments)


def _schema(arguments: type[Struct]) -> dict[str, Any]:
    """Without references, which some servers cannot follow, and without what only costs tokens."""
    (root,), components = json.schema_components([arguments], ref_template="{name}")

    def plain(schema: dict[str, Any]) -> dict[str, Any]:
        schema = components[schema["$ref"]] if "$ref" in schema else schema
        kept = {key: schema[key] for key in ("type", "description", "enum", "required") if schema.get(key)}
        if "enum" in kept:
            kept["type"] = "string"
        if "properties" in schema:
            kept["properties"] = {name: plain(inner) for name, inner in schema["properties"].items()}
        return kept | {key: plain(schema[key]) for key in ("items", "additionalProperties") if schema.get(key)}

    return plain(root)
