"""Join a PDF's lines into paragraphs again, and remember the page of every word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, zip_longest

from readspan.documents.formats.parts import PAGE, Part
from readspan.models.manifest import BUNDLED, VECTORS
from readspan.text.blocks import Kind
from readspan.text.lines import FULL, runs_on
from readspan.text.vectors import VectorTable

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:#|[ivx]{1,6})(?: ?(?:of|/) ?#)?\W*")
# A column's width is that of its longest line within this many of the one in hand.
_NEIGHBOURS = 6
_SHORTEST_FULL_LINE = 30
# Lines this many times further apart than is usual for their size have a gap between them.
_GAP = 1.25


@dataclass(frozen=True)
class Line:
    """Lengths are in points, and the baseline rises up the page."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    fonts: frozenset[tuple[float, bytes]]


def reflow(pages: Sequence[Sequence[Line]]) -> Iterator[Part]:
    words = {word for page in pages for line in page for word in _WORD.findall(line.text.lower())}
    for block in filter(None, _blocks(pages)):
        pieces = (
            f"{PAGE}{line.page}{PAGE}{_joined(line.text, following.text, words) if following else line.text}"
            for line, following in zip_longest(block, block[1:])
        )
        yield Part(Kind.PARAGRAPH, "".join(pieces))


def _blocks(pages: Sequence[Sequence[Line]]) -> Iterator[list[Line]]:
    """Group the lines. A header or footer waits for the end of a paragraph that it interrupts."""
    margins = _running_lines(pages)
    body = [line for page in pages for line in page if line not in margins]
    pitches = Counter(round(_pitch(a, b), 1) for a, b in pairwise(body) if 0.8 < _pitch(a, b) < 3)
    usual = max(pitches, key=lambda pitch: (pitches[pitch], -pitch), default=1.2)
    continued = {
        following
        for at, (line, following) in enumerate(pairwise(body))
        if _continues(line, following, body[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS], usual)
    }
    block: list[Line] = []
    waiting: list[list[Line]] = []
    for line in (line for page in pages for line in page):
        if line in margins:
            waiting.append([line])
        elif line in continued:
            block.append(line)
        else:
            yield from (block, *waiting)
            block, waiting = [line], []
    yield from (block, *waiting)


def _running_lines(pages: Sequence[Sequence[Line]]) -> set[Line]:
    """Find page numbers, and the lines that recur at the top or the bottom of pages."""
    patterns = {}
    for page in filter(None, pages):
        ordered = sorted(page, key=lambda line: line.baseline)
        for line in (*ordered[:2], *ordered[-2:]):
            patterns[line] = re.sub(r"\d+", "#", line.text.lower()), round(line.baseline / 3)
    counts = Counter(patterns.values())
    return {
        line
        for line, pattern in patterns.items()
        if counts[pattern] > 1 or _PAGE_NUMBER.fullmatch(pattern[0])
    }


def _pitch(line: Line, following: Line) -> float:
    is_same_page = line.page == following.page
    return (line.baseline - following.baseline) / max(line.size, 1) if is_same_page else -1.0


def _continues(line: Line, following: Line, near: Sequence[Line], usual_pitch: float) -> bool:
    pitch = _pitch(line, following)
    if abs(pitch) < 0.6:  # PDFium breaks a line at a superscript.
        return True
    is_apart = pitch > _GAP * usual_pitch or line.fonts.isdisjoint(following.fonts)
    is_mid_sentence = following.text[0].islower() and line.text[-1] not in ".!?"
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


def _joined(line: str, following: str, words: set[str]) -> str:
    """End a wrapped line with a space, with its own hyphen, or with neither."""
    if not re.fullmatch(r"\w[-‐]", line[-2:]):
        return line + " "
    head, tail = re.search(r"[^\W\d_]+$", line[-40:-1]), re.match(r"[^\W\d_]+", following)
    if not head or not tail or (tail[0][0].isupper() and not (head[0] + tail[0]).isupper()):
        return line
    if tail[0] in ("and", "or") and (head[0] + tail[0]).lower() not in _vocabulary():
        return line + " "  # As in "pre- and post-war".
    first, second = head[0].lower(), tail[0].lower()
    # The document's own spelling decides, and then that of English.
    if first + second in words:
        return line[:-1]
    is_compound = f"{first}-{second}" in words or (
        first + second not in _vocabulary() and {first, second} <= _vocabulary() and len(second) > 3
    )
    return line if is_compound else line[:-1]


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(VectorTable.from_bytes((BUNDLED / VECTORS).read_bytes()).words)
