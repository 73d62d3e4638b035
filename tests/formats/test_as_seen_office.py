"""DOCX, PPTX and XLSX give what a person sees of them."""

import datetime
import io
import re
import zipfile

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from readspan.formats.parsing import parse


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word_of(*runs):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm')}>{''.join(runs)}</w:p>"))
    return saved(document)


def repacked(data, change):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith(("xml", "rels")) else b"")
    return file.getvalue()


def control(settings, text):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"


def old_field(settings):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{settings}</w:ffData></w:fldChar></w:r>'
    )


RAISED = '<w:vertAlign w:val="superscript"/>'
ENTRIES = '<w:result w:val="1"/><w:listEntry w:val="cash"/><w:listEntry w:val="card"/>'
HALF = "<m:f><m:num><m:r><m:t>a</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"


@pytest.mark.parametrize(
    ("runs", "seen"),
    [
        ([run("$750"), run("1", RAISED)], "$750"),
        ([run("10"), run("6", RAISED)], "10⁶"),
        ([run("30", "<w:strike/>"), run("60 days")], "60 days"),
        ([run("30 ", "<w:vanish/>"), run("60", '<w:vanish w:val="0"/>')], "60"),
        (
            [control("<w:showingPlcHdr/>", "Click here"), control("<w:dropDownList/>", "card")],
            "card",
        ),
        ([old_field(f"<w:ddList>{ENTRIES}</w:ddList>")], "card"),
        ([old_field("<w:checkBox><w:checked/></w:checkBox>"), run("card")], "☒ card"),
        ([f"<m:oMath>{HALF}</m:oMath>"], "a/2"),
    ],
)
def test_word_s_runs(blocks, runs, seen):
    assert blocks(word_of(run("It is "), *runs, run(" now.")), "word") == [f"It is {seen} now."]


def test_word_s_automatic_numbers_and_merged_cells(blocks):
    document = docx.Document()
    for text in ("Rent is due.", "Pets are welcome."):
        document.add_paragraph(text, "List Number")
    table = document.add_table(3, 3)
    for row, values in zip(table.rows, ("Site Room Rent", "Mill A £9", " B £8"), strict=True):
        for cell, value in zip(row.cells, values.split(" "), strict=True):
            cell.text = value
    table.cell(1, 0).merge(table.cell(2, 0))
    found = blocks(saved(document), "word")
    assert found[:2] == ["1. Rent is due.", "2. Pets are welcome."]
    assert found[-1] == "Site: Mill; Room: B; Rent: £8"


def test_strict_open_xml_and_a_dangling_link_are_read(blocks):
    usual = rb"http://schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006/"
    link = b'<Relationship Id="x" Type="x/image" Target="media/gone.png"/></Relationships>'
    for change in (
        lambda xml: re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", xml),
        lambda xml: xml.replace(b"</Relationships>", link),
    ):
        assert blocks(repacked(word_of(run("It is red.")), change), "word") == ["It is red."]


def test_slides_are_pages_with_their_notes_and_hidden_ones_are_left_out(blocks):
    deck = pptx.Presentation()
    for title in ("Old plan", "New plan"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "Hire two\nOpen in May"
    deck.slides[0].element.set("show", "0")
    slide.notes_slide.notes_text_frame.text = "Ask Ada first."
    assert blocks(saved(deck), "slides") == [
        "New plan",
        "Hire two",
        "Open in May",
        "Ask Ada first.",
    ]
    assert parse(saved(deck), "slides").pages.at(0) == 2


def test_a_sheet_gives_its_numbers_as_shown_and_nothing_hidden(blocks):
    book = openpyxl.Workbook()
    sheet, book.create_sheet("Old").sheet_state = book.active, "hidden"
    sheet.title, book["Old"]["A1"] = "Leases", "Secret"
    sheet.append(["Site", "Rent", "Rise", "Start", "Cost"])
    sheet.append(["Mill", 1200, 0.035, datetime.date(2024, 4, 3), 800])
    sheet.append(["Quay", 1, 1, 1, 1])
    sheet["B2"].number_format, sheet["C2"].number_format = '"£"#,##0.00', "0.0%"
    sheet.column_dimensions["E"].hidden = sheet.row_dimensions[3].hidden = True
    assert blocks(saved(book), "workbook") == [
        "Leases",
        "Site; Rent; Rise; Start",
        "Site: Mill; Rent: £1,200.00; Rise: 3.5%; Start: 3 April 2024",
    ]
