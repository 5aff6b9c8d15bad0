"""How long large uploads take to become readable, what another person's reply feels, and what many at once cost."""

import io
import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZIP_DEFLATED, ZipFile

import xlsxwriter

from scripts.benchmarks.figures import Figure, at_most, ms_of, noted
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import STALL_MS, Site, open_site
from scripts.benchmarks.text import dice

_ROWS, _PAGES, _LINES, _AT_ONCE = 710_000, 500, 4_000_000, 10


def measure(plan: Plan) -> Iterator[Figure]:
    rows, pages = plan.sized(_ROWS), plan.sized(_PAGES)
    workbook = _workbook(rows)
    files = {
        f"A workbook of {len(workbook) / 1e6:.1f} MB": ("ledger.xlsx", workbook, str(rows)),
        f"A PDF of {pages} pages": ("rules.pdf", _pdf(pages), "Clause 49"),
    }
    with open_site() as site:
        site.turn(site.user.create("/threads"), "Hello.")
        for work, file in files.items():
            with site.live_reply() as gaps:
                ms = ms_of(_upload, site, *file)
            yield at_most(f"{work}, until it is readable", ms / 1000, 10, "s")
            yield at_most("Another person's reply meanwhile: the longest gap", max(gaps), STALL_MS, "ms")

        text, peak = b"one line of a long log\n" * plan.sized(_LINES), 0.0
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            uploads = [pool.submit(_upload, site, "log.txt", text, "long log") for _ in range(_AT_ONCE)]
            while not all(upload.done() for upload in uploads):
                peak = max(peak, site.megabytes())
                time.sleep(0.02)
        for upload in uploads:
            upload.result()
        yield noted(f"{_AT_ONCE} uploads of {len(text) / 1e6:.0f} MB at once: the server's peak", peak, "MB")


def _upload(site: Site, name: str, data: bytes, near_the_end: str) -> None:
    thread = site.user.create("/threads")
    file = site.user.ok("POST", f"/threads/{thread}/files", files={"file": (name, data)}, timeout=600)
    end = site.user.ok("GET", f"/files/{file['id']}/text", params={"offset": max(0, file["characters"] - 300)})
    assert near_the_end in end["text"], end


def _workbook(rows: int) -> bytes:
    """A ledger. Its rows are written as XML, since a library would take minutes."""
    shell, whole = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(shell, {"in_memory": True}) as book:
        sheet = book.add_worksheet("台账")
        sheet.write_number(0, 0, 0, book.add_format({"num_format": "yyyy-mm-dd"}))
        sheet.write_column(1, 0, [f"供应商{number}" for number in range(5000)])

    def row(n: int) -> str:
        cells = [f'<c r="A{n}"><v>{n}</v></c><c r="B{n}" s="1"><v>{45000 + n % 700}</v></c>']
        cells += [f'<c r="{column}{n}" t="s"><v>{dice.randrange(5000)}</v></c>' for column in "CDE"]
        cells += [f'<c r="{column}{n}"><v>{dice.randrange(10**7) / 100}</v></c>' for column in "FGHIJ"]
        return f'<row r="{n}">{"".join(cells)}</row>'

    with ZipFile(shell) as source, ZipFile(whole, "w", ZIP_DEFLATED) as target:
        for name in source.namelist():
            xml = source.read(name).decode()
            if name.endswith("sheet1.xml"):
                head, _, tail = re.split("</?sheetData>", xml.replace("A1:A5001", f"A1:J{rows}"))
                xml = f"{head}<sheetData>{''.join(map(row, range(1, rows + 1)))}</sheetData>{tail}"
            target.writestr(name, xml)
    return whole.getvalue()


def _pdf(pages: int) -> bytes:
    lines = "".join(f"(Clause {line}: {'travel is paid back within thirty days. ' * 3})' " for line in range(50))
    content = f"BT /F 9 Tf 15 TL 30 820 Td {lines}ET"
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{4 + page} 0 R" for page in range(pages))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{kids}]>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        *[f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 3 0 R/Resources{font}>>"] * pages,
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
