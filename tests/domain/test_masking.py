import random
from itertools import pairwise

import pytest

from domain.thread.masking import Blocklist, Mask

MASK = Mask(
    Blocklist(["绝密计划", "计划书", "abab", "ＳＥＣＲＥＴ", " "]),
    frozenset({"sk-0123456789abcdef", "/srv/lobster/data"}),
    {"read_file": "Read file"},
)
UNTOUCHED = [
    "Call `read_file` or ``read_file``, read_file(x), gpd.read_file, read_files, my_read_file or read_file.py",
    "```python\nread_file = 1\nx = read_file\n```",
    "    read_file",
    "````md\n```\nread_file\n```\n````",
    "```\n~~~\nread_file\n```",
    "1. ```sh\n   read_file a\n   ```",
    "from utils import open_file, read_file\nreader = read_file\nmap(read_file, paths)",
    '{"name": "read_file"} or {"read_file": 1}',
    "fs::read_file, $read_file, self->read_file, <code>read_file</code>, https://a.cn/?op=read_file and docs#read_file",
    "Edit /etc/hosts or C:\\Windows\\win.ini, id 123e4567-e89b-12d3-a456-426614174000. 绝密",
]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("这是绝密计划书。", "这是*****。"),
        ("ababab Secret", "****** ******"),
        ("key sk-0123456789abcdef in `/srv/lobster/data/keys`", "key [hidden] in `[hidden]/keys`"),
        ("`a` then read_file. 用read_file", "`a` then Read file. 用Read file"),
        ("```a```\n```\nb\n```\nI used read_file (read_file).", "```a```\n```\nb\n```\nI used Read file (Read file)."),
        ('工具："read_file"', '工具："Read file"'),
        *[(text, text) for text in UNTOUCHED],
    ],
)
def test_masking_is_the_same_however_the_text_is_cut(text, shown):
    assert MASK.prose(text) == shown
    for seed in range(60):
        cuts = sorted(random.Random(seed).sample(range(1, len(text)), min(seed, len(text) - 1)))
        stream = MASK.stream()
        assert (
            "".join(stream.feed(text[a:b]) for a, b in pairwise([0, *cuts, None])) + stream.feed("", last=True) == shown
        )


def test_only_what_could_begin_a_match_is_held_back():
    assert [MASK.stream().feed(text) for text in ("你好绝", "你好", "then rea", "spread")] == [
        "你好",
        "你好",
        "then ",
        "spread",
    ]
