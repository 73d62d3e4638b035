import csv

import pytest

from readspan import ReadspanError
from readspan.evaluation.predictions import read_predictions, write_predictions

AWKWARD = {"a": '"one",\r\ntwo', "b": "", "c": "=1+1", "d": "'=x", "-e": "Zürich 👍", "f": "'tis"}


@pytest.mark.parametrize("name", ["p.json", "p.csv"])
def test_predictions_come_back_as_written(tmp_path, name):
    write_predictions(tmp_path / name, AWKWARD)
    assert read_predictions(tmp_path / name) == AWKWARD


def test_no_cell_is_a_formula(tmp_path):
    write_predictions(tmp_path / "p.csv", {"a": "=1+1", "b": "@x", "c": "Oslo"})
    rows = list(csv.reader((tmp_path / "p.csv").read_text().splitlines()))
    assert rows == [["Id", "Predicted"], ["a", "'=1+1"], ["b", "'@x"], ["c", "Oslo"]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_csv_saved_by_a_spreadsheet_reads_the_same(tmp_path, encoding):
    (tmp_path / "p.csv").write_bytes(
        "Run 3\r\npredicted;ID;note\r\nZürich, west; a;sure\r\n;;\r\n;b;\r\n".encode(encoding)
    )
    assert read_predictions(tmp_path / "p.csv") == {"a": "Zürich, west", "b": ""}


@pytest.mark.parametrize("header", ["Id,Predicted", "Id, Predicted", "Id,Predicted,,"])
@pytest.mark.parametrize("rows_before", [0, 60])
def test_a_quoted_cell_may_follow_a_space(tmp_path, header, rows_before):
    plain = {f"q{number}": "Oslo" for number in range(rows_before)}
    rows = [header, *map(",".join, plain.items()), 'a, "x, y"', 'b,  "z"', 'c,"1, "", 2"']
    (tmp_path / "p.csv").write_text("\n".join(rows))
    assert read_predictions(tmp_path / "p.csv") == plain | {"a": "x, y", "b": "z", "c": '1, ", 2'}


@pytest.mark.parametrize("rows", ["a,x\nb,Oslo, Norway", "a,x\na,y", 'a,x\nb,"open'])
def test_an_ambiguous_row_is_named(tmp_path, rows):
    (tmp_path / "p.csv").write_text("Id,Predicted\n" + rows)
    with pytest.raises(ReadspanError, match="row 3"):
        read_predictions(tmp_path / "p.csv")
