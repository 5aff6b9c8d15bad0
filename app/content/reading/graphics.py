"""What can be said in text of the pictures, charts and diagrams in documents and slides."""

from app.content.reading import tables
from app.content.reading.package import Element, Package, Relation, attribute


def picture(element: Element) -> str:
    properties = element.find(".//cNvPr")
    description = "" if properties is None else " ".join(properties.get("descr", "").split())
    return f"[Picture: {description}]" if description else "[Picture]"


def linked(package: Package, relations: dict[str, Relation], reference: Element) -> str:
    """A chart or a diagram, each of which has a part of its own."""
    relation = relations.get(attribute(reference, "id") or attribute(reference, "dm"))
    if relation is None or relation.target not in package:
        return ""
    root = package.xml(relation.target)
    words = "; ".join(filter(None, ("".join(t.text or "" for t in p.iter("t")) for p in root.iter("p"))))
    if reference.tag == "chart":
        return f"[Chart] {words}".rstrip() + f"\n{_chart_table(root)}"
    return f"[Diagram] {words}"


def _chart_table(chart: Element) -> str:
    rows: list[list[str]] = []
    heading: list[str] = []
    for series in chart.iter("ser"):
        categories = _points(series, "cat") or _points(series, "xVal")
        values = _points(series, "val") or _points(series, "yVal")
        if (labels := ["", *(categories.get(index, "") for index in values)]) != heading:
            rows.append(heading := labels)
        rows.append([series.findtext("tx//v", ""), *values.values()])
    return tables.table(rows)


def _points(series: Element, tag: str) -> dict[str, str]:
    return {point.get("idx", ""): point.findtext("v", "") for point in series.iterfind(f"{tag}//pt")}
