"""A page's picture has ink where its words are said to be."""

import io
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from readspan.errors import UnreadableError
from readspan.formats.drawing import draw_page
from readspan.formats.parsing import parse

HANDBOOK = (Path(__file__).parent / "files/handbook.pdf").read_bytes()


def boxes(drawing, start, end):
    return [word.box for word in drawing.words if word.start < end and start < word.end]


def ink_outside(drawing, boxes):
    """Give the share of the ink that no box covers."""
    ink = np.array(Image.open(io.BytesIO(drawing.png)).convert("L")) < 128
    assert ink.shape == (drawing.height, drawing.width)
    total = ink.sum()
    for box in boxes:
        left, top, right, bottom = np.multiply(box, ink.shape[::-1] * 2).round().astype(int)
        assert (right - left) * (bottom - top) < ink.size / 20
        ink[top:bottom, left:right] = False
    return ink.sum() / total


@pytest.mark.parametrize("page", [1, 2])
def test_every_word_of_a_page_has_its_characters_and_its_box(page):
    document, drawing = parse(HANDBOOK, "pdf"), draw_page(HANDBOOK, "pdf", page)
    on_page = [c for at, c in enumerate(document.text) if document.pages.at(at) == page]
    traced = [document.text[word.start : word.end] for word in drawing.words]
    assert "".join(traced) == "".join("".join(on_page).split())
    assert document.pages.recognition(0, len(document.text)) is None


@pytest.mark.parametrize(("written", "shown"), [(0, 0), (0, 90), (90, 90), (270, 180)])
def test_boxes_follow_a_turned_and_cropped_page(written, shown):
    canvas = Canvas(io.BytesIO())
    canvas.translate(300, 400)
    canvas.rotate(written)
    canvas.drawString(20, 60, "The rent is £460 a month.")
    pdf, file = pypdfium2.PdfDocument(canvas.getpdfdata()), io.BytesIO()
    pdf[0].set_cropbox(50, 100, 580, 700)
    pdf[0].set_rotation(shown)
    pdf.save(file)
    drawing = draw_page(file.getvalue(), "pdf", 1)
    assert ink_outside(drawing, boxes(drawing, 0, 25)) < 0.02
    assert boxes(drawing, 12, 16) == [word.box for word in drawing.words if word.text == "£460"]
    assert 0.6 < ink_outside(drawing, boxes(drawing, 12, 16)) < 0.9


def test_a_page_that_is_not_there_is_refused():
    with pytest.raises(UnreadableError, match="no page 0"):
        draw_page(HANDBOOK, "pdf", 0)
