"""Rich Text. striprtf's own reader keeps hidden and deleted text, so only its tables are used."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from striprtf.striprtf import charset_map, destinations, specialchars

from readspan.errors import UnreadableError
from readspan.formats.document import Document
from readspan.formats.parts import LISTS_PAGES, Part, document_of, paragraph_parts
from readspan.formats.raised import with_raised
from readspan.formats.tables import TableCell, table_parts
from readspan.text.blocks import Kind

DEEPEST = 1_000
# A word and its number, text with any bytes in hexadecimal, a sign, or a brace.
_TOKEN = re.compile(
    rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}]++)++)|\\(.)|([{}])", re.DOTALL
)
_BYTE = re.compile(rb"\\'(..)|[\r\n]")
_STYLE = re.compile(
    rb"\{[^{}]{0,200}?\\s(\d+)\b[^{}]{0,2000}?\s(?i:(title)|heading (\d)|(toc|contents) \d);\}"
)
_FONT = re.compile(rb"\\f(\d+)[^;{}]{0,80}?\\fcharset(\d+)")
_HIDING = ("v", "deleted", "strike", "striked", "mvfrom")
# These have text of their own, which is read after the body.
_APART = ("footnote", "header", "headerr", "footer", "footerr", "shptxt", "headerf", "footerf")
_ALWAYS_READ = (*_APART, "fldinst", "fldrslt", "listtext", "pntext", "shp", "shpinst")


@dataclass
class _Flow:
    """The body's text, or a note's, as far as it has been read."""

    parts: list[Part] = field(default_factory=list)
    runs: list[tuple[str, bool]] = field(default_factory=list)
    is_bold: bool = True
    is_item: bool = False
    cell: list[Part] = field(default_factory=list)
    row: list[list[Part]] = field(default_factory=list)
    merges: list[str] = field(default_factory=list)  # For each cell of the row, its word for one.
    table: list[list[TableCell]] = field(default_factory=list)


@dataclass
class _Group:
    """The formatting in force between a pair of braces."""

    flow: _Flow
    on: frozenset[str] = frozenset()  # The switches, such as "b" and "intbl".
    is_skipped: bool = False
    style: int = 0
    level: int = 0
    font: int = -1
    stand_ins: int = 1  # The characters after a Unicode one that are for older readers.


def parse(data: bytes) -> Document:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise UnreadableError("damaged: it does not begin as Rich Text does")
    return document_of(_Reading(data).parts())


class _Reading:
    def __init__(self, data: bytes) -> None:
        self._data, self._flows = data, [_Flow()]
        self._groups = [_Group(self._flows[0])]
        page = re.search(rb"\\ansicpg([1-9]\d+)", data)
        self._encoding = f"cp{int(page[1])}".replace("cp10000", "mac_roman") if page else "cp1252"
        self._fonts = {
            int(n): charset_map.get(int(c)) for n, c in _FONT.findall(data) if int(c) > 2
        }
        self._styles = {int(style[1]): style for style in _STYLE.finditer(data)}
        self._to_skip, self._has_own_first_page = 0, False

    def parts(self) -> Iterator[Part]:
        at, is_optional = 0, False
        while token := _TOKEN.search(self._data, at):
            (word, number, text, sign, brace), at = token.groups(), token.end()
            if brace:
                self._to_skip = 0
                if not self._follow_brace(brace):
                    break
            elif word == b"bin":
                at += max(int(number or 0), 0)
            elif self._groups[-1].is_skipped:
                pass
            elif text:
                raw = _BYTE.sub(lambda byte: bytes.fromhex((byte[1] or b"").decode()), text)
                raw, self._to_skip = raw[self._to_skip :], max(self._to_skip - len(raw), 0)
                encoding = self._fonts.get(self._groups[-1].font) or self._encoding
                self._add(raw.decode(encoding, "replace"))
            elif sign != b"*":
                name = (word or sign).decode("latin-1")
                self._follow(name, int(number or 1), is_optional=is_optional)
            is_optional = sign == b"*"
        body, *others = self._flows
        self._end_paragraph(_Group(body))
        yield from body.parts
        yield from dict.fromkeys(part for flow in others for part in flow.parts)

    def _follow_brace(self, brace: bytes) -> bool:
        """Open or close a group. Give False at the brace that ends the document."""
        if brace == b"{":
            self._groups.append(replace(self._groups[-1]))
            if len(self._groups) > DEEPEST:
                raise UnreadableError(f"too deeply nested: the limit is {DEEPEST:,} open braces")
        elif (ended := self._groups.pop()).flow is not self._groups[-1].flow:
            if "fldinst" not in ended.on:
                self._end_paragraph(replace(ended, on=ended.on - {"intbl"}))
            elif LISTS_PAGES.match("".join(text for text, _ in ended.flow.runs)):
                self._groups[-1].is_skipped = True
        return len(self._groups) > 1

    def _follow(self, word: str, number: int, *, is_optional: bool) -> None:
        group = self._groups[-1]
        flow = group.flow
        match word:
            case _ if (word in destinations or is_optional) and word not in _ALWAYS_READ:
                group.is_skipped = True
            case "titlepg":
                self._has_own_first_page = True
            case "headerf" | "footerf" if not self._has_own_first_page:
                group.is_skipped = True
            case _ if word in _APART or word == "fldinst":
                group.flow, group.on = _Flow(), group.on - {"super", "intbl"} | {word}
                self._flows += [group.flow] * (word in _APART)
            case "listtext" | "pntext":
                flow.is_item = True
            case "u":
                self._add(chr(number % 0x10000))
                self._to_skip = group.stand_ins
            case "uc":
                group.stand_ins = number
            case "f":
                group.font = number
            case "s":
                group.style = number
            case "outlinelevel":
                group.level = number + 1 if number < 9 else 0
            case "pard":
                group.on, group.style, group.level = group.on - {"intbl"}, 0, 0
            case "plain":
                group.on, group.font = group.on & {"intbl", "fldinst"}, -1
            case "nosupersub" | "sub" | "up":
                is_raised = word == "up" and number > 4
                group.on = group.on | {"super"} if is_raised else group.on - {"super"}
            case _ if word in ("b", "super", "intbl", *_HIDING):
                group.on = group.on | {word} if number else group.on - {word}
            case "par" | "sect" | "page" | "nestcell" | "\n" | "\r":
                self._end_paragraph(group)
            case "cell":
                self._end_paragraph(replace(group, on=group.on | {"intbl"}))
                flow.row.append(flow.cell)
                flow.cell = []
            case "trowd":
                flow.merges = [""]
            case "clmrg" | "clvmrg":
                flow.merges[-1:] = [word]
            case "cellx":
                flow.merges.append("")
            case "row":
                _end_row(flow)
            case _ if word in specialchars:
                self._add(specialchars[word])

    def _add(self, text: str) -> None:
        group = self._groups[-1]
        if group.on.isdisjoint(_HIDING):
            group.flow.runs.append((text, "super" in group.on))
            group.flow.is_bold &= "b" in group.on or not text.strip()

    def _end_paragraph(self, group: _Group) -> None:
        flow, style = group.flow, self._styles.get(group.style)
        _, is_title, level, is_contents = style.groups() if style else (None,) * 4
        # A character past the first 65,536 is written as two halves.
        text = with_raised(flow.runs).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if flow.is_item:  # A bullet is a sign of a symbol font, and then a tab.
            text = re.sub(r"^\s*[\Wo]?\t", "", text)
        depth = 1 if flow.is_item else None
        parts = paragraph_parts(text, int(level or group.level), depth, is_bold=flow.is_bold)
        shown = [] if is_contents else [Part(Kind.TITLE, text)] if is_title else list(parts)
        if "intbl" in group.on:
            flow.cell += shown
        else:
            flow.parts += [*table_parts(flow.table), *shown]
            flow.table = []
        flow.runs, flow.is_bold, flow.is_item = [], True, False


def _end_row(flow: _Flow) -> None:
    """Put a merged cell in each place that it covers."""
    above, row = flow.table[-1] if flow.table else [], list[TableCell]()
    for at, parts in enumerate(flow.row):
        merge = flow.merges[at] if at < len(flow.merges) else ""
        merged = above[at : at + 1] if merge == "clvmrg" else row[-1:] if merge else []
        row += merged or [TableCell(parts)]
    flow.table.append(row)
    flow.row = []
