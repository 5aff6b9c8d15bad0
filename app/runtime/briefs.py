"""Summaries and titles: short texts about a conversation, written by a cheap model where there is one."""

from datetime import datetime
from typing import NamedTuple

from app.configuration.catalogue import Catalogue
from app.log.change import Change
from app.log.stream import Stream
from app.runtime.errands import Errands
from app.runtime.routing import Routing
from domain.agents import prompt
from domain.configuration import Item
from domain.identity.users import User
from domain.models import tokens
from domain.models.profiles import Model
from domain.models.routing import of_tier
from domain.thread import compaction, notes
from domain.thread.events import HistoryCompacted, Purpose, ThreadRenamed
from domain.thread.masking import Mask
from domain.thread.runs import title_from
from domain.thread.state import Thread

_BYTES_FOR_A_WORD = 8
_BYTES_FOR_A_TITLE = 2000


class Briefs(NamedTuple):
    catalogue: Catalogue
    routing: Routing
    errands: Errands

    async def compact(
        self, stream: Stream[Thread], thread: Thread, user: Item[User], routed: Item[Model], room: int
    ) -> HistoryCompacted:
        context = thread.context
        cut = compaction.cut(context, room)
        summary = context.summary
        if any(message.version for message in cut.folded):  # else only the last summary would be summarised
            model = self._summariser(user) or routed
            system = prompt.SUMMARISE.format(words=cut.summary_bytes // _BYTES_FOR_A_WORD)
            text = compaction.as_text(context, cut, max(1000, compaction.budget(thread, model) - 2 * len(system)))
            answer = await self.errands.ask(stream, user, Purpose.SUMMARY, model, system, text)
            summary = compaction.bullets(context, cut) if answer.error_code else answer.unmasked()[0].strip()
        standing = notes.standing(stream.state or thread, datetime.now().astimezone().date())
        return compaction.compact(context, cut, summary, list(standing.values()))

    def wants_title(self, thread: Thread, user: Item[User]) -> bool:
        return thread.title.provisional and len(thread.prompts) == 1 and self._fast(user) is not None

    async def entitle(self, stream: Stream[Thread], thread: Thread, user: Item[User], mask: Mask) -> None:
        if model := self._fast(user):
            text = tokens.clipped(thread.context.asked, _BYTES_FOR_A_TITLE)
            answer = await self.errands.ask(stream, user, Purpose.TITLE, model, prompt.ENTITLE, text)
            line = answer.unmasked()[0].strip().partition("\n")[0].strip("\"'“”「」《》#*。 ")
            title = "" if answer.error_code else title_from(mask.prose(line))

            def rename(change: Change[Thread]) -> None:
                if title and change.state and change.state.title.provisional:  # unless its owner was quicker
                    change.add(ThreadRenamed(title))

            await stream.change(rename)

    def _summariser(self, user: Item[User]) -> Item[Model] | None:
        chosen_id = self.catalogue.settings.summary_model_id
        chosen = (model for model in self.routing.usable(user).values() if model.id == chosen_id)
        return self.routing.first_healthy(chosen) or self._fast(user)

    def _fast(self, user: Item[User]) -> Item[Model] | None:
        return self.routing.first_healthy(of_tier(self.routing.usable(user), "fast"))
