"""Join a PDF's lines into paragraphs again, and tell its headings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from readspan.formats.parts import MONOSPACE, PAGE, Part
from readspan.formats.pdf.english import spellings, unwrapped_line
from readspan.formats.pdf.grids import Table, arranged
from readspan.formats.pdf.page_lines import Line
from readspan.formats.pdf.running import BARE_NUMBER, running_lines
from readspan.formats.tables import TableCell, table_parts
from readspan.text.blocks import Kind
from readspan.text.layout import UNRANKED, looks_like_heading
from readspan.text.lines import FULL, LEADER, runs_on

_BOLD = re.compile(r"bold|black|heavy|demi|medi\b|cmbx|sfbx", re.IGNORECASE)
# A column's width is that of its longest line within this many of the one in hand.
_NEIGHBOURS = 6
_SHORTEST_FULL_LINE = 30
# Lines this many times further apart than is usual for their size have a gap between them.
_GAP = 1.25
# A heading is this much larger than the body's text, and no longer than this.
_LARGER, _LONGEST_HEADING = 1.12, 160


def reflow(pages: Sequence[Sequence[Line]], written: list[Line]) -> Iterator[Part]:
    """Yield the pages' headings, paragraphs and tables.

    Each line is appended to `written`, and its index there is marked in the text as if it were a
    page's number. That is how `Traced` finds the line again.
    """
    lines = [line for page in pages for line in page]
    words = spellings(line.text for line in lines)
    blocks, looks = list(_blocks(pages)), _Looks(lines)

    def text_of(block: Sequence[Line]) -> str:
        texts = [unwrapped_line(a.text, b.text, words) for a, b in pairwise(block)]
        texts.append(block[-1].text)
        written.extend(block)
        numbered = enumerate(texts, len(written) - len(block))
        return "".join(f"{PAGE}{at}{PAGE}{text}" for at, text in numbered)

    title = looks.title(blocks)
    for before, block in pairwise([[], *blocks]):
        if isinstance(block, Table):
            rows = [[TableCell.of(text_of(c) if c else "") for c in row] for row in block.rows]
            yield from table_parts(rows, looks.has_header(block))
        elif block is title:
            yield Part(Kind.TITLE, text_of(block))
        elif looks.is_code(block):
            yield from (Part(Kind.CODE, text_of([line])) for line in block)
        elif level := looks.heading_level(block):
            yield Part(Kind.HEADING, text_of(block), level)
        else:
            is_close = (
                isinstance(before, list) and before and 0 < _pitch(before[-1], block[0]) < 1.5
            )
            yield Part(Kind.PARAGRAPH, text_of(block), continues=bool(is_close))


class _Looks:
    """Tell titles, headings and code by comparing their fonts with the body text's."""

    def __init__(self, lines: Sequence[Line]) -> None:
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        self._size = max(sizes, key=sizes.__getitem__, default=0.0)
        self._larger = sorted((s for s in sizes if s > _LARGER * self._size), reverse=True)
        self._is_typewritten = 2 * sum(_is_in(MONOSPACE, [line]) for line in lines) > len(lines)

    def title(self, blocks: Sequence[list[Line] | Table]) -> list[Line] | None:
        top = [b for b in blocks[:20] if isinstance(b, list) and b[0].page == 1]
        large = [b for b in top if b[0].size in self._larger and self.heading_level(b)]
        return max(large, key=lambda block: block[0].size, default=None)

    def is_code(self, block: Sequence[Line]) -> bool:
        return not self._is_typewritten and _is_in(MONOSPACE, block)

    def heading_level(self, block: Sequence[Line]) -> int:
        text = " ".join(line.text for line in block)
        if len(text) > _LONGEST_HEADING or not re.search(r"[^\W\d_]{3}", text):
            return 0
        is_label = ": " in text[:20] and block[0].size < 1.4 * self._size
        if block[0].size in self._larger and text[-1] not in ".,;" and not is_label:
            return min(self._larger.index(block[0].size) + 1, UNRANKED)
        stands_out = _is_in(_BOLD, block) or (text.isupper() and len(block) == 1)
        return UNRANKED + 2 if stands_out and looks_like_heading(text) else 0

    def has_header(self, table: Table) -> bool:
        first, *rest = ([line for cell in row for line in cell] for row in table.rows)
        return bool(rest) and _is_in(_BOLD, first) and not _is_in(_BOLD, rest[0])


def _is_in(font: re.Pattern[str], lines: Sequence[Line]) -> bool:
    return all(line.fonts and all(font.search(name) for _, name in line.fonts) for line in lines)


def _blocks(pages: Sequence[Sequence[Line]]) -> Iterator[list[Line] | Table]:
    """Group the lines. Headers and footers come last, each once, and bare page numbers never."""
    margins = running_lines(pages)
    flow = [each for page in pages for each in arranged([x for x in page if x not in margins])]
    body = [line for line in flow if isinstance(line, Line)]
    pitches = Counter(round(_pitch(a, b), 1) for a, b in pairwise(body) if 0.8 < _pitch(a, b) < 3)
    usual = max(pitches, key=lambda pitch: (pitches[pitch], -pitch), default=1.2)
    continued = {
        following
        for at, (line, following) in enumerate(pairwise(body))
        if _continues(line, following, body[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS], usual)
    }
    blocks: list[list[Line] | Table] = []
    for each in flow:
        last = blocks[-1] if blocks else None
        if isinstance(each, Table):
            if isinstance(last, Table) and _goes_on(last, each):
                last.rows.extend(each.rows[_texts(each.rows[0]) == _texts(last.rows[0]) :])
            else:
                blocks.append(each)
        elif each in continued and isinstance(last, list):
            last.append(each)
        else:
            blocks.append([each])
    yield from blocks
    once = {x.text: x for page in reversed(pages) for x in reversed(page) if x in margins}
    worded = (line for line in once.values() if not BARE_NUMBER.fullmatch(line.text))
    yield from ([line] for line in sorted(worded, key=lambda line: line.page))


def _goes_on(table: Table, following: Table) -> bool:
    """Whether a table runs on over the end of a page."""
    last, first = (next(filter(None, row))[0] for row in (table.rows[-1], following.rows[0]))
    return last.page < first.page and len(table.rows[0]) == len(following.rows[0])


def _texts(row: Sequence[Sequence[Line]]) -> list[str]:
    return [line.text for cell in row for line in cell]


def _pitch(line: Line, following: Line) -> float:
    is_same_page = line.page == following.page
    return (line.baseline - following.baseline) / max(line.size, 1) if is_same_page else -1.0


def _continues(line: Line, following: Line, near: Sequence[Line], usual_pitch: float) -> bool:
    pitch = _pitch(line, following)
    if LEADER.search(line.text):
        return False
    if _is_in(MONOSPACE, [line]) != _is_in(MONOSPACE, [following]) and line.text[-1] == ":":
        return False
    if line.fonts == following.fonts and line.size > 14 and 0 < pitch < 1.4 and len(line.text) > 15:
        return runs_on(line.text, following.text, is_full=True)  # A title of several lines.
    is_apart = pitch > _GAP * usual_pitch or line.fonts.isdisjoint(following.fonts)
    is_heading = _is_in(_BOLD, [line]) and not _is_in(_BOLD, [following])
    is_mid_sentence = following.text[0].islower() and line.text[-1] not in ".!?" and not is_heading
    if is_apart and not (is_mid_sentence and line.size <= 1.1 * following.size):
        return False
    column = [
        other
        for other in near
        if other.page == line.page and other.left < line.right and line.left < other.right
    ]
    left = min((other.left for other in column), default=line.left)
    right = max((other.right for other in column), default=line.right)
    first_word = (len(following.text.split(maxsplit=1)[0]) + 1) * line.size / 2
    is_wide = line.right + first_word - left > FULL * (right - left)
    is_full = is_wide and not is_apart and len(line.text) >= _SHORTEST_FULL_LINE
    return runs_on(line.text, following.text, is_full=is_full)
