"""A workbook gives what Excel shows, with each value under its own headings."""

import datetime
import io
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter
from openpyxl.styles import Font

from readspan.errors import UnreadableError
from readspan.formats.number_formats import shown_number
from readspan.formats.parsing import parse


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def book_of(rows, merged=()):
    """Take rows as "a|b/c|d". A row that opens with a star is bold."""
    book = openpyxl.Workbook()
    for number, row in enumerate(rows.split("/"), 1):
        for column, text in enumerate(row.lstrip("*").split("|"), 1):
            cell = book.active.cell(number, column, int(text) if text.isdigit() else text or None)
            cell.font = Font(bold=row.startswith("*"))
    for cells in merged:
        book.active.merge_cells(cells)
    return saved(book)


def edited(data, *changes):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            xml = old.read(name)
            for pattern, replacement in changes:
                xml = re.sub(pattern, replacement, xml)
            new.writestr(name, xml)
    return file.getvalue()


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (4.5, '0.0"%"', "4.5%"),
        (12345678, '$#,##0.0,,"M"', "$12.3M"),
        (1.5, "[h]:mm", "36:00"),
        (45000, "mmm-yy", "Mar-23"),
        (45000, "mm.yyyy", "03.2023"),
        (45000.5, "dd/mm/yy hh:mm", "15 March 2023 12:00"),
        (45000.5, r"dd\.mm\.yyyy", "15 March 2023"),
        (3, ";;;", ""),
        (1.005, "0.00", "1.01"),
        (-1200, r"#,##0;[Red]\(#,##0\)", "(1,200)"),
        (1234.5, r"#,##0.00\ [$€-1]", "1,234.50 €"),
        (123, "00000", "00123"),
        (3.5, "# ?/?", "3 1/2"),
        (-2.5, 'General" kg"', "-2.5 kg"),
        (123456789012345, "General", "123456789012345"),
        (-1, "d mmmm yyyy", "-1"),
    ],
)
def test_a_number_is_shown_as_excel_shows_it(number, code, shown):
    assert shown_number(str(number), code) == shown


@pytest.mark.parametrize("epoch", [datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1)])
def test_a_sheet_gives_its_numbers_as_shown_and_nothing_hidden(blocks, epoch):
    book = openpyxl.Workbook()
    sheet, book.create_sheet("Old").sheet_state, book.epoch = book.active, "hidden", epoch
    sheet.title, book["Old"]["A1"] = "Leases", "Secret"
    sheet.append(["Site", "Rent", "Rise", "Start", "Cost"])
    sheet.append(["Mill", 1200, 0.035, datetime.date(2024, 4, 3), 800, "Secret", "Struck"])
    sheet.append(["Quay", 1, 1, 1, 1])
    sheet["B2"].number_format, sheet["C2"].number_format = '"£"#,##0.00', "0.0%"
    sheet["F2"].number_format, sheet["G2"].font = ";;;", Font(strike=True)
    sheet.column_dimensions["E"].hidden = sheet.row_dimensions[3].hidden = True
    assert blocks(saved(book), "workbook") == [
        "Leases",
        "Site; Rent; Rise; Start",
        "Site: Mill; Rent: £1,200.00; Rise: 3.5%; Start: 3 April 2024",
    ]


PEOPLE = "Name|Phone|Town/Ann|555-0101|Leeds/Tom|555-0102|York"
HALL = "Room: Hall; Price: $90; Unit: day"


@pytest.mark.parametrize(
    ("rows", "merged", "last"),
    [
        (f"{PEOPLE}//Room|Price|Unit/Hall|$90|day", [], HALL),
        (f"{PEOPLE}///Hire charges//Room|Price|Unit/Hall|$90|day", [], HALL),
        (f"*{PEOPLE}/*Room|Price|Unit/Hall|$90|day", [], HALL),
        ("Name|Phone||Room|Price|Unit/Ann|555-0101||Hall|$90|day", [], HALL),
        ("*A|B|C/a|b|c//*D|E|F/d|e|f", [], "D: d; E: e; F: f"),
        (f"{PEOPLE}//Sue|555-0103|Hull", [], "Name: Sue; Phone: 555-0103; Town: Hull"),
        (
            "Who|Job|Town/Ann|Clerk|Leeds//South/Sue|Chair|Hull",
            [],
            "Who: Sue; Job: Chair; Town: Hull",
        ),
        (f"{PEOPLE}//Deposit|$90", [], "Deposit: $90"),
        ("Who|Tea|Pie/Ann|4|5//Total|4|5", [], "Who: Total; Tea: 4; Pie: 5"),
        ("Who|Town||Q1|Q2/Ann|Leeds||4|5", [], "Who: Ann; Town: Leeds; Q1: 4; Q2: 5"),
        ("Who|2023|/|Q1|Q2/Ann|4|5", ["A1:A2", "B1:C1"], "Who: Ann; 2023 Q1: 4; 2023 Q2: 5"),
        ("|In||Out|/Who|A|B|A|B/Ann|1|2|3|4", [], "Who: Ann; In A: 1; In B: 2; Out A: 3; Out B: 4"),
        (
            "Who|Weight|Height/|(kg)|(cm)/Ann|60|170",
            [],
            "Who: Ann; Weight (kg): 60; Height (cm): 170",
        ),
        ("|In|In/Who|A|B/Ann|1|2", [], "Who: Ann; In A: 1; In B: 2"),
        ("Who|Town|Job/|Leeds|Clerk/Tom|2 Row|Chair", [], "Who: Tom; Town: 2 Row; Job: Chair"),
        ("Sales/Who|Q1|Q2/Ann|4|5", ["A1:C1"], "Who: Ann; Q1: 4; Q2: 5"),
        ("Sales/Who|Tea|Tea/Ann|4|5", [], "Who: Ann; Tea: 4; Tea: 5"),
    ],
)
def test_each_value_stands_under_its_own_headings(blocks, rows, merged, last):
    assert blocks(book_of(rows, merged), "workbook")[-1] == last


def test_labels_above_a_table_are_not_its_header(blocks):
    data = book_of("Invoice|1042/Customer|Ann//Room|Price|Unit/Hall|$90|day")
    assert blocks(data, "workbook") == ["Invoice: 1042", "Customer: Ann", "Room; Price; Unit", HALL]


def test_strict_files_and_escaped_characters_are_read(blocks):
    usual = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    data = edited(book_of("Town|Old_x000D_\nLeeds"), (usual, rb"http://purl.oclc.org/ooxml/\1/"))
    assert blocks(data, "workbook") == ["Town: Old Leeds"]


def test_a_sheet_whose_formulas_have_no_result_is_named_and_not_read():
    with pytest.raises(UnreadableError, match="formulas have no stored result in sheet 'Sheet'"):
        parse(book_of("Who|Price|Total/Ann|4|=B2*3"), "workbook")
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:  # It stores 0 unless it is told.
        book.add_worksheet("Bill").write_row(0, 0, ["Total", "=4*3"])
        sheet = book.add_worksheet("Told")
        sheet.write_formula(0, 0, "=4*3", None, 12)
        sheet.write_formula(1, 0, "=4-4", None, 0)
    document = parse(file.getvalue(), "workbook")
    assert document.text.split() == ["Told", "12", "0"]
    assert "no stored result in sheet 'Bill'." in document.warning
    calculated = parse(edited(file.getvalue(), (rb'fullCalcOnLoad="1"', b"")), "workbook")
    assert ("Total: 0" in calculated.text, calculated.warning) == (True, "")


def test_a_merged_range_makes_no_cells(blocks):
    data = edited(book_of(PEOPLE, ["D3:E4"]), (b"D3:E4", b"D3:Z1048576"))
    assert blocks(data, "workbook") == blocks(book_of(PEOPLE), "workbook")


def test_a_workbook_is_refused_as_soon_as_it_passes_the_limit():
    rows = b'<row><c t="inlineStr"><is><t>%s</t></is></c></row>' % (b"word " * 6000) * 400
    data = edited(book_of("a"), (b"</sheetData>", rows + b"<row>" + b" " * 10**5 + b"</broken>"))
    with pytest.raises(UnreadableError, match="too long"):
        parse(data, "workbook")
