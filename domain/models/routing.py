"""Which model a call goes to: the one that is wanted, or the next best after that one has failed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from msgspec import Struct

from domain.agents.agent import Agent
from domain.configuration import Item
from domain.errors import Conflict
from domain.models.profiles import Model
from domain.thread.events import Downgrade, ModelReplaced, Remedy, Tier
from domain.thread.state import Setback, Thread

Models = Mapping[UUID, Item[Model]]

MAX_WAIT_S = 30
"""A provider that asks for a longer wait is given up on."""
_BACKOFF_S = (0, 1)
"""Before each retry. The first is at once, since it is mostly a kept-alive connection that has gone."""
_MAX_OVERFLOWS = 4
_HINTS = {
    Downgrade.UNAVAILABLE: "The chosen model is not available to you, so {used} answers.",
    Downgrade.NO_IMAGES: "{wanted} cannot see pictures, so {used} answers.",
    Downgrade.CIRCUIT_OPEN: "{wanted} has been failing, so {used} answers for now.",
    Downgrade.FAILED: "{wanted} did not answer, so {used} takes over.",
}


class Wish(Struct, frozen=True):
    """What was asked for."""

    model_id: UUID | None = None
    tier: Tier | None = None
    agent: Agent | None = None
    default_ids: Sequence[UUID | None] = ()
    """Of the person's departments, nearest first, and then of the organisation."""
    images: bool = False

    @property
    def agents_model_id(self) -> UUID | None:
        return self.agent.model_id if self.agent else None


class Route(Struct, frozen=True):
    model: Item[Model]
    downgrade: Downgrade | None = None
    instead_of: Item[Model] | None = None
    not_before: datetime | None = None

    def replacement(self) -> ModelReplaced:
        assert self.downgrade
        wanted = self.instead_of
        hint = _HINTS[self.downgrade].format(wanted=wanted and wanted.value.name, used=self.model.value.name)
        return ModelReplaced(wanted.id if wanted else None, self.model.id, self.downgrade, hint)


def wish_of(thread: Thread, agent: Agent | None, default_ids: Sequence[UUID | None]) -> Wish:
    """A message's tier and pictures hold until the next message, through every run that answers it."""
    if prompt := next(iter(thread.prompts), None):
        tier, images = prompt.message.tier, any(attached.image for attached in prompt.message.attachments)
    else:
        tier, images = None, False
    return Wish(None if tier else thread.model_id, tier or thread.tier, agent, default_ids, images)


def route(models: Models, wish: Wish, setbacks: Sequence[Setback], healthy: Callable[[Item[Model]], bool]) -> Route:
    """`models` are those that the person may use. Refuses if none is left to try.

    An open breaker only diverts: where no other model could answer, the failing one still gets one attempt.
    """
    wanted = _wanted(models, wish)
    first = wanted.model
    chain = [first, *(model for model in _substitutes(models, first) if model.value.images or not wish.images)]
    failed = {model.id: [setback for setback in setbacks if setback.model_id == model.id] for model in chain}
    left = [model for model in chain if _worth_trying(failed[model.id], healthy(model))]
    if not left or _keeps_overflowing(setbacks):
        raise Conflict(setbacks[-1].code, setbacks[-1].message)
    model = next(filter(healthy, left), left[0])
    not_before = failed[model.id][-1].retry_at if failed[model.id] else None
    if model is first:
        return Route(first, wanted.downgrade, wanted.instead_of, not_before)
    return Route(model, Downgrade.FAILED if failed[first.id] else Downgrade.CIRCUIT_OPEN, first, not_before)


def retry_at(now: datetime, failures: int, retry_after_s: float | None) -> datetime:
    """`failures` counts the earlier ones of this model."""
    backoff_s = _BACKOFF_S[min(failures, len(_BACKOFF_S) - 1)]
    return now + timedelta(seconds=max(backoff_s, retry_after_s or 0))


def of_tier(models: Models, tier: str) -> Iterator[Item[Model]]:
    return (model for model in models.values() if model.value.tier == tier)


def _wanted(models: Models, wish: Wish) -> Route:
    asked, ranked = _asked_for(models, wish), list(_ranked(models, wish))
    if not ranked:
        raise Conflict("model.none", "No model is set up for you yet. An administrator can add one.")
    best = asked or ranked[0]
    if wish.images and not best.value.images:
        if best.id == wish.model_id:
            raise Conflict("model.no_images", f"The model {best.value.name} cannot see pictures. Choose one that can.")
        if seeing := next((model for model in ranked if model.value.images), None):
            return Route(seeing, Downgrade.NO_IMAGES, best)
        raise Conflict("model.no_images", "None of your models can see pictures. An administrator can add one.")
    chosen = wish.model_id or wish.tier or wish.agents_model_id
    return Route(best, Downgrade.UNAVAILABLE if chosen and not asked else None)


def _asked_for(models: Models, wish: Wish) -> Item[Model] | None:
    if wish.model_id:
        return models.get(wish.model_id)
    if wish.tier:
        return next(_for_tier(models, wish), None)
    return next(_among(models, [wish.agents_model_id]), None)


def _ranked(models: Models, wish: Wish) -> Iterator[Item[Model]]:
    yield from _for_tier(models, wish)
    yield from _among(models, [wish.agents_model_id, *wish.default_ids])
    yield from sorted(models.values(), key=_standard_first)


def _for_tier(models: Models, wish: Wish) -> Iterator[Item[Model]]:
    if wish.tier:
        if agent := wish.agent:
            yield from _among(models, [agent.fast_model_id if wish.tier == "fast" else agent.premium_model_id])
        yield from of_tier(models, wish.tier)


def _among(models: Models, ids: Iterable[UUID | None]) -> Iterator[Item[Model]]:
    return (models[model_id] for model_id in ids if model_id and model_id in models)


def _standard_first(model: Item[Model]) -> tuple[bool, bool]:
    return model.value.tier != "standard", model.value.tier == "fallback"


def _substitutes(models: Models, first: Item[Model]) -> Iterable[Item[Model]]:
    provider = first.value.provider
    siblings = sorted((m for m in models.values() if provider and m.value.provider == provider), key=_standard_first)
    return {model.id: model for model in (*siblings, *of_tier(models, "fallback")) if model is not first}.values()


def _worth_trying(failed: Sequence[Setback], healthy: bool) -> bool:
    remedies = [setback.remedy for setback in failed]
    return Remedy.FALL_BACK not in remedies and remedies.count(Remedy.RETRY) <= (len(_BACKOFF_S) if healthy else 0)


def _keeps_overflowing(setbacks: Sequence[Setback]) -> bool:
    return sum(setback.remedy is Remedy.COMPACT for setback in setbacks) > _MAX_OVERFLOWS
