"""Finds a file's true format and hands it to that format's parser. Runs in a worker process."""

import io
import pkgutil

from app.content.reading import libreoffice, refusals
from app.content.reading.document import Document
from app.content.reading.limits import check_characters
from app.content.reading.signatures import OLE, PDF, RTF, ZIP, signature_type

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
XLSB = "application/vnd.ms-excel.sheet.binary.macroEnabled.12"
DOC = "application/msword"
XLS = "application/vnd.ms-excel"
PPT = "application/vnd.ms-powerpoint"
ODT = "application/vnd.oasis.opendocument.text"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
ODP = "application/vnd.oasis.opendocument.presentation"

_PARSERS = {
    DOCX: "word:read",
    PPTX: "slides:read",
    XLSX: "workbook:read_xlsx",
    XLS: "workbook:read",
    XLSB: "workbook:read",
}
# WPS Office's wps, et and dps files are doc, xls and ppt inside.
_CONVERSIONS = {
    DOC: ("doc", "docx", DOCX),
    RTF: ("rtf", "docx", DOCX),
    ODT: ("odt", "docx", DOCX),
    ODS: ("ods", "xlsx", XLSX),
    PPT: ("ppt", "pptx", PPTX),
    ODP: ("odp", "pptx", PPTX),
}
_MAIN_PART_ROOTS = {"document": DOCX, "workbook": XLSX, "presentation": PPTX}


def read(name: str, data: bytes) -> Document:
    document = _read(name, data)
    check_characters(document.characters)
    return document


def _read(name: str, data: bytes) -> Document:
    media_type = signature_type(name, data)
    if media_type is None:
        from app.content.reading import text

        return text.read(name, data)
    if media_type == PDF:
        from app.content.reading import pdf

        return pdf.read(data)
    if media_type.startswith("image/"):
        from app.content.reading import images

        return images.read(media_type, data)
    if media_type == ZIP:
        media_type = _zip_type(data)
    elif media_type == OLE:
        media_type = _ole_type(data)
    return Document.of(media_type, _office_text(media_type, data))


def _office_text(media_type: str, data: bytes) -> str:
    if media_type in _CONVERSIONS:
        source, target, media_type = _CONVERSIONS[media_type]
        data = libreoffice.convert(data, source, target)
    text: str = pkgutil.resolve_name(f"{__package__}.{_PARSERS[media_type]}")(data)
    return text


def _zip_type(data: bytes) -> str:
    from app.content.reading.package import Package

    package = Package(data)
    if "mimetype" in package and "META-INF/manifest.xml" in package:
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise refusals.encrypted()
        if (media_type := package.read("mimetype").decode().strip().removesuffix("-template")) in _CONVERSIONS:
            return media_type
    elif main := package.main_part():
        if main.endswith(".bin"):
            return XLSB
        if (root := package.root_name(main)) in _MAIN_PART_ROOTS:
            return _MAIN_PART_ROOTS[root]
    elif "OFD.xml" in package:
        raise refusals.unsupported("OFD, unless exported as a PDF,")
    raise refusals.unsupported("This kind of archive")


def _ole_type(data: bytes) -> str:
    from olefile import OleFileIO

    with OleFileIO(io.BytesIO(data)) as storage:
        if storage.exists("EncryptedPackage") or storage.exists("EncryptedSummary"):
            raise refusals.encrypted()
        if storage.exists("WordDocument"):
            if storage.openstream("WordDocument").read(12)[11] & 1:  # fEncrypted, in [MS-DOC] FibBase
                raise refusals.encrypted()
            return DOC
        if storage.exists("Workbook") or storage.exists("Book"):
            return XLS
        if storage.exists("PowerPoint Document"):
            return PPT
    raise refusals.unsupported()
