"""Tools that concern the conversation itself: asking, planning and looking back."""

from typing import Annotated

from msgspec import Meta

from app.tools.files import AS_MUCH_AS_FITS, Limit, Offset, part_of
from app.tools.tool import Context, Question, Result, tool
from domain.errors import Invalid
from domain.thread import events as e
from domain.thread.turns import Add

Sentence = Annotated[str, Meta(min_length=1, max_length=4000)]


@tool("conversation", e.Risk.READ, "Ask a question", "提问", asks=True)
async def ask_user(
    context: Context, question: Sentence, choices: Annotated[tuple[Sentence, ...], Meta(max_length=12)] = ()
) -> Question:
    """Ask the person something that you need to know, and wait for the answer."""
    return Question("question", question, choices)


@tool("conversation", e.Risk.READ, "Ask for confirmation", "请求确认", asks=True)
async def confirm_action(context: Context, summary: Sentence) -> Question:
    """Ask the person to approve something important before you do it."""
    return Question("approval", summary)


@tool("conversation", e.Risk.WRITE, "Update plan", "更新计划")
def update_plan(context: Context, steps: Annotated[tuple[e.Step, ...], Meta(max_length=30)]) -> Result:
    """Set the whole plan, which the person sees. Update it as steps are done."""
    shown = tuple(e.Step(context.mask.prose(step.text[:300]), step.status) for step in steps)
    return Result("The plan is updated.", Add(e.PlanUpdated(shown)))


@tool("conversation", e.Risk.READ, "Read earlier result", "读取先前的结果")
async def read_tool_result(
    context: Context, ref: Annotated[int, Meta(ge=1, le=10**12)], offset: Offset = 0, limit: Limit = AS_MUCH_AS_FITS
) -> Result:
    """Read the part of an earlier result or message that was left out."""
    stored = await context.stream.log.pick([(context.thread.id, ref)])
    match [one.record.event for one in stored.values()]:
        case [e.MessageAdded(text=text) | e.ToolAnswered(text=text, memories=())]:
            return part_of(text, offset, context, limit)
        case _:
            raise Invalid("result.not_found", "There is no result with that ref.")
