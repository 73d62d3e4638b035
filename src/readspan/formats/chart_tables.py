"""A chart on a slide or in a Word file, as its title and a table of the values that it stores."""

from collections.abc import Iterator

from readspan.formats.number_formats import shown_number
from readspan.formats.office import A, Element, Package, R
from readspan.formats.parts import Part
from readspan.formats.tables import TableCell, table_parts
from readspan.text.blocks import Kind


def chart_parts(package: Package, part: str, holder: Element) -> Iterator[Part]:
    """Read the charts that stand in `holder`, an element of `part`."""
    shown = {chart.get(f"{R}id") for chart in holder.iter("{*}chart")}
    for link, chart in package.links(part, "chart").items() if shown else ():
        if link in shown:
            yield from _chart(package.xml(chart))


def _chart(chart: Element) -> Iterator[Part]:
    for title in chart.iter("{*}title"):
        for line in title.iter(f"{A}p", "{*}v"):
            yield Part(Kind.PARAGRAPH, "".join(t.text or "" for t in line.iter(f"{A}t", "{*}v")))
    names, rows = [""], dict[tuple[int, str], dict[int, str]]()
    for column, series in enumerate(chart.iter("{*}ser"), 1):
        names.append(" ".join(name.text or "" for name in series.iterfind("{*}tx//{*}v")))
        categories = _points(series, "cat") or _points(series, "xVal")
        for at, value in (_points(series, "val") or _points(series, "yVal")).items():
            category = categories.get(at, "")
            rows.setdefault((at, category), {0: category})[column] = value
    table = [names, *([row.get(at, "") for at in range(len(names))] for row in rows.values())]
    yield from table_parts([list(map(TableCell.of, row)) for row in table], 1)


def _points(series: Element, name: str) -> dict[int, str]:
    """Give a series's values or categories by their places, each after any group that it is in."""
    levels = series.findall(f"{{*}}{name}//{{*}}lvl") or series.findall(f"{{*}}{name}")
    code = series.findtext(f"{{*}}{name}//{{*}}formatCode") or "General"
    is_number = series.find(f"{{*}}{name}//{{*}}formatCode") is not None or name != "cat"
    points: dict[int, str] = {}
    for level in levels:  # The innermost comes first.
        texts = {int(pt.get("idx")): pt.findtext("{*}v") or "" for pt in level.iter("{*}pt")}
        group = ""
        for at in sorted(points):
            group = texts.get(at, group)
            points[at] = f"{group} {points[at]}"
        points = points or texts
    return {at: shown_number(text, code) if is_number else text for at, text in points.items()}
