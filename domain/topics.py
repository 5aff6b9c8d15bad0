"""Every kind of event that the log can hold."""

from domain import audit, configuration, names, requests
from domain.events import Event, StreamErased
from domain.thread import events as thread

EVENT_TYPES: tuple[type[Event], ...] = (
    StreamErased,
    *(
        member
        for module in (audit, configuration, names, requests, thread)
        for member in vars(module).values()
        if isinstance(member, type) and issubclass(member, Event) and member.__module__ == module.__name__
    ),
)
