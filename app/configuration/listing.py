"""Lists the items of a kind of configuration, whether or not nodes keep it in memory."""

from collections.abc import AsyncIterator, Sequence
from uuid import UUID

from msgspec import convert

from app.log.log import Log
from app.log.mapper import KEYLESS
from app.log.pages import PAGE
from app.views.projector import Projector
from domain.configuration import C, ConfigurationRemoved, ConfigurationSaved, Item
from domain.events import Code
from projections import configuration
from projections.tables import Page, Window


async def list_items(log: Log, views: Projector, kind: type[C], window: Window) -> Page[Item[C]]:
    page = await configuration.of_kind(await views.settled(), kind.kind, window)
    return Page(await items_at(log, kind, [(row["id"], row["version"]) for row in page.items]), page.next)


async def items_at(log: Log, kind: type[C], pointers: Sequence[tuple[UUID, int]]) -> list[Item[C]]:
    """The items at these versions, in order, but for those that were removed there, or are erased."""
    stored = await log.pick(pointers)
    return [
        Item(*pointer, convert(saved.value, kind))
        for pointer in pointers
        if isinstance(saved := stored[pointer].record.event, ConfigurationSaved) and saved.value
    ]


async def changes_after(log: Log, position: int) -> AsyncIterator[tuple[int, dict[tuple[UUID, int], Code]]]:
    """In batches: the position reached, and the kind of each changed item, by its id and latest version."""
    while rows := await log.pool.fetch(
        """select notification_id, originator_id, originator_version, topic, state from events
        where topic like 'configuration.%' and notification_id > $1 order by notification_id limit $2""",
        *(position, PAGE),
    ):
        changed = {}
        for _, item_id, version, topic, state in {row[1]: row for row in rows}.values():
            event = KEYLESS.read(item_id, version, topic, state).event
            assert isinstance(event, ConfigurationSaved | ConfigurationRemoved)
            changed[item_id, version] = event.kind
        yield (position := rows[-1][0]), changed


async def every_item(log: Log, views: Projector, kind: type[C]) -> AsyncIterator[Item[C]]:
    cursor: str | None = "0"
    while cursor:
        page = await list_items(log, views, kind, Window(PAGE, int(cursor)))
        for item in page.items:
            yield item
        cursor = page.next
