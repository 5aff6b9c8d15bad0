"""Lists the items of a kind of configuration, whether or not nodes keep it in memory."""

from collections.abc import AsyncIterator

from msgspec import convert

from app.log.log import PAGE, Log
from app.log.projector import Projector
from domain.configuration import C, ConfigurationSaved, Item
from projections import configuration
from projections.tables import Page, Window


async def list_items(log: Log, views: Projector, kind: type[C], window: Window) -> Page[Item[C]]:
    page = await configuration.of_kind(await views.settled(), kind.kind, window)
    stored = await log.pick((row["id"], row["version"]) for row in page.items)
    items = []
    for row in page.items:
        saved = stored[row["id"], row["version"]].record.event
        assert isinstance(saved, ConfigurationSaved)
        items.append(Item(row["id"], row["version"], convert(saved.value, kind)))
    return Page(items, page.next)


async def every_item(log: Log, views: Projector, kind: type[C]) -> AsyncIterator[Item[C]]:
    cursor: str | None = "0"
    while cursor:
        page = await list_items(log, views, kind, Window(PAGE, int(cursor)))
        for item in page.items:
            yield item
        cursor = page.next
