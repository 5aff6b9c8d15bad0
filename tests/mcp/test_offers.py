from dataclasses import replace

from app.tools.files import list_files, read_file
from app.tools.registry import Audience
from tests.support.nodes import new_user


async def test_a_condition_hides_a_tool_or_adds_to_its_description_and_the_spec_stays_the_same_object(node):
    verdicts = iter([False, True, "Only PDF.", "Only PDF."])
    node.tools.offer_when(lambda _: next(verdicts), read_file)
    audience = Audience(await new_user(node), None)
    hidden, plain, first, second = (node.tools.offered(audience).get("read_file") for _ in range(4))
    assert hidden is None and plain is read_file
    assert first.spec is second.spec and first.spec.description.endswith(" Only PDF.")


async def test_a_tool_may_decide_from_its_arguments_whether_it_needs_approval(node):
    tool = replace(list_files, needs_approval=lambda arguments: arguments["pattern"] == "*")
    assert [node.tools.needs_approval(tool, {"pattern": pattern}) for pattern in ("*", "a")] == [True, False]
