"""Take a file apart into records, whatever its layout."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from readspan.datasets.sheets import WORKBOOKS, read_delimited, read_workbook
from readspan.errors import ReadspanError, require_extra
from readspan.files import read_text


def read_records(
    path: Path, chosen: Mapping[str, str], note: Callable[[str], None] = lambda note: None
) -> Iterator[tuple[str, Any]]:
    """Yield each record with its place in the file. An error stands in for one that is broken."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in WORKBOOKS:
        return read_workbook(path, chosen, note)
    if suffix == ".parquet":
        return _read_parquet(path)
    text = read_text(path)
    if not text.strip():
        raise ReadspanError(f"{path} is empty.")
    is_lines = suffix in (".jsonl", ".ndjson")
    if suffix in (".csv", ".tsv") or not (
        is_lines or suffix == ".json" or re.match(r"\s*[\[{]", text)
    ):
        return read_delimited(path, text, chosen)
    try:
        return _items(json.loads(text))
    except (ValueError, RecursionError) as error:
        # Hugging Face's `to_json` writes lines, whatever the file is called.
        if is_lines or re.match(r"\s*\{[^\r\n]*\}\s*[\r\n]\{", text):
            return _lines(text)
        raise ReadspanError(f"{path} is not valid JSON: {error}.") from error


def _items(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        yield from ((f"item {number}", item) for number, item in enumerate(value, 1))
    elif isinstance(value, dict) and isinstance(value.get("data"), list):
        yield from ((f"data[{index}]", item) for index, item in enumerate(value["data"]))
    elif isinstance(value, dict) and _is_by_column(value):
        columns = {k: v if isinstance(v, dict) else dict(enumerate(v)) for k, v in value.items()}
        rows = dict.fromkeys(row for column in columns.values() for row in column)
        for number, row in enumerate(rows, 1):
            yield f"row {number}", {name: column.get(row) for name, column in columns.items()}
    else:
        yield "item 1", value


def _is_by_column(table: dict[str, Any]) -> bool:
    """Whether this is what pandas' `to_json` writes by default, or a dict of lists."""
    kinds = {type(column) for column in table.values()}
    return kinds in ({dict}, {list}) and not {"header", "paragraphs", "data"} & set(table)


def _lines(text: str) -> Iterator[tuple[str, Any]]:
    # Not `splitlines`: a JSON string may hold U+2028 as it is.
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                record = ReadspanError(f"it is not valid JSON ({getattr(error, 'msg', error)}).")
            yield f"line {number}", record


def _read_parquet(path: Path) -> Iterator[tuple[str, Any]]:
    require_extra("parquet", "Reading Parquet", "pyarrow")
    import pyarrow.parquet

    with path.open("rb") as file:
        try:
            batches = pyarrow.parquet.ParquetFile(file).iter_batches(batch_size=1024)
            rows = (row for batch in batches for row in batch.to_pylist())
            yield from ((f"row {number}", row) for number, row in enumerate(rows, 1))
        except (pyarrow.ArrowException, OSError) as error:
            raise ReadspanError(f"{path} is not a whole Parquet file: {error}") from error
