"""PDF: from the words that PDFium finds, by way of lines and tables, to paragraphs."""

import math
from statistics import median

import numpy as np
import pypdfium2
from pypdfium2 import raw

from readspan.errors import UnreadableError
from readspan.formats.document import Document
from readspan.formats.kinds import ENCRYPTED
from readspan.formats.ocr import NEEDS_EXTRA, PIXELS, scans_of
from readspan.formats.ocr.kept import Pixels
from readspan.formats.pdf.forms import with_fields
from readspan.formats.pdf.hidden_text import drop_hidden_layers
from readspan.formats.pdf.page_lines import page_lines
from readspan.formats.pdf.page_words import PageText
from readspan.formats.pdf.scanned import USUAL_SIZE, scanned_pages
from readspan.formats.pdf.tracing import Page, Traced
from readspan.formats.plain import check_length

# A scan may have text stamped on it: this much, and any in this share of the page at each edge.
_LONGEST_STAMP, _MARGIN = 60, 0.08
# Letters that are printed as outlines take about ten segments each. These many make a few words,
# and a few lines.
_SOME_SEGMENTS, _MANY_SEGMENTS = 100, 2_000


def parse(data: bytes) -> Document:
    return trace(data).document


def draw(data: bytes, page: int, pixels: int) -> Pixels:
    """Give a page as a viewer shows it, in about so many pixels."""
    with _opened(data) as pdf:
        size = pdf[page - 1].get_size()
        bitmap = pdf[page - 1].render(math.sqrt(pixels / math.prod(size)), rev_byteorder=True)
        return np.array(bitmap.to_numpy()[..., :3])


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError(ENCRYPTED) from error
        raise UnreadableError("damaged: not a whole PDF") from error
    pdf.init_forms()
    return pdf


def trace(data: bytes) -> Traced:
    pages, pictures, characters = {}, [], 0
    with _opened(data) as pdf:
        for number, page in enumerate(pdf, 1):
            drop_hidden_layers(page)
            text = PageText(page)
            words = with_fields(list(text.words()), page, text)
            pages[number] = Page(page_lines(words, text.font, number), text.to_picture())
            if _is_picture(page, pages[number]):
                pictures.append(number)
            page.close()
            check_length(characters := characters + _length(pages[number]))
    scans = scans_of(data, pictures, lambda number: draw(data, number, PIXELS))
    own = (page for number, page in pages.items() if number not in scans)
    sizes = [line.size for page in own for line in page.lines for _ in line.words if line.size]
    for number, scanned in scanned_pages(scans, median(sizes or [USUAL_SIZE])).items():
        # A page's own text is exact, so it stays unless the picture has clearly more.
        if _length(scanned) > 1.2 * _length(pages[number]):
            pages[number] = scanned
    unread = [number for number in pictures if number not in scans]
    if unread and (len(unread) == len(pages) or not any(map(_length, pages.values()))):
        raise UnreadableError(f"scanned: reading it {NEEDS_EXTRA}")
    listed = ", ".join(map(str, unread[:10])) + (" and more" if len(unread) > 10 else "")
    warning = f"partly scanned: reading the pictures on page {listed} {NEEDS_EXTRA}"
    return Traced(list(pages.values()), warning if unread else "")


def _length(page: Page) -> int:
    return sum(len(line.text) for line in page.lines)


def _is_picture(page: pypdfium2.PdfPage, read: Page) -> bool:
    """Whether what a page shows is mostly a picture or outlines, and not its own text."""
    length = 0
    for line in (line for line in read.lines if line.fonts):  # A form's values have no font.
        place = read.to_picture.on_point((line.left + line.right) / 2, line.baseline)
        length += len(line.text) * all(_MARGIN < each < 1 - _MARGIN for each in place)
        if length > _LONGEST_STAMP:
            return False
    bounds = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    segments = sum(map(raw.FPDFPath_CountSegments, page.get_objects([raw.FPDF_PAGEOBJ_PATH])))
    if read.lines:
        return bool(area > math.prod(page.get_size()) / 2 or segments > _MANY_SEGMENTS)
    return bool(area > 0 or segments > _SOME_SEGMENTS)
