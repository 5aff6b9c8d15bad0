from datetime import UTC, datetime
from uuid import uuid4

import pytest

from domain.memory.memories import Memory
from domain.memory.recollection import Indexed, Recollection

TEXTS = [
    "我的报销单寄往杭州西湖办公室",
    "我的主管是王芳",
    "我的周报在周五下午提交",
    "我对花生过敏",
    "我的表格都用宋体",
    "My invoices go to the Berlin office",
    "My manager is the head of sales",
    "The weekly meeting is in the blue room",
]


def recollection(texts):
    return Recollection(Indexed.of(Memory(uuid4(), 1, text, uuid4(), None, datetime.now(UTC))) for text in texts)


@pytest.mark.parametrize(
    ("question", "best"),
    [
        ("我的报销单寄到哪里？", 0),
        ("谁是我的主管", 1),
        ("订餐要注意什么过敏原", 3),
        ("Where is the invoice going?", 5),
        ("Which room do we meet in?", 7),
        ("无关。" * 50_000 + "周报什么时候交", 2),
    ],
    ids=range(6),
)
def test_the_memory_that_answers_comes_first(question, best):
    assert recollection(TEXTS).relevant(question)[0].text == TEXTS[best]


def test_a_few_memories_are_all_relevant_and_of_many_only_matches_are():
    assert [memory.text for memory in recollection(TEXTS[:6]).relevant("hello")] == TEXTS[:6]
    assert recollection(TEXTS).relevant("hello") == []
    assert len(recollection(TEXTS).relevant("我的 my the", limit=3)) == 3
