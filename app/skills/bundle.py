"""A skill's files, from an uploaded zip or folder and back to a zip. Nothing is unpacked to disk."""

import hashlib
import re
import stat
import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from app.skills.manifest import MANIFEST, Manifest, read_manifest
from domain.errors import Invalid, TooLarge

MAX_BYTES = 20 << 20
MAX_FILES = 500
MAX_PATH = 255

_LITTER = frozenset({"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git", "__pycache__"})
_UNSAFE = re.compile(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)|[\x00-\x1f\x7f]")


class Bundle(NamedTuple):
    manifest: Manifest
    files: dict[str, bytes]
    digest: str


def read_bundle(uploads: Sequence[tuple[str, bytes]]) -> Bundle:
    """`uploads` is one zip, or the files of a folder with their relative paths."""
    if len(uploads) == 1 and uploads[0][0].lower().endswith((".zip", ".skill")):
        uploads = _unzipped(uploads[0][1])
    found = [(_checked(name), data) for name, data in uploads if not _is_litter(name)]
    _check_size([len(data) for _, data in found])
    manifest = _find_manifest([path for path, _ in found])
    files: dict[str, bytes] = {}
    for path, data in sorted(found):
        if manifest.parent in path.parents:
            name = MANIFEST if path == manifest else str(path.relative_to(manifest.parent))
            if name in files:
                raise _invalid(f"The file “{name}” is there twice. Send each file with its path in the folder.")
            files[name] = data
    digests = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files.items())
    return Bundle(read_manifest(files[MANIFEST]), files, hashlib.sha256(repr(digests).encode()).hexdigest())


def zipped(folder: str, files: Mapping[str, bytes]) -> bytes:
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(f"{folder}/{path}", data)
    return file.getvalue()


def normal_path(name: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))


def _unzipped(data: bytes) -> list[tuple[str, bytes]]:
    try:
        with _opened(data) as archive:
            entries = [one for one in archive.infolist() if not one.filename.endswith(("/", "\\"))]
            entries = [one for one in entries if not _is_litter(one.filename)]
            _check_size([entry.file_size for entry in entries])
            for entry in entries:
                if stat.S_ISLNK(entry.external_attr >> 16):
                    raise _invalid(f"“{entry.filename}” is a link. Put the file itself in the zip.")
                if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                    raise BadZipFile
            # Reading by size holds an entry to the size that it declared.
            return [(entry.filename, archive.open(entry).read(entry.file_size + 1)) for entry in entries]
    except (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error):
        raise _invalid("The zip is damaged, has a password, or uses another compression than Deflate.") from None


def _opened(data: bytes) -> ZipFile:
    """Neither macOS, which writes names in UTF-8, nor Chinese Windows, which writes GBK, says so in the zip."""
    try:
        return ZipFile(BytesIO(data), metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return ZipFile(BytesIO(data), metadata_encoding="gb18030")


def _is_litter(name: str) -> bool:
    return any(part in _LITTER or part.startswith(("._", "~$")) for part in normal_path(name).parts)


def _checked(name: str) -> PurePosixPath:
    path = normal_path(name)
    if len(name) > MAX_PATH or _UNSAFE.search(str(path)):
        raise _invalid(f"“{name[:MAX_PATH]}” is not a path inside the folder, of at most {MAX_PATH} characters.")
    return path


def _check_size(sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise TooLarge("skill.too_large", f"A skill holds at most {MAX_FILES} files and {MAX_BYTES >> 20} MB.")


def _find_manifest(paths: list[PurePosixPath]) -> PurePosixPath:
    """Its folder is the skill, however many folders wrap it."""
    manifests = sorted(
        {path for path in paths if path.name.lower() == MANIFEST.lower()}, key=lambda one: len(one.parts)
    )
    if not manifests:
        raise _invalid(f"There is no {MANIFEST}. Send the skill's folder, or a zip of it.")
    if any(manifests[0].parent not in other.parent.parents for other in manifests[1:]):
        raise _invalid(f"There are {len(manifests)} skills here. Import one at a time.")
    return manifests[0]


def _invalid(message: str) -> Invalid:
    return Invalid("skill.invalid", message)
