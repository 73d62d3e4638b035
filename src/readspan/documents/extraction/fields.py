"""The fields file: `name = "question"`, or a list of phrasings."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from readspan.documents.extraction.rows import Fields, columns
from readspan.errors import ReadspanError
from readspan.files import read_text
from readspan.text.limits import check_pair

MOST_FIELDS = 1_000
_EXAMPLE = 'due_date = "When is the payment due?"'


def read_fields(path: Path) -> Fields:
    try:
        entries = tomllib.loads("\n".join(read_text(path).splitlines()))
    except tomllib.TOMLDecodeError as error:
        raise ReadspanError(
            f"{path} is not valid TOML: {error}. Write lines like {_EXAMPLE}, "
            "with straight quotes and no space in the name."
        ) from error
    if not 0 < len(entries) <= MOST_FIELDS:
        raise ReadspanError(f"{path} must have from 1 to {MOST_FIELDS:,} lines like {_EXAMPLE}.")
    fields = {name: _questions(value, f"{path}, field {name!r}") for name, value in entries.items()}
    name, count = Counter(columns(fields)).most_common(1)[0]
    if count > 1:
        raise ReadspanError(f"{path}: the table has a column {name!r} already. Rename that field.")
    return fields


def _questions(value: Any, place: str) -> tuple[str, ...]:
    if isinstance(value, dict):
        raise ReadspanError(f"{place} is a table. Drop [headings] and dots, and write {_EXAMPLE}.")
    questions = value if isinstance(value, list) else [value]
    if not questions or not all(isinstance(question, str) for question in questions):
        raise ReadspanError(f"{place} must be a question in quotes, or a list of them.")
    for question in questions:
        try:
            check_pair(question, "")
        except ReadspanError as error:
            raise ReadspanError(f"{place}: {error}") from error
    return tuple(questions)
