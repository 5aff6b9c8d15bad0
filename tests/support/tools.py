"""Has the scripted model call one tool."""

from tests.support.model import use


def call_tool(user, thread, model, tool, /, approved=False, **arguments):
    """Returns the result's status and text. Give `approved` if, and only if, the call needs approval."""
    model.will([use(tool, **arguments)])
    frames = user.say(thread, "go")
    assert (frames.exit_reason == "pending") == approved
    if approved:
        frames = user.resolve(thread, frames.of("pending_request")[0], "approve")
    return frames.of("tool_result")[0]["status"], model.last_heard("tool")[-1]


def offered(model):
    return {tool["function"]["name"]: tool["function"]["description"] for tool in model.requests[-1]["tools"]}
