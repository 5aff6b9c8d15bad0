"""Summaries and titles: short texts about a conversation, written by a cheap model where there is one."""

from datetime import datetime
from typing import NamedTuple

from app.log.change import Change
from app.log.configuration import Catalogue
from app.log.stream import Stream
from app.runtime.errands import Errands
from domain import prompt, tokens
from domain.configuration import Item
from domain.masking import Mask
from domain.models import Model
from domain.thread import compaction, notes
from domain.thread.events import HistoryCompacted, Purpose, ThreadRenamed
from domain.thread.runs import title_from
from domain.thread.state import Thread

_BYTES_FOR_A_WORD = 8
_BYTES_FOR_A_TITLE = 2000


class Briefs(NamedTuple):
    catalogue: Catalogue
    errands: Errands

    async def compact(self, stream: Stream[Thread], thread: Thread, routed: Item[Model], room: int) -> HistoryCompacted:
        context = thread.context
        cut = compaction.cut(context, room)
        summary = context.summary
        if any(message.version for message in cut.folded):  # else only the last summary would be summarised
            chosen = self.catalogue.all(Model).get(self.catalogue.settings.summary_model_id or routed.id)
            model = (
                chosen
                if chosen and chosen.value.enabled and self.catalogue.settings.summary_model_id
                else self._fast() or routed
            )
            system = prompt.SUMMARISE.format(words=cut.summary_bytes // _BYTES_FOR_A_WORD)
            text = compaction.as_text(context, cut, max(1000, compaction.budget(thread, model) - 2 * len(system)))
            answer = await self.errands.ask(stream, Purpose.SUMMARY, model, system, text)
            summary = compaction.bullets(context, cut) if answer.error_code else answer.unmasked()[0].strip()
        standing = notes.standing(stream.state or thread, datetime.now().astimezone().date())
        return compaction.compact(context, cut, summary, list(standing.values()))

    def wants_title(self, thread: Thread) -> bool:
        return thread.title.provisional and len(thread.prompts) == 1 and self._fast() is not None

    async def entitle(self, stream: Stream[Thread], thread: Thread, mask: Mask) -> None:
        if model := self._fast():
            text = tokens.clipped(thread.context.asked, _BYTES_FOR_A_TITLE)
            answer = await self.errands.ask(stream, Purpose.TITLE, model, prompt.ENTITLE, text)
            line = answer.unmasked()[0].strip().partition("\n")[0].strip("\"'“”「」《》#*。 ")
            title = "" if answer.error_code else title_from(mask.prose(line))

            def rename(change: Change[Thread]) -> None:
                if title and change.state and change.state.title.provisional:  # unless its owner was quicker
                    change.add(ThreadRenamed(title))

            await stream.change(rename)

    def _fast(self) -> Item[Model] | None:
        return next((m for m in self.catalogue.all(Model).values() if m.value.enabled and m.value.tier == "fast"), None)
