"""PDF: take each page's lines from PDFium, with their places and fonts."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import replace

import pypdfium2
from pypdfium2 import raw

from readspan.documents.document import Document, tidy
from readspan.documents.formats.parts import document_of
from readspan.documents.formats.plain import check_length
from readspan.documents.formats.reflow import Line, reflow
from readspan.errors import UnreadableError

# PDFium puts one of these in place of a hyphen at a line's end, and then no line break.
_HYPHENS = "\ufffe\x02"
_LINE = re.compile(rf"[^\s{_HYPHENS}](?:[^\r\n{_HYPHENS}]*[^\s{_HYPHENS}])?[{_HYPHENS}]?")
_LIGATURES = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"} | dict.fromkeys(_HYPHENS, "-")
)
_OCR = "Add a text layer with OCRmyPDF"
# A scan often has a little text stamped on it, such as a page number or the scanner's name.
_LONGEST_STAMP = 60


def parse(data: bytes) -> Document:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("encrypted. Save a copy without its password") from error
        raise UnreadableError("damaged: not a whole PDF") from error
    pages, scans, characters = [], [], 0
    with pdf:
        for number, page in enumerate(pdf, 1):
            pages.append(list(_lines(page.get_textpage(), number)))
            length = sum(len(line.text) for line in pages[-1])
            if length <= _LONGEST_STAMP and _is_picture(page, has_text=length > 0):
                scans.append(number)
            page.close()
            characters += length
            check_length(characters)
    if scans and (len(scans) == len(pages) or not characters):
        raise UnreadableError(f"scanned: its pages are pictures. {_OCR}")
    listed = ", ".join(map(str, scans[:10])) + (" and more" if len(scans) > 10 else "")
    warning = f"partly scanned: pictures were not read on page {listed}. {_OCR}" if scans else ""
    return replace(document_of(reflow(pages)), warning=warning)


def _is_picture(page: pypdfium2.PdfPage, *, has_text: bool) -> bool:
    bounds = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > (math.prod(page.get_size()) / 2 if has_text else 0))


def _lines(page: pypdfium2.PdfTextPage, number: int) -> Iterator[Line]:
    text = page.get_text_range(errors="replace")
    done = units = 0  # PDFium counts in UTF-16 units.
    for match in _LINE.finditer(text):
        line = match[0]
        # The first character, one in the middle and the last: generated spaces have no place.
        middle = len(line) - len(line[len(line) // 2 :].lstrip())
        indices = []
        for at in (0, middle, len(line) - 1):
            units += len(text[done : match.start() + at].encode("utf-16-le")) // 2
            done = match.start() + at
            indices.append(raw.FPDFText_GetCharIndexFromTextIndex(page, units))
        if words := tidy(line.translate(_LIGATURES)):
            first, centre, last = (_character(page, index) for index in indices)
            fonts = frozenset(character[2:] for character in (first, centre, last))
            yield Line(words, number, first[0], last[0], centre[1], centre[2], fonts)


def _character(page: pypdfium2.PdfTextPage, index: int) -> tuple[float, float, float, bytes]:
    """Give a character's place along its line and across it, its size, and its font's name."""
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    font = ctypes.create_string_buffer(256)
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    raw.FPDFText_GetMatrix(page, index, matrix)
    raw.FPDFText_GetFontInfo(page, index, font, len(font), None)
    size = raw.FPDFText_GetFontSize(page, index) * math.hypot(matrix.c, matrix.d)
    angle = math.atan2(matrix.b, matrix.a)  # Landscape pages are often written sideways.
    along = x.value * math.cos(angle) + y.value * math.sin(angle)
    across = y.value * math.cos(angle) - x.value * math.sin(angle)
    # A subset font's name starts with a tag of its own, such as "BAAAAA+".
    return along, across, round(abs(size), 1), font.value.rpartition(b"+")[2]
