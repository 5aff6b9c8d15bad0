"""Office files for tests, made in memory or saved by LibreOffice."""

import io
import shutil
import subprocess
import zipfile
from datetime import date, datetime

import docx
import pptx
import pytest
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")

_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        **{name: name for name in ("office", "text", "style", "table")},
        "draw": "drawing",
        "svg": "svg-compatible",
    }.items()
)


def flat_odt(body):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {_NAMESPACES} xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xlink="http://www.w3.org/1999/xlink"
 office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text">
<office:automatic-styles><style:page-layout style:name="page"/><text:list-style style:name="clauses">
 <text:list-level-style-number text:level="1" style:num-format="一, 二, 三, ..." style:num-suffix="、"/>
 <text:list-level-style-number text:level="2" style:num-format="a" style:num-prefix="(" style:num-suffix=")"/>
</text:list-style></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">
 <style:header><text:p>内部资料</text:p></style:header><style:footer><text:p>Finance office</text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>{body}</office:text></office:body></office:document>""".encode()


_BY_LI = "<office:change-info><dc:creator>Li</dc:creator><dc:date>2025-01-01T00:00:00</dc:date></office:change-info>"
POLICY = flat_odt(f"""
<text:tracked-changes>
 <text:changed-region text:id="old"><text:deletion>{_BY_LI}<text:p>300</text:p></text:deletion></text:changed-region>
 <text:changed-region text:id="new"><text:insertion>{_BY_LI}</text:insertion></text:changed-region>
</text:tracked-changes>
<text:h text:outline-level="1">差旅制度</text:h>
<text:p>Limit: <text:change text:change-id="old"/><text:change-start text:change-id="new"/>500<text:change-end
 text:change-id="new"/> yuan<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation
 ><text:note-body><text:p>Per night.</text:p></text:note-body></text:note></text:p>
<text:list text:style-name="clauses">
 <text:list-item><text:p>交通</text:p><text:list><text:list-item><text:p>Train</text:p></text:list-item></text:list>
 </text:list-item><text:list-item><text:p>住宿</text:p></text:list-item></text:list>
<table:table><table:table-column table:number-columns-repeated="2"/>
 <table:table-row><table:table-cell table:number-rows-spanned="2"><text:p>北京</text:p></table:table-cell>
  <table:table-cell><text:p>a|b</text:p></table:table-cell></table:table-row>
 <table:table-row><table:covered-table-cell/><table:table-cell><text:p>007</text:p></table:table-cell></table:table-row>
</table:table>
<text:p>End<office:annotation><dc:creator>Wang</dc:creator><text:p>Too low?</text:p></office:annotation><draw:frame
 text:anchor-type="paragraph" svg:width="4cm"><draw:text-box><text:p>Keep receipts</text:p></draw:text-box
 ></draw:frame></text:p>""")


def saved_by_libreoffice(folder, name, data, target):
    (original := folder / name).write_bytes(data)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", target, "--outdir", folder / "saved", original]
    subprocess.run(command, check=True, capture_output=True)
    return (folder / "saved" / f"{original.stem}.{target.partition(':')[0]}").read_bytes()


def saved(document, *arguments, **options):
    output = io.BytesIO()
    document.save(output, *arguments, **options)
    return output.getvalue()


def zipped(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return output.getvalue()


def word_file(body, numbering=""):
    document = docx.Document()
    document.element.body[:] = parse_xml(f"<w:body {nsdecls('w')}>{body}</w:body>")
    document.part.numbering_part.element[:] = parse_xml(f"<w:numbering {nsdecls('w')}>{numbering}</w:numbering>")
    return saved(document)


def workbook_file(fill):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        fill(book)
    return output.getvalue()


def fill_ledger(book):
    def shown_as(code):
        return book.add_format({"num_format": code})

    sheet = book.add_worksheet("费用")
    sheet.merge_range("B2:B3", "财务部")
    sheet.write_row("C2", ["007", 0.1 + 0.2, True])
    sheet.write("F2", date(2025, 3, 1), shown_as('yyyy"年"m"月"d"日"'))
    sheet.write("C3", 7, shown_as("000"))
    sheet.write("D3", 0.075, shown_as("0.0%"))
    sheet.write_formula("E3", "=C3*2", None, 14)
    sheet.write("F3", datetime.fromisoformat("2025-03-01 09:30"), shown_as("yyyy-mm-dd hh:mm"))
    sheet.write_row("B5", ["two\nlines", 13800138000])
    sheet.write_formula("D5", "=1/0", None, "#DIV/0!")
    sheet.write_comment("C2", "Check this")
    book.add_worksheet("Empty")
    hidden = book.add_worksheet("Rates")
    hidden.write("A1", 1.5)
    hidden.hide()


def slides_file():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "年度总结"
    slide.placeholders[1].text = "Sales grew"
    slide.notes_slide.notes_text_frame.text = "Thank the team"
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    box = (0, 0, 3_000_000, 2_000_000)
    shapes.add_group_shape().shapes.add_textbox(*box).text = "In a group"
    table = shapes.add_table(1, 2, *box).table
    table.cell(0, 0).text, table.cell(0, 1).text = "华北", "12"
    chart = CategoryChartData()
    chart.categories = ["Q1", "Q2"]
    chart.add_series("Sales", [3, 4])
    shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *box, chart)
    return saved(deck)
