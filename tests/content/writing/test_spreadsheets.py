import csv
from datetime import datetime
from io import BytesIO, StringIO

import openpyxl
import pytest

from app.content.writing import render
from domain.errors import Invalid


def written(content):
    return openpyxl.load_workbook(BytesIO(render("表.xlsx", content)))


@pytest.mark.parametrize(
    ("text", "value", "shown_as"),
    [
        ("42", 42, "0"),
        ("-1,200.50", -1200.5, "#,##0.00"),
        ("12.5%", 0.125, "0.0%"),
        ("¥30", 30, '"¥"0'),
        ("13,800,138,000", 13_800_138_000, "#,##0"),
        ("2027-01-04", datetime.fromisoformat("2027-01-04"), "yyyy-mm-dd"),
    ],
)
def test_a_quantity_is_a_number_shown_as_it_was_written(text, value, shown_as):
    cell = written(f'值\n"{text}"').active["A2"]
    assert (cell.value, cell.number_format) == (value, shown_as)


def test_all_else_stays_text():
    texts = ["007", "13800138000", "+8613800138000", "110101199003071234", "0.12345678901234567", "1e5", "nan", "1-2"]
    texts += ["2027-02-30", "=1+1", "{=1+1}", "@SUM(A1)", "https://example.org", "<r>a&b</r>", "１２", "a\nb"]
    sheet = written(",".join("h" * len(texts)) + "\n" + ",".join(f'"{text}"' for text in texts)).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet[2]] == [(text, "s", None) for text in texts]


def test_a_column_of_codes_is_text_throughout():
    sheet = written("甲,联系电话,Paid\n007,62345678,5\n120,62345679,6").active
    assert [cell.value for cell in sheet[3]] == ["120", "62345679", 6]


def test_headings_name_sheets_and_other_text_is_kept():
    table = "\n| 名称 |\n|---|\n| **很长很长很长很长很长的名称**\x01 |\n\n"
    book = written(
        "".join(f"## {name}{table}" for name in ("收入/支出", "A", "a", "长" * 40, "'", "History")) + "单位：元"
    )
    assert book.sheetnames == ["收入 支出", "A", "a (2)", "长" * 31, "Sheet5", "History (2)"]
    sheet = book.worksheets[-1]
    assert [cell.value for cell in sheet["A"]] == ["名称", "很长很长很长很长很长的名称", None, "单位：元"]
    assert sheet["A1"].font.b and sheet.freeze_panes == "A2" and sheet.column_dimensions["A"].width > 26


def test_csv_has_a_byte_order_mark_and_no_formula():
    data = render("a.csv", '名称,值\n=1+1,-5\n" @a",-1.5%\n-2+3,"a,""b"""\n+cmd,-')
    assert data.startswith("\ufeff名称,值\r\n".encode())
    rows = list(csv.reader(StringIO(data.decode())))[1:]
    assert rows == [["'=1+1", "-5"], ["' @a", "-1.5%"], ["'-2+3", 'a,"b"'], ["'+cmd", "-"]]


@pytest.mark.parametrize(
    "content", ["| a | b |\n|---|---|\n| 1 | 2 |", "```csv\na,b\n1,2\n```", "\ufeffa, b\r\n1, 2\r\n"]
)
def test_a_table_may_come_in_several_forms(content):
    assert render("a.csv", content).decode("utf-8-sig") == "a,b\r\n1,2\r\n"


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.xlsx", "", "no table"),
        ("a.xlsx", 'a,"b\n1,2', "Close each quote"),
        ("a.xlsx", "|a|b|\n|1|2|", "under its header"),
        ("a.xlsx", "x" * 32_768, "32,767"),
        ("a.xlsx", "," * 16_384, "16,384"),
        ("a.csv", "|a|\n|-|\n\n|b|\n|-|", "one table"),
    ],
    ids=range(6),
)
def test_a_refusal_says_what_to_fix(name, content, advice):
    with pytest.raises(Invalid, match=advice):
        render(name, content)
