"""PDF: from the words that PDFium finds, by way of lines and tables, to paragraphs."""

import math

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from readspan.errors import UnreadableError
from readspan.formats.document import Document
from readspan.formats.pdf.forms import with_fields
from readspan.formats.pdf.layers import drop_hidden_layers
from readspan.formats.pdf.page_lines import page_lines
from readspan.formats.pdf.page_words import PageText
from readspan.formats.pdf.tracing import Page, Traced
from readspan.formats.plain import check_length

_OCR = "Add a text layer with OCRmyPDF"
# A scan often has a little text stamped on it, such as a page number or the scanner's name.
_LONGEST_STAMP = 60


def parse(data: bytes) -> Document:
    return trace(data).document


def draw(data: bytes, page: int, longer_side: int) -> NDArray[np.uint8]:
    with _opened(data) as pdf:
        return _pixels(pdf[page - 1], longer_side)


def _pixels(page: pypdfium2.PdfPage, longer_side: float) -> NDArray[np.uint8]:
    bitmap = page.render(longer_side / max(page.get_size()), rev_byteorder=True)
    return np.array(bitmap.to_numpy()[..., :3])


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("encrypted. Save a copy without its password") from error
        raise UnreadableError("damaged: not a whole PDF") from error
    pdf.init_forms()
    return pdf


def trace(data: bytes) -> Traced:
    pages, scans, characters = [], [], 0
    with _opened(data) as pdf:
        for number, page in enumerate(pdf, 1):
            drop_hidden_layers(page)
            text = PageText(page)
            words = with_fields(list(text.words()), page, text)
            pages.append(Page(page_lines(words, text.font, number), text.to_picture()))
            length = sum(len(line.text) for line in pages[-1].lines)
            if length <= _LONGEST_STAMP and _is_picture(page, has_text=length > 0):
                scans.append(number)
            page.close()
            characters += length
            check_length(characters)
    if scans and (len(scans) == len(pages) or not characters):
        raise UnreadableError(f"scanned: its pages are pictures. {_OCR}")
    listed = ", ".join(map(str, scans[:10])) + (" and more" if len(scans) > 10 else "")
    warning = f"partly scanned: pictures were not read on page {listed}. {_OCR}" if scans else ""
    return Traced(pages, warning)


def _is_picture(page: pypdfium2.PdfPage, *, has_text: bool) -> bool:
    bounds = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > (math.prod(page.get_size()) / 2 if has_text else 0))
