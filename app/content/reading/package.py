"""An Office file is a zip of XML parts that point to each other."""

import io
import posixpath
from typing import IO, NamedTuple, TypeAlias
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from app.content.reading import refusals
from app.content.reading.limits import MAX_UNPACKED_BYTES
from domain.errors import TooLarge

Element: TypeAlias = etree._Element

_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)


class Relation(NamedTuple):
    kind: str
    target: str  # a part's name, or the address of a link


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = ZipFile(io.BytesIO(data))
        entries = self._zip.infolist()
        if any(entry.flag_bits & 1 for entry in entries):
            raise refusals.encrypted()
        if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise TooLarge(
                "file.too_large_unpacked", f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB. Split it."
            )
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in entries}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._entries

    def open(self, part: str) -> IO[bytes]:
        return self._zip.open(self._entries[part.lower()])

    def read(self, part: str) -> bytes:
        return self._zip.read(self._entries[part.lower()])

    def xml(self, part: str) -> Element:
        """Without namespaces on its tags, which differ between the strict and the usual form of the formats."""
        root = etree.fromstring(self.read(part), _PARSER)
        for element in root.iter(etree.Element):
            element.tag = _local_name(element)
        etree.strip_elements(root, "Fallback")  # a second copy of its sibling, for older programs
        return root

    def root_name(self, part: str) -> str:
        _, root = next(etree.iterparse(self.open(part), events=["start"], resolve_entities=False))
        return _local_name(root)

    def relations(self, part: str) -> dict[str, Relation]:
        folder, name = posixpath.split(part)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in self:
            return {}
        relations = {}
        for entry in self.xml(listing):
            target = entry.get("Target", "")
            if entry.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, unquote(target))).lstrip("/")
            relations[entry.get("Id", "")] = Relation(entry.get("Type", "").rpartition("/")[2], target)
        return relations

    def related(self, part: str, kind: str) -> list[str]:
        return [target for found, target in self.relations(part).values() if found == kind and target in self]

    def main_part(self) -> str:
        return next(iter(self.related("", "officeDocument")), "")


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """The attribute of that name in any namespace."""
    if element is not None:
        for key, value in element.items():
            if key.endswith("}" + name):
                return value
    return default


def setting(element: Element | None, path: str, default: str = "") -> str:
    """The `val` of a descendant, which is how Word stores most properties."""
    return default if element is None else attribute(element.find(path), "val", default)


def _local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]
