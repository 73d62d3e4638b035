"""A page's words with their places, as they are seen: accents on, struck-out text off."""

import ctypes
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2
from pypdfium2 import raw

# PDFium puts one of these in place of a hyphen at a line's end, and then no line break.
_HYPHENS = "\ufffe\x02"
_WORD = re.compile(rf"[^\s{_HYPHENS}]+[{_HYPHENS}]?")
_SPELLINGS = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\0": "", "\ufffd": ""}
    | dict.fromkeys(_HYPHENS, "-")
    | {"\uf0fe": "☑", "\uf0fd": "☒"}  # Of the font Wingdings.
)
# From each accent that stands alone to its combining form.
_COMBINING = (
    "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
)
_ACCENTS = dict(zip("`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_THICKEST_RULE = 2.5
_LONGEST_LINE = 150

Box = tuple[float, float, float, float]  # Left, bottom, right and top, in points.
Font = tuple[float, float, str]  # A character's baseline, its size, and its font's name.
_Piece = tuple[int, int, Box]  # Its first character, its end, and its place.


@dataclass(slots=True)
class Word:
    """A word, or part of one, on a page that is turned so that its text runs left to right."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    index: int = -1  # Of its first character. A form field's value has none.
    is_joined: bool = False  # No space stands before it.
    sureness: float = 1.0  # Less where it was recognised in a picture.

    @property
    def height(self) -> float:
        return self.top - self.bottom


class PageText:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page, self._text_page = page, page.get_textpage()
        self._handle, self._rectangle = self._text_page.raw, raw.FS_RECTF()
        count, self._text = self._text_page.count_chars(), self._text_page.get_text_range()
        if len(self._text) != count:
            codes = (raw.FPDFText_GetUnicode(self._handle, at) for at in range(count))
            self._text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        turns = Counter(map(self._quarter_turns, range(0, count, count // 9 + 1)))
        self._turns = max(turns, key=turns.__getitem__, default=0)

    def words(self) -> Iterator[Word]:
        """Yield the words in the order in which they are drawn."""
        characters, rules = self._with_accents(), self._rules()
        left, bottom, right, top = self.turned(self._page.get_bbox())
        before, word_end = None, 0
        pieces = (
            piece for word in _WORD.finditer(self._text) for piece in self._pieces(word, rules)
        )
        for start, end, box in _closed_up(pieces):
            text = "".join(characters[start:end]).translate(_SPELLINGS)
            # Halves of a character outside the basic plane come one at a time.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
            if text and box[0] < right and left < box[2] and box[1] < top and bottom < box[3]:
                is_near = before is not None and abs(box[0] - before[2]) < before[3] - before[1]
                is_spaced = " " in characters[word_end:start]
                is_touching = before is not None and box[0] - before[2] < 1
                is_joined = is_near and (start == word_end or (is_touching and not is_spaced))
                yield Word(text, *box, start, is_joined)
                before, word_end = box, end

    def font(self, index: int) -> Font:
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
        name = ctypes.create_string_buffer(256)
        raw.FPDFText_GetCharOrigin(self._handle, index, x, y)
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
        size = raw.FPDFText_GetFontSize(self._handle, index) * math.hypot(matrix.c, matrix.d)
        baseline = self.turned((x.value, y.value, x.value, y.value))[1]
        # A subset font's name starts with a tag of its own, such as "BAAAAA+".
        return baseline, round(abs(size), 1), name.value.rpartition(b"+")[2].decode("latin-1")

    def to_picture(self) -> pypdfium2.PdfMatrix:
        """Map the words' points to fractions of the page as it is shown, from its top left."""
        corners, x, y = [], ctypes.c_int(), ctypes.c_int()
        for point in ((0, 0), (1000, 0), (0, 1000)):
            on_page = pypdfium2.PdfMatrix().rotate(90 * self._turns, ccw=True).on_point(*point)
            raw.FPDF_PageToDevice(self._page, 0, 0, 10**5, 10**5, 0, *on_page, x, y)
            corners.append((x.value / 10**5, y.value / 10**5))
        (e, f), *ends = corners
        slopes = (slope / 1000 for across, down in ends for slope in (across - e, down - f))
        return pypdfium2.PdfMatrix(*slopes, e, f)

    def turned(self, box: Box) -> Box:
        for _ in range(self._turns):  # Landscape pages are often written sideways.
            box = box[1], -box[2], box[3], -box[0]
        return box

    def _quarter_turns(self, index: int) -> int:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        return round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4

    def _box(self, index: int) -> Box:
        found = self._rectangle
        raw.FPDFText_GetLooseCharBox(self._handle, index, found)
        box = found.left, found.bottom, found.right, found.top
        return self.turned(box) if self._turns else box

    def _pieces(self, word: re.Match[str], rules: dict[int, list[Box]]) -> list[_Piece]:
        """Split a word where its characters rise, fall or are struck out. Most stay whole.

        A struck-out character is a piece of length 0.
        """
        start, end = word.span()
        first = self._box(start)
        last = self._box(end - 1) if end - start > 1 else first
        inner = self._box(end - 2) if word[0][-1] in ".,;:)" and end - start > 2 else last
        box = first[0], first[1], max(first[2], last[2]), first[3]
        heights = range(int(0.7 * box[1] + 0.3 * box[3]), int(0.35 * box[1] + 0.65 * box[3]) + 1)
        crossing = [r for y in heights for r in rules.get(y, ()) if r[0] < box[2] and box[0] < r[2]]
        if _is_level(first, last) and _is_level(first, inner) and not crossing:
            return [(start, end, box)]
        pieces: list[_Piece] = []
        for at in range(start, end):
            box = self._box(at)
            if any(self._strikes(rule, at, box) for rule in crossing):
                pieces.append((at, at, box))
            elif pieces and pieces[-1][1] == at and _is_level(held := pieces[-1][2], box):
                pieces[-1] = pieces[-1][0], at + 1, (*held[:2], max(box[2], held[2]), held[3])
            else:
                pieces.append((at, at + 1, box))
        return pieces

    def _strikes(self, rule: Box, index: int, box: Box) -> bool:
        baseline, size, _ = self.font(index)
        height = ((rule[1] + rule[3]) / 2 - baseline) / max(size, 1)
        return rule[0] < (box[0] + box[2]) / 2 < rule[2] and 0.15 < height < 0.45

    def _rules(self) -> dict[int, list[Box]]:
        """Find the thin lines that begin and end on a character, by their height on the page."""
        rules, page, edges = defaultdict(list), self._page.raw, [ctypes.c_float() for _ in range(4)]
        for box in self._strike_marks():
            rules[int(box[1])].append(box)
        for at in range(raw.FPDFPage_CountObjects(page)):
            drawn = raw.FPDFPage_GetObject(page, at)
            if raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_PATH and not self._turns:
                raw.FPDFPageObj_GetBounds(drawn, *edges)
                left, bottom, right, top = (edge.value for edge in edges)
                middle = (bottom + top) / 2
                if top - bottom < _THICKEST_RULE < right - left and all(
                    raw.FPDFText_GetCharIndexAtPos(self._handle, x, middle, 12, 1) >= 0
                    for x in (left + 1, right - 1)
                ):
                    rules[int(middle)].append((left, bottom, right, top))
        return rules

    def _strike_marks(self) -> Iterator[Box]:
        for at in range(raw.FPDFPage_GetAnnotCount(self._page)):
            note, corners = raw.FPDFPage_GetAnnot(self._page, at), raw.FS_QUADPOINTSF()
            if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
                for line in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                    raw.FPDFAnnot_GetAttachmentPoints(note, line, corners)
                    middle = (corners.y1 + corners.y3) / 2
                    yield self.turned((corners.x1, middle, corners.x2, middle))
            raw.FPDFPage_CloseAnnot(note)

    def _with_accents(self) -> list[str]:
        """List the characters, with each accent that is drawn over a letter moved onto it."""
        characters = list(self._text)
        for accent in _ACCENT.finditer(self._text):
            at, (left, bottom, right, top) = accent.start(), self._box(accent.start())
            # PDFium may list an accent that was drawn apart after the rest of its line.
            is_apart = not accent[0].isascii() or self._text[at - 1 : at + 2].strip() == accent[0]
            steps = range(1, _LONGEST_LINE if is_apart else 4)
            for other in (at + sign * step for step in steps for sign in (1, -1)):
                if not (0 <= other < len(characters) and characters[other].isalpha()):
                    continue
                box = self._box(other)
                if box[0] < (left + right) / 2 < box[2] and box[1] < top and bottom < box[3]:
                    letter = characters[other].replace("ı", "i") + _ACCENTS[accent[0]]
                    characters[other], characters[at] = unicodedata.normalize("NFC", letter), ""
                    for beside in (at - 1, at + 1) if abs(other - at) < 4 else ():
                        if raw.FPDFText_IsGenerated(self._handle, beside) == 1:
                            characters[beside] = ""
                    break
        return characters


def _closed_up(pieces: Iterator[_Piece]) -> Iterator[_Piece]:
    """Give the room of struck-out text to the word after it, or the gap would seem a column's."""
    struck: Box | None = None
    for start, end, box in pieces:
        if struck and _is_level(struck, box) and -1 < box[0] - struck[2] < (box[3] - box[1]) / 2:
            box = struck[0], *box[1:]
        struck = box if start == end else None
        if not struck:
            yield start, end, box


def _is_level(one: Box, other: Box) -> bool:
    return abs(one[1] - other[1]) < 0.15 * (one[3] - one[1]) + 0.01
