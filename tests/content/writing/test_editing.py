import random
import re
import shutil
import subprocess
from datetime import datetime
from io import BytesIO
from zipfile import ZipFile

import docx
import openpyxl
import pytest
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from app.content.writing import fill_cells, render, replace_text
from app.content.writing.replacer import Replacer
from domain.errors import Invalid

BOX = "<w:txbxContent><w:p><w:r><w:t>{{名}}</w:t></w:r></w:p></w:txbxContent>"
ODD_PLACES = f"""<w:p {nsdecls("w")} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
<w:hyperlink w:anchor="a"><w:r><w:t>{{{{名}}}}</w:t></w:r></w:hyperlink>
<w:r><w:t>{{{{</w:t></w:r><w:del><w:r><w:tab/><w:delText>{{{{名}}}}</w:delText></w:r></w:del>
<w:ins><w:r><w:t>名}}}}</w:t></w:r></w:ins>
<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>
</w:p>"""


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def parts(data):
    with ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def workbook():
    with xlsxwriter.Workbook(file := BytesIO(), {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("报销 单"), book.add_format({"bold": True})
        sheet.set_column("F:F", 12, book.add_format({"num_format": "yyyy-mm-dd"}))
        sheet.set_column("G:G", 12, book.add_format({"num_format": 49}))
        sheet.write_row("A1", ["{{名}}", "{{名}}", "{{额}}"], bold)
        sheet.write_rich_string("A2", "致", bold, "{{", "名}}：")
        sheet.write_blank("B3", None, bold)
        sheet.write_formula("C3", "=SUM(B3,C1)", None, 999)
        sheet.merge_range("A5:B6", "", bold)
        sheet.data_validation("B3", {"validate": "integer", "criteria": ">", "value": 0})
        sheet.set_header("&C{{名}}&R&P")
        sheet.insert_textbox("J1", "{{名}}")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "='报销 单'!$B$3:$C$3"})
        sheet.insert_chart("J9", chart)
        other = book.add_worksheet("明细")
        other.add_table("A1:B2", {"name": "T", "data": [[1, 2]], "columns": [{"header": "单价"}, {"header": "数量"}]})
        other.write_formula("D1", "=SUM(T[单价])")
    return file.getvalue()


@pytest.fixture(scope="module")
def form():
    document = docx.Document()
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(0, 1))
    table.cell(1, 0).merge(table.cell(2, 0))
    table.cell(0, 2).paragraphs[0].add_run("请填写").font.size = Pt(9)
    table.cell(1, 1).paragraphs[0]._p.append(parse_xml(f"<w:pPr {nsdecls('w')}><w:rPr><w:b/></w:rPr></w:pPr>"))
    table.cell(2, 2).add_table(1, 1)
    document.add_table(1, 1)
    return saved(document)


def test_however_text_is_cut_the_result_is_that_of_the_whole():
    chance, replacements = random.Random(1), {"a": "b", "ab": "", "bca": "aaaa", "cc": "a"}
    for _ in range(500):
        pieces = ["".join(chance.choices("abc", k=chance.randrange(4))) for _ in range(6)]
        expected = re.sub("bca|ab|cc|a", lambda old: replacements[old[0]], "".join(pieces))
        assert "".join(Replacer(replacements).apply(pieces)) == expected


def test_text_is_replaced_wherever_a_document_shows_it():
    document = docx.Document()
    paragraph = document.add_paragraph("致 ")
    paragraph.add_run("{{").bold = True
    paragraph.add_run("名}} 甲乙")
    document.add_table(1, 1).cell(0, 0).text = "{{名}}"
    document.sections[0].header.paragraphs[0].text = document.sections[0].footer.paragraphs[0].text = "{{名}}"
    paragraph._p.addnext(parse_xml(ODD_PLACES))
    before = saved(document)

    after, counts = replace_text("a.docx", before, {"{{名}}": "<张&\x01\n三>", "甲": "乙", "乙": "甲", "无": ""})
    assert counts == {"{{名}}": 7, "甲": 1, "乙": 1, "无": 0}
    runs = docx.Document(BytesIO(after)).paragraphs[0].runs
    assert [(run.text, run.bold) for run in runs] == [("致 ", None), ("<张&\n三>", True), (" 乙甲", None)]
    assert re.findall(r"(\w+)>{{", b"".join(parts(after).values()).decode(errors="ignore")) == ["delText"]
    changed = {name for name, part in parts(before).items() if parts(after)[name] != part}
    assert changed == {"word/document.xml", "word/header1.xml", "word/footer1.xml"}


def test_finding_nothing_changes_nothing(form):
    assert replace_text("a.docx", form, {"无": "x"}) == (form, {"无": 0})


def test_a_workbook_template_keeps_all_but_its_text(workbook):
    after, counts = replace_text("a.xlsx", workbook, {"{{名}}": "=A&B", "{{额}}": "1200", "单价": "价格"})
    assert counts == {"{{名}}": 5, "{{额}}": 1, "单价": 1}
    sheet, other = openpyxl.load_workbook(BytesIO(after))
    assert [(cell.value, cell.data_type, cell.font.b) for cell in sheet[1][1:3]] == [
        ("=A&B", "s", True),
        (1200, "n", True),
    ]
    assert sheet["A2"].value == "致=A&B："
    assert sheet.data_validations.count == 1
    assert b"&amp;C=A&amp;&amp;B&amp;R&amp;P" in parts(after)["xl/worksheets/sheet1.xml"]
    assert (other["A1"].value, other.tables["T"].column_names[0], other["D1"].value) == (
        "价格",
        "价格",
        "=SUM(T[价格])",
    )
    assert all(parts(after)[name] == parts(workbook)[name] for name in ("xl/charts/chart1.xml", "xl/styles.xml"))


def test_cells_are_filled_in_their_own_style(workbook):
    cells = {"'报销 单'!b3": "5", "G4": "12", "F4": "2027-01-04", "A4": "=1+1", "A3": "007", "A1": "", "明细!A2": "3"}
    after = fill_cells("a.xlsx", workbook, cells)
    sheet, other = openpyxl.load_workbook(BytesIO(after))
    values = [sheet[cell].value for cell in ("B3", "G4", "F4", "A4", "A3", "A1")]
    assert values == [5, "12", datetime.fromisoformat("2027-01-04"), "=1+1", "007", None]
    assert sheet["B3"].font.b and sheet["A4"].data_type == "s" and other["A2"].value == 3
    order = re.findall(r'<c r="(\w)(\d)"', parts(after)["xl/worksheets/sheet1.xml"].decode())
    assert order == sorted(order, key=lambda cell: cell[::-1])
    assert openpyxl.load_workbook(BytesIO(after), data_only=True).active["C3"].value is None


def test_a_form_in_a_document_is_filled_in_its_own_fonts(form):
    after = fill_cells("a.docx", form, {"Table 1!C1": "张三", "table 1!B2": "甲\n乙", "Table 2!A1": "丙"})
    first, second = docx.Document(BytesIO(after)).tables
    assert [(run.text, run.font.size) for run in first.cell(0, 2).paragraphs[0].runs] == [("张三", Pt(9))]
    assert [(run.text, run.bold) for run in first.cell(1, 1).paragraphs[0].runs] == [("甲\n乙", True)]
    assert second.cell(0, 0).text == "丙"


@pytest.mark.parametrize(
    ("name", "address", "advice"),
    [
        ("a.xlsx", "无!A1", "报销 单, 明细"),
        ("a.xlsx", "A1:B2", "one cell"),
        ("a.xlsx", "ZZZ1", "one cell"),
        ("a.xlsx", "B6", "Fill A5"),
        ("a.xlsx", "C3", "formula"),
        ("a.xlsx", "明细!A1", "names a column"),
        ("a.docx", "B2", "has 2"),
        ("a.docx", "Table 1!B1", "Fill A1"),
        ("a.docx", "Table 1!A3", "Fill A2"),
        ("a.docx", "Table 1!A4", "3 rows"),
        ("a.docx", "Table 1!D1", "3 columns"),
        ("a.docx", "Table 1!C3", "another table"),
        ("a.pdf", "A1", "Only .docx"),
    ],
)
def test_a_wrong_address_gets_advice(workbook, form, name, address, advice):
    with pytest.raises(Invalid, match=advice):
        fill_cells(name, workbook if name == "a.xlsx" else form, {address: "x"})


def test_a_file_that_is_not_what_it_says_is_refused(workbook, form):
    for data in (b"", b"\xd0\xcf\x11\xe0", form[:-40], form[:900] + bytes(200) + form[1100:], workbook):
        with pytest.raises(Invalid, match="damaged"):
            replace_text("a.docx", data, {"a": "b"})


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_opens_the_files_and_calculates_again(workbook, tmp_path):
    def converted(name, data, ending):
        (source := tmp_path / name).write_bytes(data)
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        subprocess.run(["soffice", profile, "--convert-to", ending, "--outdir", tmp_path / "out", source], check=True)
        return next((tmp_path / "out").glob(f"{source.stem}.*")).read_bytes()

    filled = fill_cells("a.xlsx", converted("a.xlsx", workbook, "xlsx"), {"B3": "5", "C1": "7"})
    assert openpyxl.load_workbook(BytesIO(converted("b.xlsx", filled, "xlsx")), data_only=True).active["C3"].value == 12
    document, _ = replace_text("c.docx", render("c.docx", "1. a\n2. {{**x**}}\n\ntext\n\n1. c"), {"{{x}}": "b"})
    assert converted("c.docx", document, "txt:Text").decode("utf-8-sig").split() == [
        "1.",
        "a",
        "2.",
        "b",
        "text",
        "1.",
        "c",
    ]
