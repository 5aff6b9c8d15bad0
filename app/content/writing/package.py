"""An existing office file. Parts that nobody edits are saved byte for byte."""

import posixpath
import zlib
from io import BytesIO
from typing import TypeAlias
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from lxml import etree

from domain.errors import Invalid

MAX_UNPACKED_BYTES = 200 << 20
MAX_PARTS = 10_000
SPACE = "{http://www.w3.org/XML/1998/namespace}space"
REFERENCE = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
"""Holds a second copy of its sibling, for older programs."""

Element: TypeAlias = etree._Element


class Package:
    def __init__(self, data: bytes) -> None:
        self._edited: dict[str, Element] = {}
        try:
            with ZipFile(BytesIO(data)) as archive:
                self._parts = _unpacked(archive)
        except (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error):
            raise damaged() from None

    def main_part(self, tag: str) -> str:
        for name in self.related("", "officeDocument").values():
            if self.edit(name).tag == tag:
                return name
        raise damaged()

    def related(self, source: str, *kinds: str) -> dict[str, str]:
        """The names of the parts of these kinds that a part refers to, by the id of the reference."""
        folder, file = posixpath.split(source)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            link.get("Id", ""): posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).lstrip("/")
            for link in (self.read(listing) if listing in self._parts else ())
            if link.get("Type", "").rpartition("/")[2] in kinds and link.get("TargetMode") != "External"
        }

    def read(self, name: str) -> Element:
        try:
            root = etree.fromstring(self._parts[name], etree.XMLParser(resolve_entities=False))
        except (KeyError, etree.XMLSyntaxError):
            raise damaged() from None
        if root.getroottree().docinfo.doctype:
            raise damaged()
        return root

    def edit(self, name: str) -> Element:
        if name not in self._edited:
            self._edited[name] = self.read(name)
        return self._edited[name]

    def saved(self) -> bytes:
        with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name, data in self._parts.items():
                if name in self._edited:
                    data = etree.tostring(self._edited[name], encoding="UTF-8", standalone=True)
                archive.writestr(name, data)
        return file.getvalue()


def damaged() -> Invalid:
    return Invalid(
        "file.unreadable",
        "The file is damaged, has a password, or is in another format than its name says. "
        "Ask for it to be saved again as a plain .docx or .xlsx.",
    )


def remove(element: Element) -> None:
    parent = element.getparent()
    assert parent is not None
    parent.remove(element)


def _unpacked(archive: ZipFile) -> dict[str, bytes]:
    entries = archive.infolist()
    if len(entries) > MAX_PARTS or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise Invalid(
            "file.too_large", f"The file unpacks to over {MAX_UNPACKED_BYTES >> 20} MB or {MAX_PARTS:,} parts."
        )
    if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
        raise damaged()
    # Reading by size holds an entry to the size that it declared.
    return {entry.filename: archive.open(entry).read(entry.file_size + 1) for entry in entries}
