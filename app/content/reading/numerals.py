"""A list item's number, in the formats of Word's `numFmt`."""

_DIGITS = "零一二三四五六七八九"
_LEGAL = str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟")
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
_ROMAN = dict(
    zip(
        ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"],
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
}


def numeral(number: int, format: str) -> str:
    if format == "none":
        return ""
    if not 0 < number < 10_000:
        return str(number)
    match format:
        case "decimalZero":
            return f"{number:02}"
        case "decimalFullWidth":
            return str(number).translate(_FULL_WIDTH)
        case "upperLetter" | "lowerLetter":
            repeats, letter = divmod(number - 1, 26)
            return chr(ord("A" if format == "upperLetter" else "a") + letter) * (repeats + 1)
        case "upperRoman":
            return _roman(number)
        case "lowerRoman":
            return _roman(number).lower()
        case "chineseLegalSimplified":
            return _chinese(number).translate(_LEGAL)
        case _ if format.endswith(("Counting", "CountingThousand")):
            return _chinese(number).removeprefix("一" if 10 <= number < 20 else "")
    series = _SERIES.get(format, "")
    return series[number - 1] if number <= len(series) else str(number)


def _roman(number: int) -> str:
    text = ""
    for letters, value in _ROMAN.items():
        count, number = divmod(number, value)
        text += letters * count
    return text


def _chinese(number: int) -> str:
    places = zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
    text = "".join("零" if digit == "0" else _DIGITS[int(digit)] + unit for digit, unit in places)
    return text.strip("零").replace("零零", "零")
