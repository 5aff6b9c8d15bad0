import io
import random
import struct
import subprocess
import sys

import pytest
from PIL import Image
from pillow_heif import register_heif_opener

from app.content.reading import MAX_FILE_BYTES, MAX_SCANS, Reader, scan_marker
from app.content.worker import Workers
from domain.errors import Invalid, TooLarge
from tests.content.office_files import fill_ledger, saved, word_file, workbook_file, zipped

register_heif_opener()

CSV = '编号,姓名,备注\n007,张三,"出差, 北京"\n008,李四,"两\n行"\n'


@pytest.fixture
async def reader():
    workers = Workers()
    yield Reader(workers)
    await workers.close()


def opened(picture):
    image = Image.open(io.BytesIO(picture.data))
    assert image.get_format_mimetype() == picture.media_type
    return image


def pages(count, format):
    page = Image.new("L", (60, 80), 128)
    return saved(page, format, save_all=True, append_images=[page] * (count - 1))


def pdf_file(content, annotations=""):
    def stream(text, entries=""):
        return f"<<{entries}/Length {len(text)}>>stream\n{text}\nendstream"

    fonts = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R{fonts}/Annots[{annotations}]>>",
        stream(content),
        stream("BT /F 9 Tf 2 2 Td (Li Ming) Tj ET", f"/Subtype/Form/BBox[0 0 90 20]{fonts}"),
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
async def test_the_variants_of_a_csv_read_alike(reader, encoding, delimiter):
    variant = CSV.replace(",", delimiter).replace(f"{delimiter} ", ", ").replace("\n", "\r\n")
    document = await reader.read("名单.CSV", variant.encode(encoding))
    assert (document.media_type, document.text) == ("text/csv", CSV)


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("sep=;\na;b\n", "a,b\n"),
        ("Costs, 2025\n\nitem;sum\ntea;1,5\n", '"Costs, 2025"\nitem,sum\ntea,"1,5"\n'),
        ('a,"b\nc,d\n', 'a,"b\nc,d\n'),
    ],
)
async def test_an_untidy_csv_loses_nothing(reader, typed, text):
    assert (await reader.read("a.csv", typed.encode())).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("lines", [3, 40_000])
async def test_chinese_at_the_end_of_english_text_survives(reader, encoding, lines):
    text = "a line of the log\n" * lines + "负责人：张三\n"
    assert (await reader.read("log", text.encode(encoding))).text == text


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
async def test_a_photo_is_made_upright_and_small(reader, format):
    photo = Image.new("RGB", (2000, 100), "white")
    photo.paste("black", (0, 0, 1000, 100))
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "A phone"
    document = await reader.read("photo.jpg", saved(photo, format, exif=exif.tobytes()))
    assert (document.media_type, document.text) == (f"image/{format.lower().replace('heif', 'heic')}", "")
    image = opened(document.picture)
    assert image.size == (78, 1568) and not image.getexif()
    assert image.getpixel((9, 9))[0] < 30 and image.getpixel((9, 1500))[0] > 220


@pytest.mark.parametrize(("mode", "colour", "seen"), [("RGBA", (0, 0, 0, 0), 255), ("I;16", 0x8000, 128)])
async def test_transparent_and_deep_images_look_the_same(reader, mode, colour, seen):
    document = await reader.read("a.png", saved(Image.new(mode, (8, 8), colour), "PNG"))
    assert opened(document.picture).getpixel((0, 0)) == (seen,) * 3


@pytest.mark.parametrize("format", ["PDF", "TIFF"])
async def test_scanned_pages_come_as_pictures_up_to_a_limit(reader, format):
    document = await reader.read("scan", pages(2, format))
    assert document.text == f"[Page 1]\n{scan_marker(1)}\n\n[Page 2]\n{scan_marker(2)}"
    assert list(document.scans) == [1, 2] and max(opened(document.scans[2]).size) <= 1568
    with pytest.raises(TooLarge, match=f"{MAX_SCANS + 1} scanned pages"):
        await reader.read("scan", pages(MAX_SCANS + 1, format))


async def test_a_stamped_scan_is_a_scan_and_a_blank_page_is_not(reader):
    stamped = "q 200 0 0 200 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q BT /F 9 Tf 9 9 Td (Scanned) Tj ET"
    assert list((await reader.read("a.pdf", pdf_file(stamped))).scans) == [1]
    assert (await reader.read("a.pdf", pdf_file(""))).text == "[Page 1]"


async def test_a_filled_form_shows_what_was_typed(reader):
    field = "<</Type/Annot/Subtype/Widget/FT/Tx/T(name)/V(Li Ming)/F 4/Rect[60 98 150 118]/AP<</N 5 0 R>>>>"
    document = await reader.read("form.pdf", pdf_file("BT /F 9 Tf 9 100 Td (Name:) Tj ET", field))
    assert document.text.split() == ["[Page", "1]", "Name:", "Li", "Ming"]


def declaring_3_gb(archive):
    at = archive.index(b"PK\x01\x02") + 24
    return archive[:at] + struct.pack("<I", 3 << 30) + archive[at + 4 :]


def compound_file(stream):
    """The least that holds a stream of that name: a header, one sector of the allocation table, one of entries."""

    def entry(name, kind, child):
        spelled = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiQ", spelled, len(spelled), kind, 1, -1, -1, child, -2, 0)

    fields = struct.pack("<16x5H6x10i", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    header = (bytes.fromhex("d0cf11e0a1b11ae1") + fields).ljust(512, b"\xff")
    entries = entry("Root Entry", 5, 1) + entry(stream, 2, -1)
    return header + struct.pack("<2i", -3, -2).ljust(512, b"\xff") + entries.ljust(512, b"\0")


def fill_far_corners(book):
    sheet = book.add_worksheet()
    sheet.write("A1", 1)
    sheet.write("XFD1048576", 1)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.txt", lambda: b"", "empty"),
        ("a.txt", lambda: bytes(MAX_FILE_BYTES + 1), "too_large"),
        ("a.bin", lambda: random.Random(1).randbytes(5000), "unsupported"),
        ("a.zip", lambda: zipped({"a.txt": "text"}), "unsupported"),
        ("a.msg", lambda: compound_file("Mail"), "unsupported"),
        ("a.docx", lambda: compound_file("EncryptedPackage"), "encrypted"),
        ("a.odt", lambda: zipped({"mimetype": "", "META-INF/manifest.xml": "<encryption-data/>"}), "encrypted"),
        ("a.docx", lambda: random.Random(1).randbytes(5000), "damaged"),
        ("a.docx", lambda: word_file("")[:3000], "damaged"),
        ("a.xlsx", lambda: workbook_file(fill_ledger)[:-100], "damaged"),
        ("a.pdf", lambda: b"%PDF-1.7\nnothing", "damaged"),
        ("a.png", lambda: saved(Image.effect_noise((99, 99), 50), "PNG")[:900], "damaged"),
        ("a.png", lambda: saved(Image.new("1", (16000, 16000)), "PNG"), "too_many_pixels"),
        ("a.docx", lambda: declaring_3_gb(word_file("")), "too_large_unpacked"),
        ("a.xlsx", lambda: workbook_file(fill_far_corners), "too_complex"),
    ],
)
async def test_a_file_that_cannot_be_read_is_told_why(reader, name, make, cause):
    with pytest.raises(TooLarge if cause.startswith("too_") else Invalid) as refused:
        await reader.read(name, make())
    assert refused.value.code == f"file.{cause}"


def test_importing_the_reader_imports_no_parser():
    script = "import sys, app.content.reading; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"chardet", "lxml", "PIL", "pypdfium2", "python_calamine"} & set(modules)
