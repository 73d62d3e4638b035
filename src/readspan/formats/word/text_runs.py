"""The text that a paragraph shows: not what is hidden, struck out or only a prompt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from readspan.formats.equations import equation_text
from readspan.formats.office import FALLBACK, Element, M, W, is_on
from readspan.formats.parts import CODE_END, CODE_START, LISTS_PAGES, MONOSPACE
from readspan.formats.raised import with_raised
from readspan.formats.word.styles import Properties, Styles, setting

_RUN, _BOX, _EQUATION = f"{W}r", f"{W}txbxContent", f"{M}oMath"
_CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}chart"
# What a tracked change took away, and a ruby's small print.
_GONE = (f"{W}del", f"{W}moveFrom", f"{W}rt", FALLBACK)
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# By a symbol's font and the last two digits of its code.
_SYMBOLS = {
    "wingdings": {"FE": "☑", "FD": "☒", "78": "☒", "A8": "☐", "6F": "☐", "71": "☐", "FC": "✓"},
    "wingdings 2": {"52": "☑", "53": "☒", "54": "☒", "51": "☒", "A3": "☐", "2A": "☐", "50": "✓"},
    "symbol": {"B0": "°", "B1": "±", "B4": "×", "A3": "≤", "B3": "≥", "6D": "μ", "57": "Ω"}
    | {"61": "α", "62": "β", "67": "γ", "64": "δ", "44": "Δ", "70": "π", "2D": "−", "B7": "•"},
}


@dataclass
class Shown:
    text: str = ""
    is_bold: bool = True  # All of it.
    size: int = 0  # Its smallest, in half points, where that is stated.
    boxes: list[Element] = field(default_factory=list)  # Text boxes and charts anchored in it.


def within(element: Element, *tags: str) -> Iterator[Element]:
    """Find the outermost elements with these tags, inside links, insertions and controls too."""
    for child in element:
        if child.tag in tags:
            yield child
        elif f"{W}tc" in tags and _is_prompt(child):  # An empty cell keeps its place in the row.
            yield from (cell.makeelement(cell.tag) for cell in within(child, *tags))
        elif child.tag not in _GONE and not _is_prompt(child):
            yield from within(child, *tags)


def drop_contents(body: Element) -> None:
    """Empty the fields that list headings, figures or words with their pages."""
    gone: list[Element] = []
    fields: list[tuple[int, list[str]]] = []  # Each open one's first run, and its instruction.
    runs = list(body.iter(_RUN))
    for at, run in enumerate(runs):
        for child in run.iterchildren(f"{W}fldChar", f"{W}instrText"):
            if (mark := child.get(f"{W}fldCharType")) == "begin":
                fields.append((at, []))
            elif fields and mark is None:
                fields[-1][1].append(child.text or "")
            elif fields and mark == "end":
                first, instruction = fields.pop()
                gone += runs[first:at] if LISTS_PAGES.match("".join(instruction)) else ()
    gone += (f for f in body.iter(f"{W}fldSimple") if LISTS_PAGES.match(f.get(f"{W}instr", "")))
    for element in gone:
        element.clear()


def shown_text(paragraph: Element, properties: Properties, styles: Styles) -> Shown:
    shown, pieces, sizes = Shown(), list[tuple[str, bool]](), []
    for run in within(paragraph, _RUN, _EQUATION):
        if run.tag == _EQUATION:
            pieces.append((equation_text(run), False))
            continue
        look = styles.of_run(run, properties)
        if any(is_on(look.get(name)) for name in ("vanish", "strike", "dstrike")):
            continue
        shown.boxes += within(run, _BOX, _CHART)
        text = "".join(_characters(child) for child in run)
        if look.get("name") != "placeholder text" and text:
            pieces.append(_piece(text, look))
        if text.strip():
            shown.is_bold &= is_on(look.get("b"))
            sizes.append(int(look["sz"]) if look.get("sz", "").isdigit() else 0)
    shown.text = with_raised(pieces).replace(CODE_END + CODE_START, "")
    shown.size = min(sizes, default=0)
    return shown


def _is_prompt(element: Element) -> bool:
    """Whether this is a control that nobody has filled in."""
    return element.tag == f"{W}sdt" and is_on(setting(element, "sdtPr", "showingPlcHdr"))


def _piece(text: str, look: Properties) -> tuple[str, bool]:
    """Give a run's text, marked if it is code, and whether it is raised."""
    lift = re.match(r"\d+", look.get("position", ""))
    if look.get("vertAlign") == "superscript" or (lift and int(lift[0]) > 4):
        return text, True
    return CODE_START + text + CODE_END if MONOSPACE.search(look.get("rFonts", "")) else text, False


def _characters(element: Element) -> str:
    match name := element.tag.removeprefix(W):
        case "t":
            return str(element.text or "")
        case "sym":
            symbols = _SYMBOLS.get(element.get(f"{W}font", "").lower(), {})
            return symbols.get(element.get(f"{W}char", "")[-2:].upper(), "")
        case "fldChar":
            return _form_field(element)
        case "ruby":
            return "".join(text.text or "" for text in within(element, f"{W}t"))
    return _CHARACTERS.get(name, "")


def _form_field(start: Element) -> str:
    """An old kind of check box or drop-down keeps its state in its settings, and has no text."""
    settings = start.findall(f"{W}ffData/{W}checkBox/*") or start.findall(f"{W}ffData/{W}ddList/*")
    values = {each.tag.removeprefix(W): each.get(f"{W}val", "1") for each in settings}
    if start.find(f"{W}ffData/{W}checkBox") is not None:
        return " ☒ " if is_on(values.get("checked", values.get("default"))) else " ☐ "
    entries = [each.get(f"{W}val", "") for each in settings if each.tag == f"{W}listEntry"]
    chosen = int(values.get("result", values.get("default", 0)))
    return "".join(entries[chosen : chosen + 1])
