"""A table of contents and a page's label are in no passage, and what only looks like them is."""

import io
from string import ascii_lowercase

import docx
import pytest
from reportlab.pdfgen.canvas import Canvas

from readspan.documents.index.updating import passages_of

ENTRIES = [("1.1", "Meetings", "2"), ("1.2", "Quorum", "2"), ("2", "Voting by post", "3")]
BODY = [
    "1.1 Meetings",
    "The council meets on Mondays.",
    "1.2 Quorum",
    "The quorum is three members.",
    "2 Voting by post",
    "It is not allowed.",
]


def read(data, kind):
    passages = passages_of(data.encode() if isinstance(data, str) else data, kind, "")[1]
    return " ".join(" ".join(passage.text.split()) for passage in passages)


def word_file(lines):
    document, file = docx.Document(), io.BytesIO()
    for line in lines:
        document.add_paragraph(line)
    document.save(file)
    return file.getvalue()


@pytest.mark.parametrize("heading", [[], ["Contents"], ["TABLE OF CONTENTS"]])
@pytest.mark.parametrize("leader", [" " + "." * 60 + " ", " . . . . . . ", "……", "\t", "_______"])
def test_contents_are_left_out_of_every_kind(heading, leader):
    entries = [f"{number} {title}{leader}{page}" for number, title, page in ENTRIES]
    lines = [*heading, *entries, *BODY]
    typed = "\n\n".join([*heading, "\n".join(entries), *BODY])
    for data, kind in (
        (typed, "plain"),
        (typed.replace("\n", "\r\n"), "plain"),
        (typed.replace("_", r"\_"), "markdown"),
        ("".join(f"<p>{line}</p>" for line in lines), "html"),
        (word_file(lines), "word"),
    ):
        assert read(data, kind) == " ".join(BODY), kind


@pytest.mark.parametrize("label", ["P a g e | {}", "{} | P a g e", "Page {} of 2", "- {} -", "{}"])
@pytest.mark.parametrize("leader", ["", "." * 90, " ." * 40])
def test_a_pdf_s_contents_and_page_numbers_are_left_out(label, leader):
    pdf = Canvas(io.BytesIO())
    pdf.drawString(72, 760, "Contents")
    for down, (number, title, page) in enumerate(ENTRIES):
        pdf.drawString(72, 730 - 18 * down, number)
        pdf.drawString(110, 730 - 18 * down, title + leader)
        pdf.drawRightString(520, 730 - 18 * down, page)
    pdf.drawString(480, 40, label.format(1))
    pdf.showPage()
    for down, line in enumerate(BODY):
        pdf.drawString(72, 730 - 24 * down, line)
    pdf.drawString(480, 40, label.format(2))
    assert read(pdf.getpdfdata(), "pdf") == " ".join(BODY)


def test_a_list_of_headings_under_contents_is_left_out():
    text = "# Contents\n\n- Fees\n- Keys\n\n# Fees\n\nHall: £5\n\n# Keys\n\nAsk Ann"
    assert read(text, "markdown") == "Fees Hall: £5 Keys Ask Ann"


def test_an_index_is_left_out():
    entries = "\n".join(f"{letter}-word ........ {ord(letter) % 7}" for letter in ascii_lowercase)
    assert read(f"It ends here.\n\nSubject Index\n\n{entries}", "plain") == "It ends here."


@pytest.mark.parametrize("label", ["P a g e | 2", "Page 2 of 9", "2 | Page", "- 2 -"])
def test_a_page_s_label_is_left_out_of_a_paragraph_and_of_a_footer(label):
    assert read(f"The rent is due in\n{label}\nMay.", "plain") == "The rent is due in May."
    assert read(word_file([f"Standing orders | {label}"]), "word") == "Standing orders"


@pytest.mark.parametrize(
    "text",
    [
        "Reception ........ 101\nSales ........ 102\nAccounts ........ 103",
        "1. Tea ........ 3\n2. Soup ........ 9\n3. Roll ........ 2\n4. Cake ........ 4",
        "Contents\n\nScrews 4\n\nBolts 8\n\nNuts 12",
        "Rooms: 1\nBeds: 2\nChairs: 4\n\nRooms: 2\nBeds: 3\nChairs: 6",
        "The fees are on page 12\n\nPage 4 has a map.",
    ],
)
def test_lists_of_values_stay(text):
    assert read(text, "plain") == " ".join(text.split())
