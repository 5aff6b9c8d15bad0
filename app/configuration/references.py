"""Refuses configuration that points at nothing, since a quota or a default would then silently have no effect."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from app.configuration.catalogue import Catalogue
from domain.agents.agent import Agent
from domain.configuration import Configuration
from domain.errors import Invalid
from domain.identity.departments import Department
from domain.identity.users import User
from domain.models.profiles import Model

_TARGETS: Mapping[str, type[Configuration]] = {
    "user_id": User,
    "department_id": Department,
    "default_department_id": Department,
    "default_agent_id": Agent,
    "default_model_id": Model,
    "summary_model_id": Model,
}


async def check_references(catalogue: Catalogue, fields: Mapping[str, Any], before: Configuration | None) -> None:
    """Only new ones are checked, so that one whose target has since gone blocks no other edit."""
    for field, kind in _TARGETS.items():
        target_id = UUID(fields[field]) if fields.get(field) else None
        if (
            target_id
            and target_id != getattr(before, field, None)
            and not await catalogue.get(kind, target_id, fresh=True)
        ):
            raise Invalid(f"{kind.kind}.unknown", f"There is no {kind.kind} with the id in {field}.")
