"""What helps an administrator to fill in a model's profile: presets, a server's models, and a test."""

from typing import Any
from uuid import UUID

from litestar import get, post
from msgspec import UNSET, Struct, UnsetType, defstruct, to_builtins

from app.api.configuration import MASK, Resource, with_secrets
from app.api.http.call import Call, needs
from app.api.http.router import Router
from app.models.failures import ModelFailure
from app.models.listing import OfferedModel, offered
from app.models.presets import PRESETS, Preset
from app.models.probe import Check, probe
from domain.configuration import parsed
from domain.errors import Invalid
from domain.identity.permissions import Permission
from domain.models.profiles import Model
from projections.tables import Page

ModelTrial: Any = defstruct("ModelTrial", [("id", UUID | UnsetType, UNSET)], bases=(Resource(Model).changes,))
"""A profile's fields. With `id`, they are changes to that saved profile."""


class Verdict(Struct):
    ok: bool
    checks: list[Check]


@get("/presets")
async def list_model_presets() -> Page[Preset]:
    return Page(list(PRESETS))


@post("/offered", status_code=200)
async def list_offered_models(request: Call, data: ModelTrial) -> Page[OfferedModel]:
    """Ask a profile's server for its models. With `id`, the fields change that saved profile, for this call only."""
    model = await _profile(request, data, "model.listed", model="any")
    try:
        return Page(await offered(request.node.gateway, model))
    except ModelFailure as failure:
        raise Invalid(failure.code, failure.message) from None


@post("/test", status_code=200)
async def test_model(request: Call, data: ModelTrial) -> Verdict:
    """Try a profile with a few small requests. With `id`, the fields change that saved profile, for this call only."""
    checks = await probe(request.node.gateway, await _profile(request, data, "model.tested"))
    return Verdict(all(check.status != "failed" for check in checks), checks)


async def _profile(call: Call, trial: Struct, action: str, **defaults: str) -> Model:
    """The profile to try, with its secrets. The log learns which address an administrator had contacted."""
    fields = {name: value for name, value in to_builtins(trial).items() if name not in ("id", "version")}
    fields = {name: value for name, value in fields.items() if value != MASK or name not in Model.secret_fields}
    model_id: UUID | None = getattr(trial, "id", None) or None
    if model_id:
        model = await _changed(call, model_id, fields)
    else:
        model = parsed(Model, {"name": "unsaved", **defaults, **fields})
    await call.node.audit.record(call.user.id, action, model_id, base_url=model.base_url)
    return model


async def _changed(call: Call, model_id: UUID, fields: dict[str, Any]) -> Model:
    saved = await with_secrets(call, Model, model_id)
    model = parsed(Model, to_builtins(saved.value) | fields)
    kept = frozenset(name for name in Model.secret_fields if getattr(saved.value, name) and name not in fields)
    model.check_replaces(saved.value, kept)
    return model


router = Router(
    "/models", route_handlers=[list_model_presets, list_offered_models, test_model], opt=needs(Permission.MODEL_WRITE)
)
