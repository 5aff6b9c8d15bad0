import random
import re
from io import BytesIO
from pathlib import Path

import docx
import pytest

import app.skills
from app.content.writing import render
from domain.errors import Invalid

OFFICIAL = "---\nlayout: official\nissuer: 某市教育局\n{}\n---\n"


def written(content):
    return docx.Document(BytesIO(render("报告.DOCX", content)))


def lines(document):
    return [(one.style.name, one.text) for one in document.paragraphs if one.text]


def test_blocks_take_named_styles():
    document = written("---\ntitle: 报告: 2027\n---\n# 一\n### 三\n正文\n次行\n\n> 引文\n\n```\nif a:\n\tb\n```")
    assert lines(document) == [
        ("Title", "报告: 2027"),
        ("Heading 1", "一"),
        ("Heading 3", "三"),
        ("Body Text", "正文\n次行"),
        ("Quote", "引文"),
        ("Code", "if a:\n\tb"),
    ]
    assert document.styles["Heading 1"].element.xpath("w:rPr/w:rFonts/@w:eastAsia") == ["黑体"]


def test_bold_works_beside_chinese_punctuation_and_not_inside_numbers():
    [paragraph] = written("**注意：**请带**“证件”**，箱子30*40*50，138****1234或139****5678").paragraphs
    assert [run.text for run in paragraph.runs if run.bold] == ["注意：", "“证件”"]
    assert paragraph.text.endswith("30*40*50，138****1234或139****5678")


def test_each_list_counts_from_its_own_start():
    document = written("1. a\n   1. b\n      - c\n2. d\n\ntext\n\n1. e\n\ntext\n\n7. f")
    numbering, found = document.part.numbering_part.element, {}
    for paragraph in document.paragraphs:
        if marker := paragraph._p.xpath("w:pPr/w:numPr/*/@w:val"):
            level, number = marker
            path = f"w:abstractNum[@w:abstractNumId={number}]/w:lvl[@w:ilvl={level}]/*[position()<3]/@w:val"
            found[paragraph.text] = (number, level, *numbering.xpath(path))
    assert found == {
        "a": ("1", "0", "1", "decimal"),
        "b": ("2", "1", "1", "decimal"),
        "c": ("3", "2", "1", "bullet"),
        "d": ("1", "0", "1", "decimal"),
        "e": ("4", "0", "1", "decimal"),
        "f": ("5", "0", "7", "decimal"),
    }


def test_a_table_repeats_its_header():
    [table] = written("| 项目 | 金额 |\n|---|--:|\n| 甲<br>乙 | a\\|b |").tables
    assert [[cell.text for cell in row.cells] for row in table.rows] == [["项目", "金额"], ["甲\n乙", "a|b"]]
    assert [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in table.rows] == [True, False]


def test_html_is_text_and_only_web_links_are_links():
    document = written("<b>x</b> [站](https://example.org/) [盘](//host/共享) ![图](https://example.org/a.png)")
    assert document.paragraphs[0].text == "<b>x</b> 站 盘 (//host/共享) 图 (https://example.org/a.png)"
    assert [link.target_ref for link in document.part.rels.values() if link.is_external] == ["https://example.org/"]


def test_an_opening_rule_is_not_front_matter():
    assert [text for _, text in lines(written("---\n\n正文\n\n---\n结尾"))] == ["正文", "结尾"]


def test_the_official_layout():
    fields = "number: 教发〔2027〕1号\nto: [各区, 各校]\ndate: 2027-01-04\nattachments: [1. 名单, 2027.1报表]\ncc: 市府"
    document = written(OFFICIAL.format(fields) + "# 关于放假的通知\n甲\n乙\n## 一、时间\n### （一）寒假")
    assert [text for _, text in lines(document)] == [
        *("某市教育局文件", "教发〔2027〕1号", "关于放假的通知", "各区，各校：", "甲", "乙", "一、时间", "（一）寒假"),
        *("附件：1. 名单", "2. 2027.1报表", "某市教育局", "2027年1月4日"),
    ]
    assert ("Heading 1", "一、时间") in lines(document)
    assert document.tables[0].cell(0, 0).text == "抄送：市府。"
    [page] = document.sections
    assert round(page.page_width.mm - page.left_margin.mm - page.right_margin.mm) == 156
    assert round(page.page_height.mm - page.top_margin.mm - page.bottom_margin.mm) == 225
    assert page.footer.paragraphs[0].alignment != page.even_page_footer.paragraphs[0].alignment


@pytest.mark.parametrize("skill", ["meeting-minutes", "official-notice"])
def test_the_example_in_a_built_in_skill_can_be_written(skill):
    text = Path(app.skills.__file__).with_name("built_in").joinpath(skill, "SKILL.md").read_text()
    example = re.search(r"```markdown\n(.*?)```", text, re.DOTALL)[1]
    assert {"Title", "Heading 1", "Heading 2"} <= {style for style, _ in lines(written(example))}


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (OFFICIAL.format("subject: x"), "unknown field `subject`"),
        (OFFICIAL.format("to: x"), "needs title"),
        ("---\nlayout: fancy\n---\n", "layout: official"),
        ("---\ntitle: [a\n---\n", "line 2"),
        ("|a|b|\n|-|-|\n|1|2|3|", "more cells"),
        ("|a" * 64 + "|\n" + "|-" * 64 + "|", "63 columns"),
        ("- " * 10 + "x", "nested"),
        (">" * 200 + "x", "nested"),
    ],
)
def test_a_refusal_says_what_to_fix(content, advice):
    with pytest.raises(Invalid, match=advice):
        written(content)


def test_other_endings_are_text_unless_they_promise_another_format():
    assert render("a.md", "# 你好\r\n") == "# 你好\r\n".encode()
    with pytest.raises(Invalid, match=r"\.docx"):
        render("a.pdf", "x")


def test_any_text_gives_a_document_that_keeps_its_words():
    marks = [
        "\n",
        "\n\n",
        "- ",
        "1. ",
        "> ",
        "# ",
        "**",
        "*",
        "`a",
        "~~a",
        "<",
        "&",
        "\x00",
        "\x0b",
        "\ud800",
        "\uffff",
    ]
    marks += ["&#12;", "&#1;", "    ", "---\n", "[a](http://a/%01)", "[a](%01)", "![](%0b)", "\n-\n"]
    chance = random.Random(1)
    for round_ in range(60):
        content = "".join("".join(chance.choices(marks, k=3)) + f"词{number}。" for number in range(12))
        opening = OFFICIAL.format('title: "\\x01题"') if round_ % 2 else "首\n\n"
        text = "".join(text for _, text in lines(written(opening + content)))
        assert re.findall(r"词(\d+)", text) == list(map(str, range(12))), content
