"""Gather a page's words into lines, which end at a wide gap as well as at the margin."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from readspan.formats.document import tidy
from readspan.formats.pdf.page_words import Font, Word
from readspan.formats.raised import raised

SCANNED = "(scanned)"  # Begins the font's name where text was recognised in a picture.
# In heights of the text. No space between words is wider.
_GAP = 0.65
# A bullet or a number, and then a gap, is no column.
_MARKER = re.compile(r"[^\w\s]|o|\(?\w{1,3}[.)]|\d{1,2}(?:\.\d{1,2})+\.|\[\d+\]")


@dataclass(frozen=True, eq=False)
class Line:
    """A run of words at one height. Lengths are in points, from the bottom left of the page."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    fonts: frozenset[tuple[float, str]]  # Sizes and names, of a few of its words.
    words: Sequence[Word] = ()


def page_lines(words: Sequence[Word], font: Callable[[int], Font], page: int) -> list[Line]:
    """Group words into lines. `font` gives the font of the word with that `index`."""
    lines = (_line(run, font, page) for run in _runs(words))
    return [line for line in lines if line.text]


def _runs(words: Sequence[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    tallest = None
    for word in words:
        if tallest and not _follows(run, tallest, word):
            yield run
            run, tallest = [], None
        run.append(word)
        tallest = word if not tallest or word.height > 1.2 * tallest.height else tallest
    if run:
        yield run


def joined(lines: Sequence[Line]) -> Line:
    """Make one of lines that stand side by side."""
    first, main = lines[0], max(lines, key=lambda line: len(line.text))
    text, fonts = " ".join(line.text for line in lines), first.fonts.union(main.fonts)
    words = [word for line in lines for word in line.words]
    edges = first.left, lines[-1].right
    return Line(text, first.page, *edges, main.baseline, main.size, fonts, words)


def _follows(run: Sequence[Word], tallest: Word, word: Word) -> bool:
    shared = min(tallest.top, word.top) - max(tallest.bottom, word.bottom)
    if shared < 0.4 * min(tallest.height, word.height) or word.left < run[-1].left - 1:
        return False
    is_marked = len(run) == 1 and _MARKER.fullmatch(run[0].text)
    return word.left - run[-1].right < (4 if is_marked else _GAP) * tallest.height


def _line(words: Sequence[Word], font: Callable[[int], Font], page: int) -> Line:
    edges = words[0].left, words[-1].right
    drawn = [word for word in words if word.index >= 0]
    if not drawn:
        text = " ".join(word.text for word in words)
        return Line(text, page, *edges, words[0].bottom + 2, 10, frozenset(), words)
    main = max(drawn, key=lambda word: (len(word.text) > 2, round(word.height), len(word.text)))
    fonts = {index: font(index) for index in {drawn[0].index, main.index, drawn[-1].index}}
    baseline, size, _ = fonts[main.index]
    pieces: list[str] = []
    for word in words:
        space = " " * (not word.is_joined)
        if word.index >= 0 and word.bottom > main.bottom + 0.2 * size and word.text not in "•▪◦":
            own_baseline, own_size, _ = font(word.index)
            if own_baseline > baseline + 0.2 * size and own_size < 0.95 * size:
                pieces.append(raised(space + word.text, "".join(pieces[-2:])))
                continue
        pieces.append(space + word.text)
    names = frozenset(each[1:] for each in fonts.values())
    return Line(tidy("".join(pieces)), page, *edges, baseline, size, names, words)
