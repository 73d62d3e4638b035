"""Give recognised pages the form that a PDF's own pages have, so that one layout serves both."""

import math
from collections.abc import Mapping
from itertools import groupby
from statistics import median

from pypdfium2 import PdfMatrix

from readspan.formats.ocr.kept import Scan, ScannedLine
from readspan.formats.pdf.page_lines import SCANNED, page_lines
from readspan.formats.pdf.page_words import Font, Word
from readspan.formats.pdf.scan_order import in_reading_order
from readspan.formats.pdf.tracing import Page

USUAL_SIZE = 11.0  # In points.
# Sizes and weights are measured only roughly, so those near the usual ones are taken for them.
_SAME_SIZE, _BOLD = 1.2, 1.22


def scanned_pages(scans: Mapping[int, Scan], size: float) -> dict[int, Page]:
    """Lay out scans as pages, scaled so that their usual text is `size` points high."""
    lines = [line for scan in scans.values() for line in scan.lines for _ in line.words]
    points = size / median([line.size for line in lines] or [size])  # For each pixel.
    weight = median([line.weight for line in lines] or [0])

    def font_of(line: ScannedLine) -> Font:
        steps = math.trunc(math.log(line.size * points / size, _SAME_SIZE))
        # Blur makes small print seem heavy, so its strokes must be thick beside the usual ones too.
        is_bold = line.weight * min(line.size * points / size, 1) > _BOLD * weight
        own_size = round(size * _SAME_SIZE ** (steps + math.copysign(0.4, steps) * bool(steps)), 1)
        return -line.baseline * points, own_size, SCANNED + " bold" * is_bold

    pages = {}
    for number, scan in scans.items():
        in_order = in_reading_order(scan.lines)
        fonts = list(map(font_of, in_order))
        words: list[Word] = []
        for _, level in groupby(enumerate(in_order), lambda each: each[1].baseline):
            beside = [
                Word(text, left * points, y - own / 4, right * points, y + own, at, sureness=sure)
                for at, line in level
                for y, own in [(fonts[at][0], 0.9 * fonts[at][1])]
                for text, left, right, sure in line.words
            ]
            # A check box is a line of its own, which may stand within another.
            words += sorted(beside, key=lambda word: word.left + word.right)
        to_pixels = (
            PdfMatrix().scale(1 / points, -1 / points).rotate(scan.angle, ccw=True, rad=True)
        )
        to_picture = to_pixels.scale(1 / scan.width, 1 / scan.height).translate(0.5, 0.5)
        pages[number] = Page(page_lines(words, fonts.__getitem__, number), to_picture, True)
    return pages
