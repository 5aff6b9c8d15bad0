import random
from itertools import pairwise

import pytest

from domain.errors import TooLarge
from domain.search.term_hashes import TermHasher
from domain.search.terms import (
    MAX_PASSAGES,
    MAX_QUERY_CHARACTERS,
    PASSAGE_CHARACTERS,
    Query,
    Terms,
    passage_at,
    passages,
    terms_of,
)


def finds(query, text):
    parsed = Query.parse(query)
    return any(parsed.terms <= terms_of(passage) and parsed.snippet(passage) for _, passage in passages(text))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("销", "差旅报销单"),
        ("报销", "差旅报销单"),
        ("旅报销单", "差旅报销单"),
        ("𠮷", "姓𠮷的人"),
        ("杭州 报销", "报销单寄往杭州"),
        ("approving", "It was Approved."),
        ("policy", "two POLICIES"),
        ("ＡＢＣ１２", "abc12"),
        ("abc", "请看ＡＢＣ文件"),
        ("cafe", "Cafe\u0301"),
        ("café", "CAFE"),
        ("2026", "FY2026预算"),
        ("Q3报告", "这是q3报告"),
        ("total", "grand_total"),
    ],
)
def test_what_is_found(query, text):
    assert finds(query, text)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("报销单", "报销了，销单了"),
        ("报销", "报，销"),
        ("cat", "category"),
        ("red car", "a red bus"),
        ("A12", "a box of 12"),
        ("007", "7"),
        ("?!", "what?!"),
    ],
)
def test_what_is_not(query, text):
    assert not finds(query, text)


def test_a_chinese_phrase_is_found_exactly_if_it_is_there():
    chance = random.Random(1)
    for _ in range(2000):
        text, phrase = (
            "".join(chance.choices("天地人，", k=12)),
            "".join(chance.choices("天地人", k=chance.randint(1, 5))),
        )
        assert finds(phrase, text) == (phrase in text)


def test_a_cut_between_passages_loses_no_phrase_and_splits_no_word():
    phrase = "".join(chr(0x4E00 + n) for n in range(MAX_QUERY_CHARACTERS))
    for before in range(PASSAGE_CHARACTERS - 300, PASSAGE_CHARACTERS + 5, 3):
        assert finds(phrase, "。" * before + phrase + "。" * 500)
        text = "." * before + "understand" + "." * 500
        assert set().union(*(terms_of(passage) for _, passage in passages(text))) == terms_of("understand")


@pytest.mark.parametrize("unit", ["a", "字", "\u0301", " ", "ﷺ"])
def test_passages_are_bounded_and_cover_any_text(unit):
    text, covered = unit * 50_000, 0
    for start, passage in passages(text):
        assert start <= covered and len(passage) < PASSAGE_CHARACTERS + 100 and passage == passage_at(text, start)
        covered = start + len(passage)
    assert covered == len(text)


def test_a_snippet_is_the_original_text_around_the_match():
    snippet = Query.parse("budget").snippet("……" * 100 + "甲" * 40 + "\nＢｕｄｇｅｔｓ" + "乙" * 200)
    assert snippet == "…" + "甲" * 29 + " Ｂｕｄｇｅｔｓ" + "乙" * 83 + "…"


def test_a_query_has_a_limit():
    with pytest.raises(TooLarge):
        Query.parse("字" * (MAX_QUERY_CHARACTERS + 1))


def test_a_huge_text_has_longer_passages_and_not_more():
    text = "word " * (MAX_PASSAGES * PASSAGE_CHARACTERS // 4) + "needle"
    cut = list(passages(text))
    assert len(cut) <= MAX_PASSAGES and cut[-1][1].endswith("needle")
    assert all(later < start + len(passage) for (start, passage), (later, _) in pairwise(cut))


def test_hashes_depend_on_the_key_and_on_the_whole_term():
    one, other = TermHasher(b"1" * 32), TermHasher(b"2" * 32)
    terms = sorted(terms_of(f"报销 budget {'x' * 40} {'x' * 41}"))
    assert one.hashes(terms).tolist() == one.hashes(terms[::-1]).tolist()[::-1]
    assert len({*one.hashes(terms), *other.hashes(terms)}) == 12


def test_texts_that_are_taken_together_keep_their_own_terms():
    texts, together = ["报销", "", "单据，发票 FY2026", "plain words", "𠮷"], Terms()
    for text in texts:
        together.add(text)
    terms, numbers = together.listed()
    assert [set(terms[numbers == number].tolist()) for number in range(len(texts))] == [*map(terms_of, texts)]
    assert [len(terms_of(text)) for text in texts] == [3, 0, 9, 2, 1] and len(terms) <= together.at_most
