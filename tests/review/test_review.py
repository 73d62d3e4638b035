import csv
import json
import shutil
import time
from contextlib import contextmanager

import openpyxl
import pytest

from readspan.errors import ReadspanError
from readspan.extraction.findings import Finding
from readspan.review.background import open_review
from readspan.review.overview import SheetCell, cell_of, cells_of, most_worth_checking
from readspan.review.session import ConflictError

CLERKS = ["Ada Pike", "Tom Reed", "Mia Lund", "Ben Okoro", "Eva Marsh", "Ian Frost", "Lee Tan"]
CLERK = {"name": "clerk", "ask": ["Who is the clerk?"], "type": "text", "many": False}


@pytest.fixture
def folder(tmp_path):
    """The clerk's name stands where no question could find it."""
    (tmp_path / "old/docs").mkdir(parents=True)
    for number, name in enumerate(CLERKS):
        text = f"Minutes {number}\n\nThe hall was painted by Sam Cole.\n\nRef ZQ: {name}\n"
        (tmp_path / f"old/docs/{number}.txt").write_text(text)
    (tmp_path / "old/sheet.fields.toml").write_text('# Mine.\nclerk = "Who is the clerk?"\n')
    return tmp_path / "old"


@pytest.fixture
def opened(reader):
    @contextmanager
    def open_(folder, sheet="sheet.xlsx"):
        with open_review([folder / "docs"], folder / sheet, None, reader) as review:
            yield finished(review)

    return open_


def finished(review):
    while review.filler.work_left():
        assert not review.troubles
        time.sleep(0.02)
    return review


def settle(review, number, text, seen=None, name="clerk"):
    return review.session.settle(list(review.session.files)[number], name, text, (), seen)


def column(review, name="clerk"):
    cells = (cell_of(file, name) for file in review.session.files.values())
    return [(cell.finding.text, cell.state) for cell in cells]


def stored(path, name="clerk"):
    header, *rows = openpyxl.load_workbook(path).active.values
    return [row[header.index(name)] for row in rows]


def test_it_learns_from_corrections_and_next_month_runs_without_a_browser(opened, folder, cli):
    with opened(folder) as review:
        assert CLERKS[-1] not in dict(column(review))
        for number in range(5):
            settle(review, number, CLERKS[number])
        settle(review, 5, "Someone Else")
        assert stored(folder / "sheet.xlsx")[:6] == [*CLERKS[:5], "Someone Else"]
        assert [text for text, _ in column(finished(review))[5:]] == ["Someone Else", CLERKS[6]]
    (folder / "docs/7.txt").write_text("Minutes 7\n\nRef ZQ: Zoe Hart\n")
    taught = "--fields", "sheet.fields.toml", "--model", "sheet.model"
    assert cli("extract", "docs", *taught, "-o", "sheet.xlsx", cwd=folder).returncode == 0
    assert stored(folder / "sheet.xlsx")[5:] == ["Someone Else", CLERKS[6], "Zoe Hart"]


def test_next_offers_the_least_sure_cell_and_every_fourth_time_a_spot_check():
    unchecked = [SheetCell(None, "a", "doubtful", Finding(score=n / 100)) for n in range(50, 0, -1)]
    settled = SheetCell(None, "a", "settled", Finding())
    firsts = [most_worth_checking(unchecked + [settled] * n)[0] for n in range(8)]
    assert [n for n, cell in enumerate(firsts) if cell.finding.score > 0.01] == [3, 7]


def test_settled_cells_outlast_a_move_and_a_changed_file_s_come_first(opened, folder):
    with opened(folder) as review:
        settle(review, 0, "")
        settle(review, 1, CLERKS[1])
    moved = folder.rename(folder.with_name("new"))
    (moved / "docs/1.txt").write_text("Ref ZQ: Ann New")
    (moved / "docs/9.txt").write_text("Ref ZQ: Zoe Hart")
    with opened(moved) as review:
        assert column(review)[:2] == [("", "settled"), (CLERKS[1], "stale")]
        first, *rest = most_worth_checking(cells_of(review.session))
        assert (first.state, len(rest)) == ("stale", 6)
        settle(review, 1, CLERKS[1], seen=CLERKS[1])
        assert column(review)[1] == (CLERKS[1], "settled")
    assert len(stored(moved / "sheet.xlsx")) == 8


def test_a_spreadsheet_and_the_page_lose_none_of_each_other_s_corrections(opened, folder):
    sheet = folder / "sheet.xlsx"
    with opened(folder) as review:
        settle(review, 0, CLERKS[0])
        older = openpyxl.load_workbook(sheet)
        settle(review, 1, CLERKS[1])
        older.active.cell(4, [cell.value for cell in older.active[1]].index("clerk") + 1, "By Hand")
        with review.session.lock:
            older.save(sheet)
        with pytest.raises(ConflictError, match="changed meanwhile"):
            settle(review, 2, "From A Tab")
        (lock := folder / "~$sheet.xlsx").touch()
        with pytest.raises(ReadspanError, match="open in a spreadsheet"):
            settle(review, 3, CLERKS[3])
        assert column(review)[3][1] != "settled"
        lock.unlink()
        settle(review, 3, CLERKS[3])
    assert stored(sheet)[:4] == [*CLERKS[:2], "By Hand", CLERKS[3]]


def test_a_field_keeps_its_settled_cells_when_renamed_or_removed_and_added(opened, folder):
    secretary, cost = CLERK | {"name": "secretary"}, CLERK | {"name": "cost", "type": "money"}
    with opened(folder, "sheet.csv") as review:
        settle(review, 0, "=Ada")
        for seen, changed in [
            (CLERK, secretary),
            (None, cost),
            (secretary, None),
            (None, secretary),
        ]:
            review.session.change_field(seen, changed)
        with pytest.raises(ConflictError):
            review.session.change_field(CLERK, None)
        with pytest.raises(ReadspanError, match="column 'file' already"):
            review.session.change_field(None, CLERK | {"name": "file"})
        assert column(finished(review), "secretary")[0] == ("=Ada", "settled")
    with (folder / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["secretary"], "clerk" in first) == ("'=Ada", False)
    assert (folder / "sheet.fields.toml").read_text().startswith("# Mine.")


def test_a_user_s_own_file_or_model_and_a_sheet_without_its_fields_are_refused(opened, folder):
    with opened(folder, "sheet.csv"):
        (folder / "own.csv").write_text("a,b\n1,2\n")
    shutil.copy(folder / "sheet.csv", folder / "other.csv")
    (folder / "mine.model").mkdir()
    with pytest.raises(ReadspanError, match="in the way"), opened(folder, "mine.csv"):
        pass
    for name, cause in (("own.csv", "not an earlier output"), ("other.csv", "--fields")):
        before = (folder / name).read_bytes()
        with pytest.raises(ReadspanError, match=cause), opened(folder, name):
            pass
        assert (folder / name).read_bytes() == before


def test_a_ragged_table_with_a_status_column_is_reviewed_like_any_document(opened, folder):
    (folder / "docs/orders.csv").write_text("order,order_status\n1,paid, in cash\n")
    with opened(folder) as review:
        assert len(column(review)) == len(CLERKS) + 1


def test_a_save_that_fails_names_its_cause_where_a_spreadsheet_reformatted_a_date(opened, folder):
    (folder / "docs/0.txt").write_text("The hall opened on 13 May 1998.")
    (folder / "sheet.fields.toml").write_text('day = {ask = "When did it open?", type = "date"}')
    sheet = folder / "sheet.csv"
    with opened(folder, sheet.name) as review:
        settle(review, 0, "13 May 1998", name="day")
    sheet.write_bytes(sheet.read_bytes().replace(b"1998-05-13", b"13/05/1998"))
    with opened(folder, sheet.name) as review:
        (folder / "~$sheet.csv").touch()
        with pytest.raises(ReadspanError, match="open in a spreadsheet"):
            settle(review, 0, "14 May 1998", seen="13 May 1998", name="day")


def test_a_field_s_rows_are_accepted_whole_and_outlast_a_change_of_the_fields(opened, folder):
    (folder / "docs/0.txt").write_text("Payee | Amount | Cheque\nAda | £12 | 1\nTom | £30 | 2\n")
    (folder / "sheet.fields.toml").write_text('[paid]\ncolumns = ["payee", "amount"]\n')
    with opened(folder) as review:
        rows = column(review, "paid")[0][0]
        with pytest.raises(ReadspanError, match="only in the sheet"):
            settle(review, 0, "Ada", name="paid")
        settle(review, 0, rows, name="paid")
        review.session.change_field(None, CLERK)
        assert column(review, "paid")[0] == (rows, "settled")
    assert [row["amount_value"] for row in json.loads(rows)] == [12, 30]
