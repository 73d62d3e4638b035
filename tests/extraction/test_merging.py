"""Running `extract` again keeps a person's work, and only that counts as the truth."""

import csv
import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart

from readspan import ReadspanError
from readspan.documents.sources import find_sources
from readspan.extraction.corrected import read_corrected
from readspan.extraction.fields import Field, read_fields, write_fields
from readspan.extraction.findings import Finding, with_value
from readspan.extraction.sheet.merging import Sheet, checksum, is_own_file, read_grid

FIELDS = {"who": Field(("Who?",)), "fee": Field(("How much?",), "money")}
KINDS = ["s.xlsx", "s.csv", "s.jsonl"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    for name in "abc":
        Path(f"docs/{name}.txt").write_text(name)


def run(out, who="Ann Pike", fee="$120", fields=FIELDS, folder="docs", **others):
    """Merge as `extract` does, with these values found in every document."""
    texts, sheet = {"who": who, "fee": fee, **others}, Sheet.open(Path(out), fields)
    sources = find_sources([Path(folder)])
    for row in sheet.rows_for({source: checksum(source.read()) for source in sources}).values():
        row.report("", True)
        for name, field in fields.items():
            found = Finding(texts[name], 0.6, True, evidence=f"It is {texts[name]}, not $7.")
            row.fill(name, with_value(found, field, [texts[name]]))
    sheet.save()


def edit(out, line, **cells):
    if out.endswith("xlsx"):
        sheet = openpyxl.load_workbook(out).active
        for name, value in cells.items():
            header = [cell.value for cell in sheet[1]]
            at = [*header, name].index(name) + 1
            sheet.cell(1, at, name)
            sheet.cell(line + 2, at).value = value
        sheet.parent.save(out)
        return
    with Path(out).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file) if out.endswith("csv") else map(json.loads, file))
    rows[line] |= cells
    with Path(out).open("w", encoding="utf-8", newline="") as file:
        if out.endswith("csv"):
            writer = csv.DictWriter(file, list(rows[line]), delimiter=",")
            writer.writeheader()
            writer.writerows(rows)
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)


def column(out, name):
    grid = read_grid(Path(out), Path(out).read_bytes())
    return [grid.text(line, name) for line in range(len(grid.rows))]


def truths(out, fields=FIELDS, invalid=pytest.fail):
    rows = read_corrected(Path(out), fields, invalid, lambda _: None)
    return {Path(row.source.name).stem: row.truths for row in rows}


@pytest.mark.parametrize("out", KINDS)
def test_checked_rows_edited_cells_and_own_columns_are_kept(out):
    run(out)
    edit(out, 0, checked="x")
    edit(out, 1, who="Ann", fee="", note="ring her")
    edit(out, 2, fee="€7")
    Path("docs/d.txt").write_text("d")
    for _ in range(2):
        run(out, "Tom", "$9")
        assert column(out, "who") == ["Ann Pike", "Ann", "Tom", "Tom"]
        assert column(out, "fee") == ["$120", "", "€7", "$9"]
        assert column(out, "fee_value") == ["120", "", "7", "9"]
        assert column(out, "fee_review") == ["", "", "", "review"]
        assert column(out, "note") == ["", "ring her", "", ""]
        assert truths(out) == {
            "a": {"who": ["Ann Pike"], "fee": ["$120"]},
            "b": {"who": ["Ann"], "fee": []},
            "c": {"fee": ["€7"]},
        }
    edit(out, 0, checked="no")
    run(out, "Tom")
    assert column(out, "who")[0] == "Tom"


@pytest.mark.parametrize("out", KINDS)
def test_an_uncorrected_sheet_is_no_truth_and_is_written_the_same_again(out):
    run(out, "=1+1 _x0041_")
    before = column(out, "readspan")
    with pytest.raises(ReadspanError, match="no corrected cell or checked row"):
        truths(out)
    run(out, "=1+1 _x0041_")
    assert column(out, "readspan") == before
    assert is_own_file(Path(out), Path(out).read_bytes()) == (out != "s.jsonl")


def test_a_corrected_parsed_value_is_kept_and_is_the_truth():
    run("s.xlsx")
    edit("s.xlsx", 0, fee_value=130)
    run("s.xlsx", fee="$9")
    assert (column("s.xlsx", "fee_value")[0], truths("s.xlsx")) == ("130", {"a": {"fee": ["130"]}})


def test_a_field_added_later_is_filled_in_a_checked_row_but_is_no_truth():
    run("s.csv")
    edit("s.csv", 0, checked="x", who="Zed")
    for town in ("Oslo", "Lima"):
        run("s.csv", fields={"town": Field(("Where?",))}, town=town)
    assert column("s.csv", "town") == ["Lima"] * 3
    assert truths("s.csv", FIELDS | {"town": Field(("?",))}) == {
        "a": {"who": ["Zed"], "fee": ["$120"]}
    }


def test_settled_cells_follow_a_moved_folder_and_are_flagged_when_a_document_changes():
    run("s.xlsx")
    sheet = Sheet.open(Path("s.xlsx"), FIELDS)
    for row in sheet.rows:
        row.settle("who", row.finding("who"))
    sheet.rows[0].settle("fee", Finding())
    sheet.rows[2].release("who", Finding("Ann Pike"))
    sheet.rename("who", "name")
    sheet.save()
    shutil.move("docs", "moved")
    Path("moved/b.txt").write_text("changed")
    for _ in range(2):
        run("s.xlsx", fields={"name": FIELDS["who"]}, name="Tom", folder="moved")
    assert column("s.xlsx", "file") == [f"moved/{name}.txt" for name in "abc"]
    assert column("s.xlsx", "name") == ["Ann Pike", "Ann Pike", "Tom"]
    assert column("s.xlsx", "name_review") == ["", "review", "review"]
    assert column("s.xlsx", "checked") == ["x", "", ""]


def test_another_months_file_of_the_same_name_gets_a_row_of_its_own():
    run("s.csv")
    edit("s.csv", 0, who="Zed")
    shutil.rmtree("docs")
    Path("may").mkdir()
    Path("may/a.txt").write_text("other")
    run("s.csv", "Tom", folder="may")
    assert column("s.csv", "who") == ["Zed", "Ann Pike", "Ann Pike", "Tom"]


def test_a_workbook_that_libreoffice_sorted_and_saved_keeps_formulas_and_sheets(program):
    run("s.xlsx")
    edit("s.xlsx", 0, who="Zed")
    sheet = openpyxl.load_workbook("s.xlsx").active
    shown = [
        cell.value for cell in sheet[1] if not sheet.column_dimensions[cell.column_letter].hidden
    ]
    assert shown == ["file", "who", "fee", "checked"]
    for top, bottom in zip(sheet[2], sheet[4], strict=True):
        top.value, bottom.value = bottom.value, top.value
    sheet.parent.create_sheet("Totals", 0)["A1"] = "=COUNTA(Answers!A:A)"
    sheet["W1"], sheet["W2"], sheet["K3"] = "twice", "=2*3", '="$"&5'
    sheet.parent.save("s.xlsx")
    office = program("soffice"), f"-env:UserInstallation={Path('office').resolve().as_uri()}"
    convert = "--headless", "--convert-to", "xlsx", "--outdir", "saved", "s.xlsx"
    subprocess.run([*office, *convert], check=True, capture_output=True)
    shutil.move("saved/s.xlsx", "s.xlsx")
    assert truths("s.xlsx") == {"a": {"who": ["Zed"]}, "b": {"fee": ["$5"]}}
    run("s.xlsx", "Tom", fields=FIELDS | {"town": Field(("?",))}, town="Oslo")
    book = openpyxl.load_workbook("s.xlsx")
    assert column("s.xlsx", "who") == ["Tom", "Tom", "Zed"]
    assert book["Totals"]["A1"].value == "=COUNTA(Answers!A:A)"
    assert [book["Answers"][at].value for at in ("W2", "K3", "X2")] == ["=2*3", '="$"&5', "Oslo"]


def test_what_excel_does_to_a_csv_file_is_no_correction():
    fields = FIELDS | {"day": Field(("When?",), "date")}
    run("s.csv", "007", "$1,200", fields, day="3 May 1998")
    edit("s.csv", 0, who="7", fee="$1,200.00 ", day="3-May-98", day_value="5/3/1998")
    Path("s.csv").write_text(Path("s.csv").read_text().replace("Ann", "Anne"))
    run("s.csv", "007", "$9", fields, day="4 May 1998")
    assert [column("s.csv", name)[0] for name in fields] == ["007", "$9", "4 May 1998"]


def test_a_spreadsheets_error_is_not_no_value():
    run("s.xlsx")
    edit("s.xlsx", 0, checked="x", who="#N/A")
    problems = []
    assert truths("s.xlsx", invalid=problems.append) == {"a": {"fee": ["$120"]}}
    assert "row 2, field 'who': it holds a spreadsheet's error" in problems[0]


def test_a_merge_that_is_not_safe_is_refused():
    run("s.xlsx")
    Path("~$s.xlsx").touch()
    with pytest.raises(ReadspanError, match="open in a spreadsheet"):
        run("s.xlsx")
    Path("~$s.xlsx").unlink()
    book = openpyxl.load_workbook("s.xlsx")
    book.create_sheet().add_chart(BarChart())
    book.save("s.xlsx")
    with pytest.raises(ReadspanError, match=r"has a (chart|shape)"):
        run("s.xlsx")
    Path("mine.csv").write_text(mine := "file,status,x,x_status\na.txt,open,1,paid\n")
    with pytest.raises(ReadspanError, match="not an earlier output"):
        run("mine.csv")
    assert not is_own_file(Path("mine.csv"), mine.encode())


@pytest.mark.parametrize("out", ["bills.xlsx", "bills.csv", "bills.jsonl"])
def test_an_earlier_releases_sheet_is_merged_into(out):
    with tarfile.open(Path(__file__).parents[1] / "releases/845b2f1.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(members=[m for m in archive if m.name.startswith("./bills")])
    fields = read_fields(Path("bills.toml"))
    with pytest.raises(ReadspanError, match="no corrected cell"):
        truths(out, fields)
    for line, total in enumerate(["$100", "", "122"]):
        edit(out, line, total=total)
    edit(out, 3, checked="x")
    for _ in range(2):
        run(out, fields=fields, folder="bills", total="$9")
    assert column(out, "total") == ["$100", "", "122", "$123", *["$9"] * 4]
    assert list(truths(out, fields)) == ["0", "1", "3"]


def test_fields_are_written_with_their_comments():
    Path("f.toml").write_text('# Mine\nwho = "Who?"\n[old]\nask = "What?"\n')
    write_fields(Path("f.toml"), FIELDS)
    assert read_fields(Path("f.toml")) == FIELDS
    assert Path("f.toml").read_text().startswith('# Mine\nwho = "Who?"')
