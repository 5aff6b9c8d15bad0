"""Named styles, so that a reader can restyle a document and navigate by its headings. Lengths are in twips."""

from app.content.writing.package import Element
from app.content.writing.word.markup import border, shading, w


def font(chinese: str, points: float, latin: str = "Times New Roman", *, bold: bool = False) -> Element:
    faces = w("rFonts", ascii=latin, hAnsi=latin, eastAsia=chinese, cs=latin)
    return w("rPr", faces, *([w("b")] if bold else []), w("sz", val=round(points * 2)))


def style(name: str, letters: Element | None, *properties: Element) -> Element:
    """A paragraph style. Its id is its name without spaces."""
    names = w("name", val=name), w("basedOn", val="Normal"), w("qFormat")
    looks = [w("pPr", *properties), *([] if letters is None else [letters])]
    return w("style", *names, *looks, type="paragraph", styleId=name.title().replace(" ", ""))


def heading(level: int, letters: Element, *properties: Element) -> Element:
    element = style(f"heading {level}", letters, w("keepNext"), *properties, w("outlineLvl", val=level - 1))
    element.insert(2, w("next", val="BodyText"))
    return element


def common(letters: Element, *properties: Element) -> list[Element]:
    """The styles that all layouts share, on the given defaults."""
    letters.append(w("lang", val="en-US", eastAsia="zh-CN"))
    sides = ("top", "left", "bottom", "right", "insideH", "insideV")
    padding = [w(side, w=40 if side in ("top", "bottom") else 100, type="dxa") for side in sides[:4]]
    grid = w("tblPr", w("tblBorders", *(border(side, 4, "808080") for side in sides)), w("tblCellMar", *padding))
    link = w("rPr", w("color", val="0563C1"), w("u", val="single"))
    code = w("rPr", w("rFonts", ascii="Consolas", hAnsi="Consolas"), shading("F2F2F2"))
    single = w("spacing", before=60, after=160, line=240, lineRule="auto")
    return [
        w("docDefaults", w("rPrDefault", letters), w("pPrDefault", w("pPr", w("widowControl"), *properties))),
        w("style", w("name", val="Normal"), w("qFormat"), type="paragraph", styleId="Normal", default=1),
        w("style", w("name", val="Hyperlink"), link, type="character", styleId="Hyperlink"),
        w("style", w("name", val="Inline Code"), code, type="character", styleId="InlineCode"),
        w("style", w("name", val="Table Grid"), grid, type="table", styleId="TableGrid"),
        style("Code", font("宋体", 9.5, "Consolas"), shading("F2F2F2"), single),
        style(
            "Rule", None, w("pBdr", border("bottom", 6, "A6A6A6")), w("spacing", after=160, line=120, lineRule="exact")
        ),
        style("Gap", None, w("spacing", line=160, lineRule="exact")),
    ]
