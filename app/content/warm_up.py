"""What the fork server loads for all workers."""

import pkgutil
from importlib import import_module

from app.content import reading, writing
from app.content.reading.text import encoding_of


def load_libraries() -> None:
    """None of them may start a thread, which a fork would lose."""
    for package in reading, writing:
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    encoding_of("中文".encode())  # chardet loads its models at their first use
