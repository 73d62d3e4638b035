"""The fields file: `name = "question"`, a list of phrasings, or a table with `ask`."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, get_args

import msgspec

from readspan.errors import ReadspanError, explained
from readspan.files import read_text, write_atomically
from readspan.text.limits import check_pair
from readspan.values.meanings import ValueType

MOST_FIELDS = 1_000
SEALS = "readspan"  # The column that tells a person's edits from readspan's own cells.
_EXAMPLE = 'due_date = "When is the payment due?"'
_SETTINGS = ("ask", "type", "many", "day_first", "columns")
# The type of a column, by the last word of its name.
_NAMED = {
    "date": r"(?<![a-z])(date|day|deadline|when)$",
    "money": r"(?<![a-z])(amount|price|cost|total|fee|rate|sum|net|gross|vat|tax|balance)$",
    "number": r"(?<![a-z])(quantity|qty|hours|units|count)$",
}
_ENDINGS = ("", "_status", "_score", "_review", "_page", "_evidence")


@dataclass(frozen=True)
class Field:
    ask: tuple[str, ...]  # Its phrasings.
    type: ValueType = "text"
    many: bool = False
    day_first: bool | None = None  # How to read 03/04/2024. None leaves it to the document.
    columns: tuple[tuple[str, ValueType], ...] = ()  # With these, its value is a list of records.

    def as_key(self) -> Any:
        """Give the key under which a progress file stores this field."""
        settings = [self.ask, self.type, self.many, self.day_first, *self.columns]
        return self.ask if self == Field(self.ask) else settings


Fields: TypeAlias = dict[str, Field]


def read_fields(path: Path) -> Fields:
    try:
        entries = tomllib.loads("\n".join(read_text(path).splitlines()))
    except RecursionError as error:
        raise ReadspanError(f"{path} is nested too deeply. Write lines like {_EXAMPLE}.") from error
    except tomllib.TOMLDecodeError as error:
        raise ReadspanError(
            f"{path} is not valid TOML: {error}. Write lines like {_EXAMPLE}, "
            "with straight quotes and no space in the name."
        ) from error
    if not 0 < len(entries) <= MOST_FIELDS:
        raise ReadspanError(f"{path} must have from 1 to {MOST_FIELDS:,} lines like {_EXAMPLE}.")
    return as_fields(entries, str(path))


def write_fields(path: Path, fields: Fields) -> None:
    """Update the fields file. Its comments and unchanged fields stay as they are."""
    import tomlkit  # Only the review page writes fields.

    document = tomlkit.parse(read_text(path) if path.exists() else "")
    for name in [name for name in document if name not in fields]:
        del document[name]
    for name, field in fields.items():
        if name not in document or _field(name, document.unwrap()[name], name) != field:
            defaults = vars(Field(())).items()
            table = {
                key: value for key, value in vars(field).items() if (key, value) not in defaults
            }
            table |= {"columns": dict(field.columns)} if field.columns else {}
            document[name] = table | {"ask": field.ask[0] if len(field.ask) == 1 else [*field.ask]}
    write_atomically(path, tomlkit.dumps(document).encode())


def as_fields(entries: Mapping[str, Any], place: str) -> Fields:
    fields = {
        name: _field(name, value, f"{place}, field {name!r}") for name, value in entries.items()
    }
    name, count = Counter(map(str.casefold, columns(fields))).most_common(1)[0]
    if count > 1:
        raise ReadspanError(f"{place}: the table has a column {name!r} already. Rename that field.")
    return fields


def columns(fields: Fields) -> list[str]:
    named = (name + ending for name in fields for ending in endings(name, fields))
    return ["file", "status", "reason", *named, SEALS, checked_column(fields)]


def checked_column(fields: Fields) -> str:
    return "row_checked" if "checked" in map(str.casefold, fields) else "checked"


def endings(name: str, fields: Fields) -> list[str]:
    """Give the endings of a field's columns. "_guess" gives way to a field of that name."""
    parsed = _parsed(fields[name].type)
    return [*_ENDINGS, *["_guess"] * (f"{name}_guess" not in fields), *parsed]


def record_keys(field: Field) -> list[str]:
    return [name + ending for name, kind in field.columns for ending in ("", *_parsed(kind))]


def _parsed(kind: ValueType) -> list[str]:
    return ["_value"] * (kind != "text") + ["_currency"] * (kind == "money")


def _field(name: str, value: Any, place: str) -> Field:
    table = value if isinstance(value, dict) else {"ask": value}
    if "columns" in table:
        if stray := [key for key in ("type", "many") if key in table]:
            raise ReadspanError(f"{place} has columns, and so no {stray[0]!r} of its own.")
        table = {"ask": name} | table | {"columns": _columns(table["columns"], place)}
    if "ask" not in table:
        raise ReadspanError(f'{place} is a table without a question. Give it ask = "…".')
    if stray := [key for key in table if key not in _SETTINGS]:
        raise ReadspanError(
            f"{place} has no setting {stray[0]!r}. It has {', '.join(_SETTINGS)}. "
            "A field on one line must stand above the first [heading]."
        )
    kind = str(table.get("type", "text")).strip().lower()
    if kind not in get_args(ValueType):
        raise ReadspanError(f"{place}: type is one of {', '.join(get_args(ValueType))}.")
    try:
        settings = table | {"ask": _questions(table["ask"], place), "type": kind}
        return msgspec.convert(settings, Field)
    except msgspec.ValidationError as error:
        raise ReadspanError(f"{place}: {explained(error)}. Write true or false.") from error


def _columns(value: Any, place: str) -> list[tuple[str, str]]:
    """Read `columns`. In a plain list of names, each type is guessed from the name."""
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        value = {
            name: next((k for k, words in _NAMED.items() if re.search(words, name.lower())), "text")
            for name in value
        }
    if not (
        isinstance(value, dict) and value and all(k in get_args(ValueType) for k in value.values())
    ):
        raise ReadspanError(f'{place}: columns is like ["payee", "amount"] or {{paid = "money"}}.')
    keys = [key.strip().casefold() for key in record_keys(Field((), columns=(*value.items(),)))]
    if len({"file", "", *keys}) < len(keys) + 2:
        raise ReadspanError(f"{place}: each column needs a name of its own, other than 'file'.")
    return list(value.items())


def _questions(value: Any, place: str) -> tuple[str, ...]:
    questions = value if isinstance(value, list) else [value]
    if not questions or not all(isinstance(question, str) for question in questions):
        raise ReadspanError(f"{place} must be a question in quotes, or a list of them.")
    for question in questions:
        try:
            check_pair(question, "")
        except ReadspanError as error:
            raise ReadspanError(f"{place}: {error}") from error
    return tuple(questions)
