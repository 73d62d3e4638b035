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


@pytest.mark.parametrize("rows", ["a,x\nb,Oslo, Norway", "a,x\na,y", 'a,x\nb,"open'])
def test_an_ambiguous_row_is_named(tmp_path, rows):
    (tmp_path / "p.csv").write_text("Id,Predicted\n" + rows)
    with pytest.raises(ReadspanError, match="row 3"):
        read_predictions(tmp_path / "p.csv")
