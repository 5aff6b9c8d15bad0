import random

from domain.knowledge.passages import PASSAGE_BYTES, Place, cut


def test_a_passage_lies_on_one_page_and_knows_its_headings():
    text = "[Page 1]\n# Travel\n## Hotels\nUp to 600.\n## Meals\n100 a day.\n```\n# no heading\n```\n[Page 2]\nThe end."
    assert [(passage.place.name, passage.section) for passage in cut(text)] == [
        ("1", "Travel › Hotels"),
        ("1", "Travel › Meals"),
        ("2", ""),
    ]


def test_rows_keep_their_column_names():
    rows = "".join(f"| {n} | item {n} | 9 |\n" for n in range(2, 200))
    passages = list(cut(f"[Sheet 价目]\n| | A | B |\n|-|-|-|\n| 1 | 品名 | 单价 |\n{rows}"))
    assert len(passages) > 3
    assert all("品名" in passage.text and passage.place == Place("sheet", "价目") for passage in passages)


def test_no_text_is_lost_and_no_passage_is_long():
    chance = random.Random(1)
    bits = ["word ", "报销", "。", ". ", "\n", "\n# ", "\n| ", "x" * 700, "𠀀" * 300, "\r\n", "，", "\n```"]
    for _ in range(300):
        text = "".join(chance.choices(bits, k=chance.randint(0, 80)))
        passages = [passage.text for passage in cut(text)]
        kept = iter("".join(passages))
        assert all(character in kept for character in "".join(text.split()))
        assert all(0 < len(passage.encode()) <= 1.4 * PASSAGE_BYTES for passage in passages)
