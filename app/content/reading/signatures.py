"""What the first bytes of a file say that it is."""

import re

PDF = "application/pdf"
RTF = "application/rtf"
ZIP = "application/zip"
OLE = "application/x-ole-storage"

_SIGNATURES = {
    PDF: rb"(\xef\xbb\xbf)?\s*%PDF-",
    RTF: rb"\{\\rtf",
    ZIP: rb"PK(\x03\x04|\x05\x06)",
    OLE: rb"\xd0\xcf\x11\xe0",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG",
    "image/gif": rb"GIF8[79]a",
    "image/bmp": rb"BM....\0\0\0\0",
    "image/tiff": rb"II[*+]\0|MM\0[*+]",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavi[fs]",
    "image/heic": rb"....ftyp(he[iv][cxms]|mif1|msf1)",
}


def signature_type(name: str, data: bytes) -> str | None:
    head = data[:1024]
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return media_type
    # PDF viewers allow other bytes before the header, and some generators put them there.
    return PDF if suffix(name) == "pdf" and b"%PDF-" in head else None


def suffix(name: str) -> str:
    _, dot, ending = name.strip().lower().rpartition(".")
    return ending if dot else ""
