"""PPTX: each slide is a page under its title, with its notes. Hidden slides are left out."""

from collections import Counter
from collections.abc import Iterator

from readspan.formats.chart_tables import chart_parts
from readspan.formats.document import Document
from readspan.formats.equations import equation_text
from readspan.formats.numerals import numeral
from readspan.formats.office import FALLBACK, A, Element, M, Package, R, is_on
from readspan.formats.parts import Part, document_of, line_parts, on_page
from readspan.formats.raised import with_raised
from readspan.formats.tables import TableCell, table_parts
from readspan.text.blocks import Kind

_P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_TITLES = {"ctrTitle": Kind.TITLE, "title": Kind.HEADING}
_FURNITURE = ("sldNum", "dt", "hdr", "sldImg")
_HIDDEN_SHAPES = "//*[*/*[local-name()='cNvPr'][@hidden='1' or @hidden='true']]"
_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def parse(data: bytes) -> Document:
    package = Package(data)
    main, parts = package.main_part, list[Part]()
    slides = package.links(main)
    for number, entry in enumerate(package.xml(main).iterfind(f"{_P}sldIdLst/*"), 1):
        slide = package.xml(name := slides[entry.get(f"{R}id")])
        if is_on(slide.get("show", "1")):
            for hidden in slide.xpath(_HIDDEN_SHAPES):
                hidden.clear()
            own = sorted(_shapes(slide), key=lambda part: part.kind not in _TITLES.values())
            own += chart_parts(package, name, slide)
            for linked in package.linked(name, "diagramData", "notesSlide"):
                own += (p for p in _shapes(linked) if p.kind not in _TITLES.values())
            parts += on_page(number, own)
    return document_of(parts)


def _shapes(container: Element) -> Iterator[Part]:
    for shape in container:
        if shape.tag == FALLBACK:
            continue
        if shape.tag == f"{A}tbl":
            yield from _table(shape)
        elif shape.find(f"{A}p") is None:
            yield from _shapes(shape)
        else:
            place = container.find(f"*/{_P}nvPr/{_P}ph")
            yield from _body(shape, "" if place is None else place.get("type", "obj"))


def _body(body: Element, role: str) -> Iterator[Part]:
    paragraphs = body.findall(f"{A}p")
    if role in _TITLES:
        yield Part(_TITLES[role], " ".join(map(_text, paragraphs)), 1)
        return
    counts: Counter[int] = Counter()
    for paragraph in () if role in _FURNITURE else paragraphs:
        settings, text = paragraph.find(f"{A}pPr"), _text(paragraph)
        depth = 1 + (0 if settings is None else int(settings.get("lvl", 0)))
        bullets = {each.tag.removeprefix(A): each for each in paragraph.iterfind(f"{A}pPr/*")}
        counts = Counter({at: count for at, count in counts.items() if at <= depth})
        if (counted := bullets.get("buAutoNum")) is not None and text.strip():
            style = _STYLES.get(counted.get("type", "")[:7], "1")
            text = f"{numeral(int(counted.get('startAt', 1)) + counts[depth], style)}. {text}"
            counts[depth] += 1
        is_listed = role in ("obj", "body") and len(paragraphs) > 1 and "buNone" not in bullets
        yield from line_parts(text, depth if is_listed or "buChar" in bullets else None)


def _text(paragraph: Element) -> str:
    runs = []
    for run in paragraph:
        look = run.find(f"{A}rPr")
        look, words = {} if look is None else look.attrib, run.findtext(f"{A}t") or ""
        if run.tag == f"{A}br":
            runs.append(("\n", False))
        elif look.get("strike", "noStrike") == "noStrike":
            runs.append((words, look.get("baseline", "0")[0] not in "-0"))
            runs += ((equation_text(equation), False) for equation in run.iter(f"{M}oMath"))
    return with_raised(runs)


def _table(table: Element) -> Iterator[Part]:
    def cell(element: Element) -> TableCell:
        across, down = (int(element.get(name, 1)) for name in ("gridSpan", "rowSpan"))
        return TableCell(list(_shapes(element)), across, down)

    rows = [
        [cell(c) for c in row.iterfind(f"{A}tc") if not is_on(c.get("hMerge") or c.get("vMerge"))]
        for row in table.iterfind(f"{A}tr")
    ]
    has_header = any(is_on(each.get("firstRow")) for each in table.iterfind(f"{A}tblPr"))
    yield from table_parts(rows, int(has_header))
