"""Tools that load skills. Only their index is in the system message."""

from typing import Annotated

from msgspec import Meta

from app.tools.files import Offset, part_of
from app.tools.tool import Context, Result, tool
from domain.agents.skills import SkillEntry
from domain.errors import Invalid
from domain.thread.events import Risk


@tool("skills", Risk.READ, "List skills", "查看技能列表")
def list_skills(context: Context) -> Result:
    """List the skills that you can load."""
    return Result(
        "\n".join(f"{skill.name}: {skill.description}" for skill in context.setup.skills) or "There are none."
    )


@tool("skills", Risk.READ, "Use skill", "使用技能")
async def use_skill(context: Context, name: str) -> Result:
    """Load a skill's instructions, then follow them."""
    skills, skill = context.services.skills, _named(context, name)
    paths = await skills.files(skill)
    listing = f"\n\nIts files, for read_skill_file: {', '.join(paths)}" if paths else ""
    return Result(f"Skill {skill.name}:\n\n{await skills.body(skill)}{listing}")


@tool("skills", Risk.READ, "Read skill file", "读取技能文件")
async def read_skill_file(
    context: Context, name: Annotated[str, Meta(description="The skill")], path: str, offset: Offset = 0
) -> Result:
    """Read a file that belongs to a skill."""
    data = await context.services.skills.asset(_named(context, name), path)
    text = (await context.services.workspace.reader.read(path, data)).text
    return part_of(text, offset, context)


def _named(context: Context, name: str) -> SkillEntry:
    if skill := next((skill for skill in context.setup.skills if skill.name == name.strip()), None):
        return skill
    raise Invalid("skill.not_found", "There is no such skill. list_skills shows what there is.")
