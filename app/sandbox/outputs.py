"""Reads what a program left in /outputs. Nothing there is trusted: no link is followed, and all is counted."""

import os
from collections.abc import Iterator

from app.sandbox.limits import Limits
from domain.errors import Invalid, TooLarge

_MAX_ENTRIES = 1000
_MAX_DEPTH = 8


def harvest(folder: int, limits: Limits) -> dict[str, bytes]:
    """The regular files by their paths. `folder` is a descriptor."""
    files: dict[str, bytes] = {}
    room = limits.output_bytes  # counted again, since a sparse or linked file takes no room in the folder
    try:
        for count, (parent, path, entry) in enumerate(_walk(folder, "")):
            is_file = entry.is_file(follow_symlinks=False)
            if count >= _MAX_ENTRIES or len(files) + is_file > limits.output_files:
                raise TooLarge("code.too_many_outputs", f"/outputs may hold {limits.output_files} files. Zip them.")
            if is_file:
                with os.fdopen(os.open(entry.name, os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent), "rb") as file:
                    size = os.fstat(file.fileno()).st_size
                    if (room := room - size) < 0:
                        raise TooLarge("code.outputs_too_large", f"/outputs may hold {limits.output_bytes >> 20} MB.")
                    files[os.fsencode(path).decode(errors="replace")] = file.read(size)
    except OSError as error:
        raise Invalid("code.outputs_unreadable", f"/outputs could not be read: {error.strerror}.") from None
    return dict(sorted(files.items()))


def _walk(folder: int, prefix: str) -> Iterator[tuple[int, str, os.DirEntry[str]]]:
    if prefix.count("/") > _MAX_DEPTH:
        raise TooLarge("code.too_many_outputs", f"Folders in /outputs may be {_MAX_DEPTH} deep.")
    with os.scandir(folder) as entries:
        for entry in entries:
            yield folder, prefix + entry.name, entry
            if entry.is_dir(follow_symlinks=False):
                inner = os.open(entry.name, os.O_NOFOLLOW | os.O_DIRECTORY, dir_fd=folder)
                try:
                    yield from _walk(inner, f"{prefix}{entry.name}/")
                finally:
                    os.close(inner)
