"""A picture of a page gives what the page's own text would."""

import io
import os
import stat
import sys
from contextlib import closing
from email.message import EmailMessage
from importlib.util import find_spec

import numpy as np
import pypdfium2
import pytest
from matplotlib.font_manager import findfont
from matplotlib.textpath import TextPath
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from readspan import Documents
from readspan.errors import UnreadableError
from readspan.formats.document import DOUBTFUL
from readspan.formats.drawing import draw_page
from readspan.formats.parsing import parse
from readspan.parallel.processes import Processes

pytestmark = pytest.mark.skipif(not find_spec("rapidocr"), reason="It needs the ocr extra")

RENT, SIZE = "The rent is £460 a month.", (330, 110)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/readspan/scans"


def picture_of(*rows):
    """Print rows of cells, parted by bars, at 150 dpi."""
    page = Canvas(io.BytesIO(), SIZE)
    page.setFont("Helvetica", 11)
    for down, row in enumerate(rows):
        for across, cell in enumerate(row.split("|")):
            page.drawString(20 + 300 / len(row.split("|")) * across, 85 - 15 * down, cell)
    return pypdfium2.PdfDocument(page.getpdfdata())[0].render(150 / 72).to_pil()


def saved(picture, format="PNG", **options):
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def pdf_of(*pages, stamp=""):
    pdf = Canvas(io.BytesIO(), SIZE)
    for page in pages:
        if isinstance(page, str):
            pdf.drawString(20, 50, page)
        else:
            pdf.drawImage(ImageReader(page), 0, 0, *SIZE)
            pdf.setFontSize(5)
            pdf.drawString(5, 2, stamp)
        pdf.showPage()
    return pdf.getpdfdata()


@pytest.mark.parametrize("degrees", [0, 3, 90, 178, 270])
def test_a_turned_table_is_read_and_its_words_are_found_again(blocks, degrees):
    table = picture_of("Part|Maker|Price", "Bolt|Acme Works|£2.50", "Washer|Brix|£1,100")
    data = saved(table.rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor="white"))
    assert blocks(data, "picture")[1:] == [
        "Part: Bolt; Maker: Acme Works; Price: £2.50",
        "Part: Washer; Maker: Brix; Price: £1,100",
    ]
    drawing = draw_page(data, "picture", 1)
    ink = np.array(Image.open(io.BytesIO(drawing.png)).convert("L")) < 128
    total = ink.sum()
    for word in drawing.words:
        left, top, right, bottom = np.multiply(word.box, ink.shape[::-1] * 2).round().astype(int)
        assert (right - left) * (bottom - top) < ink.size / 30
        ink[top:bottom, left:right] = False
    assert ink.sum() < total / 20


def test_columns_are_read_down():
    left = [
        "The mill is by the river",
        "and grinds the corn of all",
        "the farms in the valley.",
    ]
    right = [
        "The quay was built for the",
        "boats that carry the flour",
        "to the coast in May.",
    ]
    data = saved(picture_of(*map("|".join, zip(left, right, strict=True))))
    assert parse(data, "picture").text.split() == " ".join(left + right).split()


def test_a_sidebar_is_not_read_into_the_text_beside_it():
    body = (
        "The mill stands by the river and it|grinds the corn of all of the farms|that lie in the "
    )
    body += (
        "valley, as it has done|since it was built in the year 1802|by a miller who came from Hull."
    )
    sidebar, page = ["Opening", "Monday", "Friday", "Tickets", "Adults"], Canvas(io.BytesIO(), SIZE)
    for down, (aside, line) in enumerate(zip(sidebar, body.split("|"), strict=True)):
        page.drawString(15, 92 - 17 * down, aside)
        page.drawString(100, 86 - 14 * down, line)
    data = saved(pypdfium2.PdfDocument(page.getpdfdata())[0].render(150 / 72).to_pil())
    assert body.replace("|", " ") in parse(data, "picture").text


def test_check_boxes_are_read_with_their_ticks():
    form = picture_of("Pay by one of these:", "      Cheque", "      Card", "      DO NOT PAY")
    pen = ImageDraw.Draw(form)
    for top in (64, 95, 126):
        pen.rectangle((44, top, 64, top + 20), outline="black", width=2)
    pen.line((48, 104, 54, 112, 68, 90), "black", 3)
    text = parse(saved(form.rotate(2, fillcolor="white")), "picture").text
    assert text.splitlines()[1:] == ["☐ Cheque", "☒ Card", "☐ DO NOT PAY"]


def test_a_letter_is_not_taken_for_a_box():
    line, form = "Paid by:  ☑ Cheque   ☐ Card   ☐ DO NOT BILL", Image.new("L", (700, 90), "white")
    font = ImageFont.truetype(findfont("DejaVu Sans"), 23)
    ImageDraw.Draw(form).text((40, 30), line, "black", font)
    data = saved(form.rotate(1.5, Image.Resampling.BICUBIC, fillcolor="white"))
    assert parse(data, "picture").text.replace("☑", "☒").split() == line.replace("☑", "☒").split()


def test_pictures_as_they_are_saved():
    picture, turned = picture_of(RENT), Image.Exif()
    turned[0x0112] = 6
    clear = Image.new("RGBA", picture.size, "black")
    clear.putalpha(picture.convert("L").point(lambda grey: 255 - grey))
    deep = Image.fromarray(np.array(picture.convert("L"), np.uint16) * 250 + 1000)
    photo = saved(picture.rotate(90, expand=True).convert("CMYK"), "JPEG", exif=turned)
    fax = picture.resize((2 * picture.width, picture.height)).convert("1", dither=0)
    faxed = saved(fax, "TIFF", compression="group4", dpi=(300, 150))
    for data in (saved(clear), saved(deep), photo, faxed):
        assert parse(data, "picture").text == RENT
    assert (drawing := draw_page(photo, "picture", 1)).width > drawing.height


def test_each_page_is_decided_alone_and_says_whether_it_is_a_scan():
    stamp = "Envelope 0A1B2C3D-4E5F-6071-8293-A4B5C6D7E8F9 was filed with the court on 5 May 2024"
    document = parse(pdf_of("Lease of the hall.", picture_of(RENT), stamp=stamp), "pdf")
    at = document.text.index(RENT)
    assert (document.pages.at(at), document.warning) == (2, "")
    assert document.pages.recognition(0, at) is None
    assert document.pages.recognition(at, at + len(RENT)) > DOUBTFUL


def test_a_scanned_attachment_does_not_make_a_scan_of_another_s_page():
    message = EmailMessage()
    message.add_attachment(saved(picture_of(RENT)), "image", "png", filename="rent.png")
    message.add_attachment(pdf_of("Lease of the hall."), "application", "pdf", filename="hall.pdf")
    document = parse(message.as_bytes(), "mail")
    scanned, typed = document.text.index(RENT), document.text.index("Lease of")
    assert document.pages.at(scanned) == document.pages.at(typed) == 1
    assert document.pages.recognition(scanned, scanned + len(RENT)) > DOUBTFUL
    assert document.pages.recognition(typed, typed + 5) is None


def test_a_tiff_has_pages_and_a_blurred_word_is_doubtful():
    blurred = picture_of("The deposit is £938.65 in all.")
    blurred.paste(blurred.crop(box := (240, 20, 275, 70)).filter(ImageFilter.GaussianBlur(2)), box)
    data = saved(picture_of(RENT), "TIFF", save_all=True, append_images=[blurred])
    document = parse(data, "picture")
    start, end = document.text.index("deposit"), len(document.text)
    pages = document.pages.between(start, end)
    assert (pages.at(start), pages.recognition(start, start + 7) > DOUBTFUL) == (2, True)
    assert pages.recognition(start, end) < DOUBTFUL


def test_letters_printed_as_outlines_are_read():
    pdf = Canvas(io.BytesIO(), SIZE)
    path = pdf.beginPath()
    for first, *rest in TextPath((20, 50), RENT, size=12).to_polygons():
        path.moveTo(*first)
        for point in rest:
            path.lineTo(*point)
    pdf.drawPath(path, stroke=0, fill=1)
    assert parse(pdf.getpdfdata(), "pdf").text == RENT


def test_a_page_is_recognised_once_and_installing_the_extra_reads_what_was_left(
    reader, tmp_path, monkeypatch, cache
):
    (folder := tmp_path / "docs").mkdir()
    (folder / "lease.pdf").write_bytes(pdf_of("Lease of the hall.", picture_of(RENT)))
    (site := tmp_path / "site").mkdir()
    (site / "sitecustomize.py").write_text("import sys; sys.modules['rapidocr'] = None")

    def read(*, has_extra):
        with monkeypatch.context() as patch:
            if not has_extra:
                patch.setenv("PYTHONPATH", str(site))
                patch.setitem(sys.modules, "rapidocr", None)
            seen = []
            with Documents(folder, reader, progress=lambda *counts: seen.append(counts)) as each:
                return list(each.problems.values()), each.answer("What is the rent?").text, seen

    (problem,), _, _ = read(has_extra=False)
    assert "page 2" in problem
    assert problem.endswith("pip install '.[ocr]'")
    assert read(has_extra=False)[2] == []
    problems, answer, seen = read(has_extra=True)
    assert (problems, "£460" in answer, seen[-1], (0, 2) in seen) == ([], True, (2, 2), True)
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700 or os.name == "nt"
    (folder / "lease.pdf").rename(folder / "renamed.pdf")
    assert read(has_extra=True) == ([], answer, [(1, 1)])


def test_a_damaged_cache_is_made_again_and_an_upload_leaves_none(cache):
    data = saved(picture_of(RENT))
    with closing(Processes(keeps_nothing=True)) as processes:
        assert processes.call(parse, data, "picture").text == RENT
        assert not processes.call(eval, "'rapidocr' in __import__('sys').modules")
    assert not cache.exists()
    parse(data, "picture")
    (kept,) = cache.iterdir()
    kept.write_bytes(kept.read_bytes()[:50])
    assert parse(data, "picture").text == RENT


def test_a_picture_that_gives_nothing_says_why(monkeypatch):
    blank = saved(Image.new("L", (200, 1), "white"))
    for data, reason in ((b"\x89PNG", "damaged"), (blank, "empty"), (blank[:-30], "damaged")):
        with pytest.raises(UnreadableError, match=reason):
            parse(data, "picture")
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    for data, kind in ((blank, "picture"), (pdf_of(picture_of(RENT)), "pdf")):
        with pytest.raises(UnreadableError, match=r"pip install '.\[ocr\]'"):
            parse(data, kind)
