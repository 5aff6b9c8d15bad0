"""Made-up Chinese and English, whose words are as unevenly common as real ones."""

import random
import string
from itertools import accumulate

_VOCABULARY = 20_000
_ZIPF = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))
_HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]

dice = random.Random(0)  # noqa: S311 - the same words every time
CHINESE = ["".join(dice.choices(_HAN, k=2)) for _ in range(_VOCABULARY)]
"""The commonest first."""
ENGLISH = ["".join(dice.choices(string.ascii_lowercase, k=dice.randint(3, 9))) for _ in range(_VOCABULARY)]


def tokens(count: int, *, chinese: bool = False) -> list[str]:
    """Words as a model would send them."""
    first, *rest = dice.choices(CHINESE if chinese else ENGLISH, cum_weights=_ZIPF, k=count)
    return [first, *(rest if chinese else (f" {word}" for word in rest))]


def prose(words: int, *, chinese: bool = False) -> str:
    return "".join(tokens(words, chinese=chinese))


def message() -> str:
    return prose(dice.randint(5, 75), chinese=dice.random() < 0.5)


def paragraphs(count: int) -> str:
    return "\n\n".join(message() for _ in range(count))
