"""Every kind of event that the log can hold: each `Event` that is defined in this package."""

from importlib import import_module
from pkgutil import walk_packages

import domain
from domain.events import Event

EVENT_TYPES: tuple[type[Event], ...] = tuple(
    member
    for module in walk_packages(domain.__path__, "domain.")
    if module.name != __name__
    for member in vars(import_module(module.name)).values()
    if isinstance(member, type) and issubclass(member, Event) and hasattr(member, "topic")
    if member.__module__ == module.name
)
