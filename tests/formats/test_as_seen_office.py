"""DOCX and PPTX give what a person sees of them."""

import io
import re
import zipfile

import docx
import pptx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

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
        ([run("$24"), run("9", RAISED), run("9", RAISED)], "$24⁹⁹"),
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


@pytest.mark.parametrize(("first", "even"), [(False, False), (True, False), (False, True)])
def test_a_header_is_read_only_while_it_is_switched_on(blocks, first, even):
    document = docx.Document()
    section = document.sections[0]
    for name in ("header", "first_page_header", "even_page_footer"):
        getattr(section, name).paragraphs[0].text = name
    section.different_first_page_header_footer = first
    document.settings.odd_and_even_pages_header_footer = even
    expected = ["header"] + ["first_page_header"] * first + ["even_page_footer"] * even
    assert blocks(saved(document), "word") == expected


def test_a_table_of_contents_is_left_out_and_other_fields_are_not(blocks):
    def field(instruction, shown):
        begin, middle, end = (
            f'<w:r><w:fldChar w:fldCharType="{mark}"/></w:r>'
            for mark in ("begin", "separate", "end")
        )
        return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{middle}{shown}{end}"

    contents = field(" TOC \\h", run("1.2 Quorum ") + field("PAGEREF a", run("3")) + run("Votes 4"))
    assert blocks(word_of(contents, run("Due "), field("DATE", run("May"))), "word") == ["Due May"]


@pytest.mark.parametrize(
    "inset",
    [
        "<html><title>Unseen</title><p>Rent is <b>£9</b>.<p hidden>No".encode(),
        b"MIME-Version: 1.0\nContent-Type: text/html\n\n<p>Rent is &pound;9.",
        rb"{\rtf1 Rent is \'a39.}",
        "Rent is £9.".encode(),
        word_of(run("Rent is £9.")),
    ],
    ids=["html", "mht", "rtf", "text", "docx"],
)
def test_a_file_that_is_set_into_a_word_file_is_read_in_its_place(blocks, inset):
    document = docx.Document()
    part = Part(PackURI("/word/chunk.dat"), "text/html", inset, document.part.package)
    link = document.part.relate_to(part, "http://example.org/aFChunk")
    document.add_paragraph("Before.")
    chunk = parse_xml(f'<w:altChunk {nsdecls("w", "r")} r:id="{link}"/>')
    document.add_paragraph("After.")._p.addprevious(chunk)
    assert blocks(saved(document), "word") == ["Before.", "Rent is £9.", "After."]


def test_a_slide_s_chart_is_a_table_unless_it_is_hidden(blocks):
    deck, data = pptx.Presentation(), CategoryChartData(number_format='"£"#,##0')
    data.categories = ["North", "South"]
    data.add_series("Sales", [1200, 900])
    data.add_series("Costs", [None, 700])
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for title in ("By region", "Hidden"):
        frame = shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, data)
        frame.chart.chart_title.text_frame.text = title
    frame.element.xpath(".//p:cNvPr")[0].set("hidden", "1")
    assert blocks(saved(deck), "slides") == [
        "By region",
        "Sales; Costs",
        "North; Sales: £1,200",
        "South; Sales: £900; Costs: £700",
    ]
