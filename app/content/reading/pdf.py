"""PDF files: the text of each page, or its picture where it has none."""

from contextlib import closing

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from app.content.reading import images, refusals
from app.content.reading.document import Document, Picture, scan_marker
from app.content.reading.limits import check_scans
from app.content.reading.signatures import PDF

# A scanner may stamp a page number or its own name on a page, which does not make a text layer.
_STAMP_CHARACTERS = 50


def read(data: bytes) -> Document:
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise (refusals.encrypted() if locked else refusals.damaged()) from None
    parts, scanned = [], []
    for number in range(1, len(pdf) + 1):
        with closing(_page(pdf, number)) as page:
            text = _text(page)
            if _is_scan(page, text):
                scanned.append(number)
                text = f"{scan_marker(number)}\n{text}"
        parts.append(f"[Page {number}]\n{text}".rstrip())
    check_scans(len(scanned))
    return Document.of(PDF, "\n\n".join(parts), scans={number: _picture(pdf[number - 1]) for number in scanned})


def _page(pdf: pdfium.PdfDocument, number: int) -> pdfium.PdfPage:
    page = pdf[number - 1]
    if not raw.FPDFPage_GetAnnotCount(page):
        return page
    # What was typed into a form becomes part of the page's text once the page is flattened and loaded again.
    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    page.close()
    return pdf[number - 1]


def _text(page: pdfium.PdfPage) -> str:
    text: str = page.get_textpage().get_text_range()
    return text.replace("\r\n", "\n").replace("\ufffe", "-").strip()  # PDFium's mark for a hyphen at a line's end


def _is_scan(page: pdfium.PdfPage, text: str) -> bool:
    if not text:
        return bool(raw.FPDFPage_CountObjects(page))  # a blank page has nothing to show
    if len(text) > _STAMP_CHARACTERS:
        return False
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > page.get_width() * page.get_height() / 2)


def _picture(page: pdfium.PdfPage) -> Picture:
    with closing(page):
        scale = (images.MAX_SIDE - 0.5) / max(page.get_size())  # the size in pixels is rounded up
        return images.jpeg(page.render(scale=scale).to_pil().convert("RGB"))
