import json
import random
import threading
from datetime import date, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from app.content.reading import Reader, cells
from app.content.reading.numerals import numeral
from app.content.worker import Workers
from domain.errors import Invalid
from tests.content.office_files import (
    POLICY,
    fill_ledger,
    flat_odt,
    needs_libreoffice,
    saved_by_libreoffice,
    slides_file,
    word_file,
    workbook_file,
)

LEDGER = """[Sheet 费用]
|  | B | C | D | E | F |
|---|---|---|---|---|---|
| 2 | 财务部 | 007 | 0.3 | TRUE | 2025-03-01 |
| 3 | 财务部 | 007 | 7.5% | 14 | 2025-03-01 09:30:00 |
| 5 | two<br>lines | 13800138000 | #DIV/0! |  |  |
Merged: B2:B3
[Comment on C2] Check this

[Sheet Empty]

[Sheet Rates]
(hidden)
|  | A |
|---|---|
| 1 | 1.5 |"""


@pytest.fixture
async def reader():
    workers = Workers()
    yield Reader(workers)
    await workers.close()


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    return lambda name, data, target: saved_by_libreoffice(folder, name, data, target)


@needs_libreoffice
@pytest.mark.parametrize(
    ("target", "name", "media_type"),
    [("docx", "制度.doc", "wordprocessingml.document"), ("doc", "制度.wps", "msword"), ("rtf", "制度.doc", "rtf")],
)
async def test_a_policy_reads_as_word_shows_it_whatever_its_name(reader, save, target, name, media_type):
    document = await reader.read(name, save("policy.fodt", POLICY, target))
    assert document.media_type.endswith(media_type)
    text = document.text.replace("? ", "、 ") if target == "rtf" else document.text  # LibreOffice's RTF loses this mark
    for expected in [
        "[Header] 内部资料",
        "# 差旅制度",
        "Limit: 500 yuan[^1]\n一、 交通\n  (a) Train\n二、 住宿",
        "[Table 1]\n|  | A | B |\n|---|---|---|\n| 1 | 北京 | a\\|b |\n| 2 | 北京 | 007 |\nMerged: A1:A2",
        "Keep receipts",
        "[Footer] Finance office",
        "[^1]: Per night.",
        "[^comment1]: (Wang) Too low?",
    ]:
        assert text.count(expected) == 1, (expected, text)


@needs_libreoffice
async def test_linked_content_is_not_fetched(reader, save, tmp_path):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):  # every request is logged, here as an unsupported method
            asked.append(self.path)

    (neighbour := tmp_path / "neighbour.txt").write_text("not part of the upload")
    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        body = f"""<text:p>Own text<draw:frame svg:width="1cm" svg:height="1cm"><draw:image
            xlink:href="http://127.0.0.1:{site.server_port}/logo.png"/></draw:frame></text:p>
            <text:section text:name="linked"><text:section-source xlink:href="{neighbour.as_uri()}"
            text:filter-name="Text"/><text:p>As last saved</text:p></text:section>"""
        data = save("linked.fodt", flat_odt(body), "odt")
        asked.clear()
        document = await reader.read("linked.odt", data)
        site.shutdown()
    assert "Own text" in document.text and "As last saved" in document.text
    assert asked == []


def test_a_column_reads_the_same_in_bulk_as_cell_by_cell():
    values = [
        "",
        " 甲 ",
        "a|b",
        "x\ny",
        "007",
        1.0,
        0.1 + 0.2,
        1e-7,
        -2.5,
        1e15,
        1234567890123456.0,
        7,
        True,
        date(2025, 3, 1),
    ]
    shown = [
        "",
        "甲",
        "a\\|b",
        "x<br>y",
        "007",
        "1",
        "0.3",
        "1e-07",
        "-2.5",
        "1" + "0" * 15,
        "1234567890123456",
        "7",
        "TRUE",
        "2025-03-01",
    ]
    values += [datetime(2025, 3, 1, 9, 30), datetime(2025, 3, 1, 9, 29, 59, 999_000)]  # noqa: DTZ001
    shown += ["2025-03-01 09:30:00"] * 2
    for seed in range(300):
        picked = random.Random(seed).choices(range(len(values)), k=1 + seed % 6)
        assert cells.texts([values[at] for at in picked], {}, 0) == [shown[at] for at in picked]


async def test_an_old_format_names_what_it_needs(reader, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Invalid, match=r"needs LibreOffice.*\.docx"):
        await reader.read("old.rtf", rb"{\rtf1 Hello}")


async def test_lists_continue_restart_and_skip_deleted_items(reader):
    def item(list_id, depth, text, deleted=False):
        numbering = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
        run = f"<w:r><w:t>{text}</w:t></w:r>"
        if deleted:
            return f"<w:p><w:pPr>{numbering}<w:rPr><w:del/></w:rPr></w:pPr><w:del>{run}</w:del></w:p>"
        return f"<w:sdt><w:sdtContent><w:p><w:pPr>{numbering}</w:pPr>{run}</w:p></w:sdtContent></w:sdt>"

    numbering = """<w:abstractNum w:abstractNumId="0">
        <w:lvl w:ilvl="0"><w:start w:val="10"/><w:numFmt w:val="chineseCounting"/><w:lvlText w:val="第%1条"/></w:lvl>
        <w:lvl w:ilvl="1"><w:start w:val="1"/><w:isLgl/><w:lvlText w:val="%1.%2"/></w:lvl></w:abstractNum>
        <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
        <w:num w:numId="2"><w:abstractNumId w:val="0"/>
        <w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>"""
    items = [(1, 0, "a"), (1, 1, "b"), (1, 0, "gone", True), (1, 0, "c"), (1, 1, "d"), (2, 0, "e"), (2, 0, "f")]
    document = await reader.read("rules.docx", word_file("".join(item(*entry) for entry in items), numbering))
    assert document.text == "第十条 a\n  10.1 b\n第十一条 c\n  11.1 d\n第一条 e\n第二条 f"


@pytest.mark.parametrize(
    ("number", "format", "text"),
    [
        (105, "chineseCountingThousand", "一百零五"),
        (110, "chineseCountingThousand", "一百一十"),
        (21, "chineseLegalSimplified", "贰拾壹"),
        (14, "lowerRoman", "xiv"),
        (28, "upperLetter", "BB"),
        (3, "decimalEnclosedCircle", "③"),
        (21, "decimalEnclosedCircle", "21"),
    ],
)
def test_numerals(number, format, text):
    assert numeral(number, format) == text


async def test_a_workbook_keeps_what_its_cells_mean(reader):
    assert (await reader.read("ledger.xlsx", workbook_file(fill_ledger))).text == LEDGER


@needs_libreoffice
async def test_a_workbook_saved_by_libreoffice_reads_alike(reader, save):
    xlsx, xls = (save("ledger.xlsx", workbook_file(fill_ledger), target) for target in ("xlsx", "xls"))
    assert (await reader.read("ledger.xlsx", xlsx)).text == LEDGER
    old = await reader.read("ledger.et", xls)
    assert old.media_type == "application/vnd.ms-excel"
    assert "| 2 | 财务部 | 007 | 0.3 | TRUE | 2025-03-01 |\n| 3 | 财务部 |" in old.text


async def test_a_long_sheet_keeps_its_rows_and_formats_in_step(reader):
    def fill(book):
        book.add_worksheet().write_column("AB3", range(2500), book.add_format({"num_format": "00000"}))

    lines = (await reader.read("long.xlsx", workbook_file(fill))).text.splitlines()
    assert lines[1] == "|  | AB |"
    assert lines[3:] == [f"| {number + 3} | {number:05} |" for number in range(2500)]


def test_a_number_reads_alike_whatever_is_beside_it():
    chance = random.Random(1)
    for _ in range(5000):
        number = round(chance.uniform(-1, 1) * 10 ** chance.randint(-8, 22), chance.randint(0, 18))
        assert cells.texts([number], {}, 0)[0] == cells.texts([number, "text"], {}, 0)[0]


@pytest.mark.parametrize("target", [None, pytest.param("pptx", marks=needs_libreoffice)])
async def test_slides_come_with_their_notes_tables_and_charts(reader, save, target):
    data = save("deck.pptx", slides_file(), target) if target else slides_file()
    first, second = (await reader.read("deck.pptx", data)).text.split("\n\n")
    assert first.replace("- ", "") == "[Slide 1]\n# 年度总结\nSales grew\n[Notes] Thank the team"
    assert second.startswith("[Slide 2]\nIn a group\n| 华北 | 12 |")
    assert second.endswith("|  | Q1 | Q2 |\n|---|---|---|\n| Sales | 3 | 4 |")


@needs_libreoffice
async def test_old_slides_are_converted(reader, save):
    document = await reader.read("deck.dps", save("deck.pptx", slides_file(), "ppt"))
    assert document.media_type == "application/vnd.ms-powerpoint"
    assert "年度总结" in document.text and "[Notes] Thank the team" in document.text


@needs_libreoffice
async def test_a_pdf_reads_unless_it_needs_a_password_to_open(reader, save):
    def protected(switch, password):
        options = {switch: {"type": "boolean", "value": "true"}, password: {"type": "string", "value": "secret"}}
        return save("policy.fodt", POLICY, f"pdf:writer_pdf_Export:{json.dumps(options)}")

    restricted = protected("RestrictPermissions", "PermissionPassword")
    document = await reader.read("policy.pdf", restricted)
    assert b"/Encrypt" in restricted and document.scans == {}
    assert document.text.startswith("[Page 1]\n") and "Finance office" in document.text
    with pytest.raises(Invalid, match="encrypted"):
        await reader.read("policy.pdf", protected("EncryptFile", "DocumentOpenPassword"))
