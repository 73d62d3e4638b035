"""The loop: extract, correct a few rows, learn, extract the rest."""

import csv
import datetime
import json
import random
import subprocess

import openpyxl
import pytest

FIELDS = """
[signed]
ask = ["When was the agreement made?", "What is the date of the agreement?"]
type = "date"
[fee]
ask = "How much is the fee?"
type = "money"
[parts]
ask = "Which parts are supplied?"
many = true
"""
AGREEMENT = """Supply agreement

This agreement is made as of {}, between Acme and Brix. The fee is £1,250.50 a year.

These parts are supplied:
- steel bolts
- brass nuts
- rubber washers
"""
CREWS = ["Kestrel", "Marlin", "Osprey", "Badger", "Heron", "Lynx", "Otter", "Puffin", "Raven"]
TO_LEARN = 'crew = "Who was responsible?"\n[due]\nask = "What is the deadline?"\ntype = "date"\n'


def extracted(cli, folder, *more, out="out.jsonl"):
    done = cli("extract", "docs", "--fields", "fields.toml", "-o", out, *more, cwd=folder)
    assert done.returncode == 0, done.stderr
    if out.endswith("jsonl"):
        return [json.loads(line) for line in (folder / out).read_text().splitlines()]
    return openpyxl.load_workbook(folder / out).active


@pytest.fixture
def agreements(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "fields.toml").write_text(FIELDS)
    dates = "the 3rd day of May, 1998", "03/04/2024", "03/04/2024"
    for name, date in zip(("a #1", "b", "c"), dates, strict=True):
        text = AGREEMENT.format(date) + "\nThe works close on 25/12/2025." * (name == "c")
        (tmp_path / f"docs/{name}.txt").write_text(text, "utf-8")
    return tmp_path


def test_typed_values_are_whole_and_an_unclear_date_is_flagged(cli, agreements):
    plain, unclear, settled = extracted(cli, agreements, "--min-score", 0.1, "--review-below", 0)
    assert (plain["signed"], plain["signed_value"]) == ("3rd day of May, 1998", "1998-05-03")
    assert (plain["fee"], plain["fee_value"], plain["fee_currency"]) == ("£1,250.50", 1250.5, "£")
    assert plain["parts"] == "steel bolts; brass nuts; rubber washers"
    assert (unclear["signed_value"], unclear["signed_review"]) == (None, "review")
    assert (settled["signed_value"], settled["signed_review"]) == ("2024-04-03", "")


def test_a_blank_cell_has_its_guess_and_is_flagged(cli, agreements):
    row = extracted(cli, agreements, "--min-score", 1)[0]
    assert (row["fee"], row["fee_guess"], row["fee_review"]) == ("", "£1,250.50", "review")
    assert row["fee_evidence"].endswith("The fee is £1,250.50 a year.")


def test_the_sheet_can_be_reviewed_and_is_never_read_as_a_document(cli, agreements):
    sheet = extracted(cli, agreements, "--min-score", 0.1, "--review-below", 0, out="docs/t.xlsx")
    plain, unclear, _ = ({c[0].value: c[at] for c in sheet.columns} for at in (1, 2, 3))
    assert (plain["signed_value"].value, plain["fee_value"].value) == (
        datetime.datetime(1998, 5, 3),
        1250.5,
    )
    assert [row["signed"].fill.fill_type for row in (plain, unclear)] == [None, "solid"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)
    assert plain["file"].hyperlink.target == "a%20%231.txt"
    assert len(extracted(cli, agreements)) == 3


@pytest.fixture
def reports(tmp_path):
    """Where a value stands, no word is the question's. Gives each file's true values."""
    rng, truths = random.Random(0), []
    (tmp_path / "docs").mkdir()
    (tmp_path / "fields.toml").write_text(TO_LEARN)
    for number in range(20):
        crew, other = rng.sample(CREWS, 2)
        due, seen = (datetime.date(2024, rng.randint(1, 12), rng.randint(1, 28)) for _ in range(2))
        lines = [
            f"Part {n}\n\n" + "The pump ran well and the deadline is near. " * 9 for n in range(16)
        ]
        lines.insert(rng.randrange(16), f"On {seen:%d %B %Y}, {other} was responsible for tea.")
        close = f" Close out by {due:%B %d, %Y}." * bool(number % 5)
        lines.insert(rng.randrange(16), f"Ticket routed via {crew} under rota {number}.{close}")
        (tmp_path / f"docs/{number:02}.txt").write_text("\n\n".join(lines))
        truths.append((crew, due if close else None))
    return truths


def test_a_sheet_corrected_in_libreoffice_teaches_the_other_rows(cli, program, reports, tmp_path):
    sheet = extracted(cli, tmp_path, out="first.xlsx")
    sheet.cell(1, sheet.max_column + 1, "Checked")
    columns = {cell.value: cell.column for cell in sheet[1]}
    for line, (crew, due) in enumerate(reports[:12], 2):
        for name, value in (("crew", crew.upper()), ("due", due), ("Checked", "x")):
            sheet.cell(line, columns[name]).value = value
        sheet.cell(line, columns["due"]).number_format = "dd/mm/yyyy"
    sheet.parent.save(tmp_path / "sheet.ods.xlsx")
    office = program("soffice"), f"-env:UserInstallation={(tmp_path / 'office').as_uri()}"
    convert = "--headless", "--convert-to", "xlsx", "--outdir", "saved", "sheet.ods.xlsx"
    subprocess.run([*office, *convert], cwd=tmp_path, check=True, capture_output=True)
    corrected = (tmp_path / "saved/sheet.ods.xlsx").rename(tmp_path / "corrected.xlsx")
    fields = "--fields", tmp_path / "fields.toml"

    before = json.loads(cli("evaluate", corrected, *fields, "--json").stdout)
    assert (before["true_values"], before["fields"]["due"]["true_values"]) == (21, 9)
    assert before["found"] < 50
    done = cli("train", "fine-tune", "--train", corrected, *fields, "--out", tmp_path / "model")
    assert done.returncode == 0, done.stderr
    rows = extracted(cli, tmp_path, "--model", "model")[12:]
    expected = [(crew, due and due.isoformat()) for crew, due in reports[12:]]
    assert [(row["crew"], row["due_value"]) for row in rows] == expected


def test_a_value_that_is_not_there_is_named_or_skipped(cli, refusal, reports, tmp_path):
    with (tmp_path / "sheet.csv").open("w", newline="") as file:
        rows = [[f"docs/{n:02}.txt", *truth] for n, truth in enumerate(reports[:6])]
        rows[1][2] = "1999-01-01"
        csv.writer(file).writerows([["file", "crew", "due"], *rows])
    learn = (
        "train",
        "fine-tune",
        "--train",
        "sheet.csv",
        "--fields",
        "fields.toml",
        "--out",
        "model",
    )
    assert "row 3, field 'due': '1999-01-01' is not in" in refusal(*learn, cwd=tmp_path)
    assert cli(*learn, "--skip-invalid", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("signed", "fee"),
    [("1998-05-03", "1250.5"), ("35918", "1.2505E+03"), ("3 May 1998", "1 250,50")],
)
def test_a_truth_counts_however_a_spreadsheet_spelled_it(cli, agreements, signed, fee):
    (agreements / "s.csv").write_text(f"file;signed;fee;parts\ndocs/a #1.txt;{signed};{fee};")
    arguments = "s.csv", "--fields", "fields.toml", "--min-score", 0.1, "--json"
    scores = json.loads(cli("evaluate", *arguments, cwd=agreements).stdout)["fields"]
    assert (scores["signed"]["found"], scores["fee"]["found"]) == (100, 100)
