"""Makes a conversation fit a model's window. Only what the model is sent changes; the transcript does not."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from domain.agents import prompt
from domain.configuration import Item
from domain.events import Code
from domain.models import tokens
from domain.models.profiles import Model
from domain.thread import events as e
from domain.thread.history import AssistantMessage, Message, ToolMessage, UserMessage, messages, restarted
from domain.thread.state import Context, Thread

OVERFLOW = Code("model.context_overflow")
"""A provider refused the request as too long. The loop compacts and tries again."""

# Shares of the room that the head leaves. Keeping little makes compaction, which restarts the prefix, rare.
_KEPT = 0.3
_LATEST_TURN = 0.5
_SUMMARY = 0.12
_VERBATIM = 0.08
_RESULTS_OF_A_TURN = 0.35
_MAX_RESULT_BYTES = 100_000
_MIN_BYTES = 400
_MESSAGE_OVERHEAD = 60
_LEFT_OUT = '{"left_out":"too long to repeat"}'


def budget(thread: Thread, model: Item[Model]) -> int:
    """The most bytes that a request for this thread should have."""
    if thread.fit.model != e.Version(model.id, model.version):
        return tokens.budget(model.value)
    estimate = tokens.budget(model.value, thread.fit.density)
    return min(estimate, thread.fit.overflowed_at * 3 // 4) if thread.fit.overflowed_at else estimate


def room_for_result(room: int, calls_in_turn: int) -> int:
    return max(_MIN_BYTES, min(_MAX_RESULT_BYTES, int(room * _RESULTS_OF_A_TURN) // calls_in_turn))


class Cut(Struct, frozen=True):
    """Where to compact: `folded` goes into a summary, and the messages from `keep_from` on stay."""

    room: int
    keep_from: int
    max_bytes: int
    folded: Sequence[Message]
    folds_request: bool

    @property
    def summary_bytes(self) -> int:
        return min(12_000, max(_MIN_BYTES, int(self.room * _SUMMARY)))


def cut(context: Context, room: int) -> Cut:
    """Keeps as many whole exchanges as fit their share, and at least the latest turn, clipped if it must be."""
    everything = messages(context.history)
    start, size = len(everything), 0
    for index in reversed(range(len(everything))):
        size += _size(everything[index])
        if size > room * _KEPT and start < len(everything):
            break
        if _opens_turn(everything, index):
            start = index
    folded, kept = everything[:start], everything[start:]
    asks = any(isinstance(message, UserMessage) and not message.is_note for message in kept)
    return Cut(room, kept[0].version, _widest(kept, int(room * _LATEST_TURN)), folded, folds_request=not asks)


def _opens_turn(everything: Sequence[Message], index: int) -> bool:
    """Never between a call and its results, nor between a message and the notes before it."""
    message, before = everything[index], everything[index - 1] if index else None
    if isinstance(message, UserMessage):
        return before is None or isinstance(before, AssistantMessage) or before.version == 0
    return isinstance(message, AssistantMessage) and message.text != prompt.NO_REPLY


def _size(message: Message) -> int:
    size = _MESSAGE_OVERHEAD + len(message.text.encode())
    if isinstance(message, AssistantMessage) and message.tool_calls:
        size += len(message.reasoning.encode()) + sum(len(call.arguments.encode()) + 100 for call in message.tool_calls)
    return size + (tokens.PICTURE_BYTES * len(message.images) if isinstance(message, UserMessage) else 0)


def _widest(kept: Sequence[Message], room: int) -> int:
    """The largest size for one message at which all of them fit."""
    sizes = sorted(map(_size, kept))
    for index, size in enumerate(sizes):
        if size > (share := room // (len(sizes) - index)):
            return max(_MIN_BYTES, share)
        room -= size
    return sizes[-1]


def as_text(context: Context, where: Cut, max_bytes: int) -> str:
    """The folded stretch for the summariser. Memories stay out, so that a forgotten one cannot live on in it."""
    lines = [(label, text) for message in where.folded for label, text in _labelled(message)]
    summary = tokens.clipped(context.summary, max_bytes // 2)  # the summariser's window may be the smaller one
    earlier = f"Summary of what came before:\n{summary}\n\n" if summary else ""
    room = max_bytes - len(earlier.encode())
    each = _widest([UserMessage(text) for _, text in lines], room) if lines else 0
    return earlier + tokens.clipped("\n".join(f"{label}: {tokens.clipped(text, each)}" for label, text in lines), room)


def bullets(context: Context, where: Cut) -> str:
    """The summary when no model gives one."""
    lines = [
        f"- {label}: {' '.join(text[:160].split())}"
        for message in where.folded
        for label, text in _labelled(message)
        if label != "Result"
    ]
    return tokens.clipped("\n".join([context.summary, *lines]).strip(), where.summary_bytes)


def _labelled(message: Message) -> list[tuple[str, str]]:
    if isinstance(message, AssistantMessage):
        calls = [("Call", f"{c.name} {'' if c.name.endswith('_memory') else c.arguments}") for c in message.tool_calls]
        return [("Assistant", message.text), *calls] if message.text.strip() else calls
    if message.memories or (isinstance(message, UserMessage) and message.is_note):
        return []
    return [("Person" if isinstance(message, UserMessage) else "Result", message.text)]


def compact(context: Context, where: Cut, summary: str, standing_notes: Sequence[str]) -> e.HistoryCompacted:
    share = max(_MIN_BYTES, int(where.room * _VERBATIM))
    summary = tokens.clipped(summary, where.summary_bytes)
    sections = [f"Summary of the earlier conversation:\n{summary}"] if summary else []
    still_there = {m.text for m in messages(context.history) if m.version >= where.keep_from}
    sections += [
        f"A skill that you loaded:\n{tokens.clipped(s, 2 * share)}" for s in context.skills if s not in still_there
    ]
    sections += [tokens.clipped(note, share) for note in standing_notes if prompt.note(note) not in still_there]
    if where.folds_request:
        sections.append(f"The person's latest message:\n{tokens.clipped(context.asked, share)}")
    return e.HistoryCompacted(where.keep_from, where.max_bytes, summary, "\n\n".join(sections))


def compacted(context: Context, event: e.HistoryCompacted) -> Context:
    kept = [_shrunk(m, event.max_bytes) for m in messages(context.history) if m.version >= max(1, event.keep_from)]
    preface = [UserMessage(prompt.note(event.preface), is_note=True)] if event.preface else []
    memories = frozenset(m for message in kept if not isinstance(message, AssistantMessage) for m in message.memories)
    history = restarted([*preface, *kept])
    return replace(context, history=history, memories=memories, summary=event.summary, just_compacted=True)


def _shrunk(message: Message, max_bytes: int) -> Message:
    if isinstance(message, UserMessage) and message.images and _size(message) > max_bytes:
        # Pictures yield to the words about them, down to one.
        spare = max_bytes - min(len(message.text.encode()), max_bytes // 2)
        shown = message.images[: max(1, spare // tokens.PICTURE_BYTES)]
        text = tokens.clipped(
            message.text, max(_MIN_BYTES, max_bytes - tokens.PICTURE_BYTES * len(shown)), message.version
        )
        if shown != message.images:
            text += "\n" + prompt.note(prompt.PICTURES_LEFT_OUT.format(shown=len(shown)))
        return replace(message, text=text, images=shown)
    if isinstance(message, ToolMessage | UserMessage):
        return replace(message, text=tokens.clipped(message.text, max_bytes, message.version))
    each = max_bytes // max(1, len(message.tool_calls))
    calls = [c if len(c.arguments.encode()) <= each else replace(c, arguments=_LEFT_OUT) for c in message.tool_calls]
    text, reasoning = tokens.clipped(message.text, max_bytes), tokens.clipped(message.reasoning, max_bytes)
    return replace(_unsigned(message), text=text, reasoning=reasoning, tool_calls=tuple(calls))


def _unsigned(message: AssistantMessage) -> AssistantMessage:
    """A provider binds its opaque blocks to the messages before them, so they go when those change. Labels stay."""
    labels = {name: value for name, value in (message.provider_data or {}).items() if isinstance(value, str)}
    return replace(message, provider_data=labels or None)


def without_memories(context: Context, gone: frozenset[e.Version]) -> Context:
    """Drops their notes, and blanks the tool calls and results that quote them, and all reasoning, which may."""
    everything = messages(context.history)
    blanked = {m.call.id for m in everything if isinstance(m, ToolMessage) and gone.intersection(m.memories)}
    kept: list[Message] = []
    for message in everything:
        if isinstance(message, AssistantMessage):
            calls = tuple(replace(c, arguments="{}") if c.id in blanked else c for c in message.tool_calls)
            kept.append(replace(_unsigned(message), tool_calls=calls, reasoning=""))
        elif isinstance(message, ToolMessage) and message.call.id in blanked:
            kept.append(replace(message, text=prompt.FORGOTTEN, memories=()))
        elif not gone.intersection(message.memories):
            kept.append(message)
    quoted = frozenset(m for message in kept if not isinstance(message, AssistantMessage) for m in message.memories)
    return replace(context, history=restarted(kept), memories=quoted)
