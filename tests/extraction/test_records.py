"""A field with `columns` gives a record for each line of a table or list."""

import datetime
import json
from pathlib import Path

import openpyxl
import pytest
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from readspan.documents.index.updating import passages_of
from readspan.documents.sources import find_sources
from readspan.extraction.asking import OneDocument
from readspan.extraction.fields import as_fields
from readspan.extraction.filling import find
from readspan.extraction.sheet.merging import Sheet

FIELDS = as_fields({"payments": {"columns": ["payee", "amount", "date"]}}, "")
PAID = [("Ann Pike", 450), ("Total Gas Ltd", 82.5)]
TABLE = """# Minutes

## Receipts

| Date | Name | Amount |
|---|---|---|
| 1 May 2024 | County Council | £9,000.00 |

## Payments

| Cheque | Date | Details | Supplier | Net | VAT | Gross |
|---|---|---|---|---|---|---|
| 101 | 2 May 2024 | Salary | Ann Pike | £450.00 | £0.00 | £450.00 |
| 102 | 3 May 2024 | Heating | Total Gas Ltd | £75.00 | £7.50 | £82.50 |
| | | | Total | £525.00 | £7.50 | £532.50 |
"""
LIST = """Present:
- Jo Lake
- Tom Reed

These payments were approved:
- Ann Pike – salary, May – £450.00
- Total Gas Ltd (heating) £82.50
- Total: £532.50
"""
TYPED = """Payments

Ann Pike             450.00
Total Gas Ltd         82.50
                    -------
TOTAL                532.50
"""


def found(data, kind="markdown"):
    return find(OneDocument(passages_of(data, kind, "a")[1]), FIELDS["payments"], None)


def paid(finding):
    return [(each["payee"], each["amount_value"]) for each in json.loads(finding.text)]


@pytest.mark.parametrize(("text", "kind"), [(TABLE, "markdown"), (LIST, "plain"), (TYPED, "plain")])
def test_each_line_is_a_record_and_totals_are_left_out(text, kind):
    finding = found(text.encode(), kind)
    assert (paid(finding), finding.is_flagged) == (PAID, False)


@pytest.mark.parametrize(
    "text",
    [
        "It was agreed to pay:\na) £450.00 to Ann Pike for gardening\nb) £82.50 to Total Gas Ltd",
        "Payments were approved: Ann Pike (pay) £450.00; Total Gas Ltd £82.50. We have £900 left.",
        "Payments\n\n- Ann Pike, gardening £450.00 (inc. £75.00 VAT)\n- Total Gas Ltd, gas £82.50",
        "Payments:\n1. Cheque 12 – Ann Pike – Pay – £450.00\n2. DD – Total Gas Ltd – Gas – £82.50",
        "Bills\n\nChq 88 Ann Pike       Pay   £450.00\nBACS   Total Gas Ltd  Gas    £82.50",
        "Expenditure:\n- Ann Pike £450.00\n- Total Gas Ltd £82.50\n\n"
        "Income:\n- Quiz Night £310.00\n- Bake Sale £12.00\n- Bowls Club £5.00",
        "Payments made:\n- Ann Pike £450.00\n\nPayments to approve:\n- Total Gas Ltd £82.50",
    ],
)
def test_payments_are_found_however_minutes_list_them(text):
    assert paid(found(text.encode(), "plain")) == PAID


@pytest.mark.parametrize("sign", "£₩₪")
def test_the_column_with_a_currency_s_sign_is_the_amount(sign):
    rows = f"| Ann Pike | {sign}450 | 101 |\n| Total Gas Ltd | {sign}82.50 | 102 |"
    assert paid(found(f"# Payments\n\n| Payee | Out | No. |\n|-|-|-|\n{rows}".encode())) == PAID


def test_a_payee_that_runs_into_other_words_is_flagged():
    assert found(b"Payments:\n- Ann Pike new gate $450\n- Total Gas heating $82").is_flagged


@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_runs_over_pages(tmp_path, repeated):
    rows = [[f"Firm {chr(65 + n % 26)}", "Repairs", f"£{n + 10}.50"] for n in range(50)]
    table = Table([["Paid to", "For", "Amount"], *rows], 150, repeatRows=repeated)
    SimpleDocTemplate(str(tmp_path / "a.pdf")).build([Paragraph("Payments made"), table])
    finding = found((tmp_path / "a.pdf").read_bytes(), "pdf")
    assert paid(finding) == [(row[0], n + 10.5) for n, row in enumerate(rows)]


def test_a_document_without_such_a_table_has_no_records():
    assert found(b"Present:\n- Jo Lake\n- Tom Reed\n\nThe fee is $5 a year.").text == ""
    assert found(b"Quotes for the fence:\n- Adams Fencing $2,400\n- Post Ltd $2,950").text == ""


def merge(out, text):
    sheet = Sheet.open(Path(out), FIELDS)
    for row in sheet.rows_for(dict.fromkeys(find_sources([Path("docs")]), "")).values():
        row.fill("payments", found(text.encode()))
    sheet.save()


def test_records_are_a_list_in_jsonl_and_a_sheet_whose_edits_are_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    for name in "ab":
        Path("docs", name).touch()
    for out in ("s.jsonl", "s.xlsx"):
        merge(out, TABLE)
    book = openpyxl.load_workbook("s.xlsx")
    assert book["Answers"]["D2"].value == "2 rows"
    day = datetime.datetime(2024, 5, 2)
    first = "docs/a", "Ann Pike", "£450.00", 450, "£", "2 May 2024", day
    assert list(book["payments"].values)[1] == first
    book["payments"]["B2"] = "Anne"
    book.save("s.xlsx")
    for out in ("s.jsonl", "s.xlsx"):
        merge(out, TABLE.replace("Ann Pike", "Bo"))
    payees = [row[1] for row in openpyxl.load_workbook("s.xlsx")["payments"].values]
    assert payees == ["payee", "Anne", "Total Gas Ltd", "Bo", "Total Gas Ltd"]
    records = json.loads(Path("s.jsonl").read_text().splitlines()[0])["payments"]
    assert (records[0]["payee"], records[1]["date_value"]) == ("Bo", "2024-05-03")
