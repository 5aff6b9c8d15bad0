"""Writing files so that they survive a power cut."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path


def write_durably(path: Path, data: bytes) -> None:
    """The file appears whole or not at all, readable by its owner alone."""
    _make_folder(path.parent)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".partial-") as partial:
        partial.write(data)
        partial.flush()
        os.fsync(partial.fileno())
        os.link(partial.name, path)  # unlike a rename, this never replaces a file
    sync(path.parent)


def replace_durably(path: Path, data: bytes) -> None:
    """A reader finds the old content or the new. Writers must take turns.

    The file keeps its owner and mode, or a command run as root would lock the server out of it.
    """
    draft = path.with_name(f".next-{path.name}")
    draft.unlink(missing_ok=True)
    write_durably(draft, data)
    with suppress(FileNotFoundError, PermissionError):
        old = path.stat()
        os.chown(draft, old.st_uid, old.st_gid)
        draft.chmod(old.st_mode)
    draft.replace(path)
    sync(path.parent)


def sync(path: Path) -> None:
    """Waits until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        sync(folder.parent)
