"""The fields file: `name = "question"`, a list of phrasings, or a table with `ask`."""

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
SEALS = "readspan"  # The column by which a person's cells are told from readspan's.
_EXAMPLE = 'due_date = "When is the payment due?"'
_SETTINGS = ("ask", "type", "many", "day_first")
_ENDINGS = ("", "_status", "_score", "_review", "_page", "_evidence")


@dataclass(frozen=True)
class Field:
    ask: tuple[str, ...]  # Its phrasings.
    type: ValueType = "text"
    many: bool = False
    day_first: bool | None = None  # How to read 03/04/2024. None leaves it to the document.

    def as_key(self) -> Any:
        """Give what a stopped run knew this field by. A plain one is known by its phrasings."""
        return self.ask if self == Field(self.ask) else list(vars(self).values())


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
    """Leave the file's comments, and the fields that have not changed, as they are."""
    import tomlkit  # Only the review page writes fields.

    document = tomlkit.parse(read_text(path) if path.exists() else "")
    for name in [name for name in document if name not in fields]:
        del document[name]
    for name, field in fields.items():
        if name not in document or _field(document.unwrap()[name], name) != field:
            defaults = vars(Field(())).items()
            table = {
                key: value for key, value in vars(field).items() if (key, value) not in defaults
            }
            document[name] = table | {"ask": field.ask[0] if len(field.ask) == 1 else [*field.ask]}
    write_atomically(path, tomlkit.dumps(document).encode())


def as_fields(entries: Mapping[str, Any], place: str) -> Fields:
    fields = {name: _field(value, f"{place}, field {name!r}") for name, value in entries.items()}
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
    """Give what follows a field's name in each of its columns. A field may be called NAME_guess."""
    kind = fields[name].type
    parsed = ["_value"] * (kind != "text") + ["_currency"] * (kind == "money")
    return [*_ENDINGS, *["_guess"] * (f"{name}_guess" not in fields), *parsed]


def _field(value: Any, place: str) -> Field:
    table = value if isinstance(value, dict) else {"ask": value}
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
