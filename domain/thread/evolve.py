"""Folds a thread's events into its state."""

from functools import cache, reduce, singledispatch

from msgspec import json
from msgspec.structs import replace

from domain.agents import prompt
from domain.events import Event, Record, StreamErased
from domain.models import tokens
from domain.models.requests import Earlier, Image
from domain.thread import compaction, effects
from domain.thread import events as e
from domain.thread.history import AssistantMessage, Sent, ToolMessage, UserMessage, with_user_message
from domain.thread.state import Fit, OpenCall, Prompt, Run, Setback, Thread, Turn

_KEPT_SKILLS = 2
_SPOKEN = frozenset((e.Purpose.REPLY, e.Purpose.COPY))
_SUCCEEDED = frozenset((e.CallStatus.OK, e.CallStatus.TRUNCATED))
_NO_TURN = Turn()


def evolve(thread: Thread | None, record: Record) -> Thread | None:
    event = record.event
    if thread is not None:
        return _handler_of(type(event))(event, thread, record.originator_version)
    if isinstance(event, e.ThreadCreated):
        title, hidden = e.ThreadRenamed(event.title), event.forked_from is not None
        return Thread(
            record.originator_id,
            event.owner_id,
            event.model_id,
            title,
            agent_id=event.agent_id,
            tier=event.tier,
            deleted=hidden,
        )
    return None


@singledispatch
def _after(event: Event, thread: Thread, version: int) -> Thread:
    """The events that concern the thread as a whole."""
    match event:
        case e.ThreadRenamed():
            return replace(thread, title=event)
        case e.ThreadFiled():
            return replace(thread, filing=event)
        case e.ModelChosen():
            return replace(thread, model_id=event.model_id, tier=event.tier)
        case e.AgentChosen():
            return replace(thread, agent_id=event.agent_id)
        case e.ThreadDeleted() | e.ForkCompleted():
            return replace(thread, deleted=isinstance(event, e.ThreadDeleted))
        case StreamErased():
            return Thread(thread.id, thread.owner_id, deleted=True)
        case _:
            return thread


_handler_of = cache(_after.dispatch)  # calling `_after` would take longer than most handlers do


# Runs


@_after.register
def _run_started(event: e.RunStarted, thread: Thread, version: int) -> Thread:
    run, key = Run(event.run_id, version, event.node, event.department_id), event.idempotency_key
    return replace(
        thread,
        run=run,
        sends=thread.sends.insert(key, run) if key else thread.sends,
        before_run=(version - 1, thread.context) if event.trigger is e.Trigger.USER_INPUT else None,
    )


@_after.register
def _run_ended(event: e.RunEnded, thread: Thread, version: int) -> Thread:
    crashed = event.exit_reason is e.ExitReason.INTERRUPTED
    return replace(thread, run=None, last_exit=event, crashes=thread.crashes + crashed)


@_after.register
def _handed_over(event: e.RunHandedOver, thread: Thread, version: int) -> Thread:
    return replace(thread, crashes=-1)


@_after.register
def _model_called(event: e.ModelCalled, thread: Thread, version: int) -> Thread:
    if event.purpose is not e.Purpose.REPLY:
        return thread
    assert thread.run
    call = OpenCall(event.call_id, version, event.model_id, event.model_version, event.weight, event.tariff)
    sent = Earlier(version, event.conversation_start, event.conversation_size)
    history = thread.context.history.push_front(Sent(event.model_id, sent, event.conversation_digest))
    context = replace(thread.context, history=history, just_compacted=False)
    return replace(thread, run=replace(thread.run, call=call, model_id=event.model_id), context=context)


@_after.register
def _model_answered(event: e.ModelAnswered, thread: Thread, version: int) -> Thread:
    if event.purpose not in _SPOKEN:
        return thread
    run, context, calls = thread.run, thread.context, event.tool_calls
    model_id = run.call.model_id if run and run.call else None
    text, reasoning = event.unmasked()
    if text.strip() or calls:  # providers refuse an empty message
        reply = AssistantMessage(model_id, text, reasoning, calls, event.provider_data, version)
        context = replace(context, history=context.history.push_front(reply))
    thread = replace(thread, context=context, turn=Turn(model_id, len(calls), calls))
    if not (run and run.call):
        return thread
    call, fit = run.call, _fit(thread.fit, run.call, event)
    run = replace(run, call=None, tokens=run.tokens + (event.charge.tokens if event.charge else 0))
    if event.status in _SUCCEEDED:
        return replace(thread, run=_after_turn(run, calls), fit=fit, crashes=0)
    if event.error_code:
        setback = Setback(call.model_id, event.remedy, event.retry_at, event.error_code, event.error_message)
        run = replace(run, setbacks=(*run.setbacks, setback))
    return replace(thread, run=run, fit=fit)


def _fit(fit: Fit, call: OpenCall, answer: e.ModelAnswered) -> Fit:
    model = e.Version(call.model_id, call.model_version)
    fit = fit if fit.model == model else Fit(model)
    if answer.error_code == compaction.OVERFLOW:
        return replace(fit, overflowed_at=call.weight)
    if fit.overflowed_at and call.weight >= fit.overflowed_at and not answer.error_code:
        fit = replace(fit, overflowed_at=None)  # it takes that much after all
    if answer.usage.input_tokens and call.weight:
        return replace(fit, density=tokens.density(answer.usage.input_tokens, call.weight))
    return fit


def _after_turn(run: Run, calls: tuple[e.ToolCall, ...]) -> Run:
    last, repeats, longest, malformed = run.last_tool_call, run.repeats, 0, False
    for call in calls:
        last, repeats = call, repeats + 1 if last and _same(last, call) else 1
        longest, malformed = max(longest, repeats), malformed or call.flaw is not None
    return replace(
        run,
        turns=run.turns + 1,
        setbacks=run.setbacks and tuple(setback for setback in run.setbacks if setback.model_id != run.model_id),
        last_tool_call=last,
        repeats=longest if longest >= 3 else repeats,
        fruitless_turns=run.fruitless_turns + 1,
        malformed_turns=run.malformed_turns + 1 if malformed else 0,
    )


def _same(a: e.ToolCall, b: e.ToolCall) -> bool:
    alike = a.name == b.name and len(a.arguments) == len(b.arguments) and not (a.flaw or b.flaw)
    return alike and json.decode(a.arguments) == json.decode(b.arguments)


@_after.register
def _tool_sent(event: e.ToolSent, thread: Thread, version: int) -> Thread:
    done = thread.effects if event.read_only else replace(thread.effects, any_sent=True)
    return replace(thread, turn=replace(thread.turn, sent=(*thread.turn.sent, event)), effects=done)


@_after.register
def _effects_inherited(event: e.EffectsInherited, thread: Thread, version: int) -> Thread:
    inherited = reduce(effects.with_call, event.calls, thread.effects)
    return replace(thread, effects=replace(inherited, in_doubt=frozenset(event.in_doubt)))


@_after.register
def _tool_answered(event: e.ToolAnswered, thread: Thread, version: int) -> Thread:
    turn, context, run, achieved = thread.turn, thread.context, thread.run, thread.achieved
    for call in turn.unanswered:
        if call.id == event.call_id:
            break
    else:  # the calls were sealed, and the key is gone
        return thread
    failed = event.status is not e.ToolStatus.OK
    text = tokens.clipped(event.text, event.max_bytes, version) if event.max_bytes else event.text
    history = context.history.push_front(ToolMessage(turn.model_id, call, failed, text, version, event.memories))
    images = turn.images + event.images
    if len(turn.unanswered) > 1:
        turn = replace(turn, unanswered=tuple(c for c in turn.unanswered if c is not call), images=images)
    else:
        if images:  # few protocols take a picture in a tool result
            history = history.push_front(UserMessage(prompt.note(prompt.PICTURES), images, version, is_note=True))
        turn = _NO_TURN
    skills = (*context.skills, text)[-_KEPT_SKILLS:] if event.tool == "use_skill" and not failed else context.skills
    context = replace(context, history=history, memories=context.memories.union(event.memories), skills=skills)
    if not failed:
        run = run and replace(run, fruitless_turns=0)
        achieved = achieved | {event.risk} if event.risk else achieved
    return replace(
        thread,
        turn=turn,
        context=context,
        run=run,
        achieved=achieved,
        effects=effects.after_result(thread.effects, thread.turn, call, event),
        has_read=thread.has_read or e.Risk.READ in achieved,
    )


@_after.register
def _request_opened(event: e.RequestOpened, thread: Thread, version: int) -> Thread:
    return replace(thread, turn=replace(thread.turn, requests=(*thread.turn.requests, event)))


@_after.register
def _request_closed(event: e.RequestClosed, thread: Thread, version: int) -> Thread:
    request, done = thread.turn.request_of(event.call_id), thread.effects
    if request and event.resolution is e.Resolution.APPROVED:
        done = replace(done, in_doubt=done.in_doubt - {request.tool})
    return replace(thread, turn=replace(thread.turn, resolutions=(*thread.turn.resolutions, event)), effects=done)


# What the model is sent


@_after.register
def _message_added(event: e.MessageAdded, thread: Thread, version: int) -> Thread:
    text = event.text
    images: tuple[Image, ...] = ()
    if attached := event.attachments:
        images = tuple(attachment.image for attachment in attached if attachment.image)
        text += "\n" + prompt.note("Attached: " + ", ".join(attachment.name for attachment in attached))
    message = UserMessage(text, images, version)
    history = with_user_message(thread.context.history, message)
    return replace(
        thread,
        context=replace(thread.context, history=history, asked=text, just_compacted=False),
        prompts=thread.prompts.push_front(Prompt(event, *(thread.before_run or (version - 1, thread.context)))),
        before_run=None,
        achieved=frozenset(),
        crashes=0,
    )


@_after.register
def _note_added(event: e.NoteAdded, thread: Thread, version: int) -> Thread:
    context, memories = thread.context, (event.memory,) if event.memory else ()
    note = UserMessage(prompt.note(event.text), (), version, is_note=True, memories=memories)
    context = replace(
        context,
        history=with_user_message(context.history, note),
        notes=context.notes if memories else context.notes.insert(event.subject, event.text),
        memories=context.memories.union(memories),
    )
    return replace(thread, context=context)


@_after.register
def _plan_updated(event: e.PlanUpdated, thread: Thread, version: int) -> Thread:
    return replace(thread, context=replace(thread.context, plan=event.steps))


@_after.register
def _compacted(event: e.HistoryCompacted, thread: Thread, version: int) -> Thread:
    return replace(thread, context=compaction.compacted(thread.context, event))


@_after.register
def _memories_withdrawn(event: e.MemoriesWithdrawn, thread: Thread, version: int) -> Thread:
    return replace(thread, context=compaction.without_memories(thread.context, frozenset(event.memories)))


@_after.register
def _rewound(event: e.ThreadRewound, thread: Thread, version: int) -> Thread:
    prompts, context = thread.prompts, thread.context
    for undone in thread.prompts:
        if undone.after_version < event.to_version:
            break
        prompts, context = prompts.drop_first(), undone.context
    return replace(thread, prompts=prompts, context=context)


# Files


@_after.register
def _file_stored(event: e.FileEvent, thread: Thread, version: int) -> Thread:
    if isinstance(event, e.FileUploaded):
        return replace(thread, uploads=thread.uploads.insert(event.name, event))
    archived = thread.archived_files - {event.file_id}
    return replace(thread, artifacts=thread.artifacts.insert(event.name, event), archived_files=archived)


@_after.register
def _file_archived(event: e.FileArchived, thread: Thread, version: int) -> Thread:
    others = thread.archived_files - {event.file_id}
    return replace(thread, archived_files=others | {event.file_id} if event.archived else others)


@_after.register
def _file_removed(event: e.FileRemoved, thread: Thread, version: int) -> Thread:
    for field in ("uploads", "artifacts"):
        for name, file in (files := getattr(thread, field)).items():
            if file.file_id == event.file_id:
                return replace(thread, **{field: files.remove(name)})
    return thread
