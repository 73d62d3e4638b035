"""Typed values: which stand in a text, and what they mean.

A parsed value accounts for every sign, digit and unit that touches it. What the grammar cannot
account for is still found, whole, but has no reading. So has a range.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from readspan.values import extents
from readspan.values.extents import Written
from readspan.values.grammar import CODE, CURRENCY, EMAIL, NUMERAL, UNIT, URL, pattern, unit_of
from readspan.values.parsed_dates import iso_dates
from readspan.values.parsed_numbers import magnitudes

ValueType = Literal["text", "date", "money", "number", "duration", "email", "url"]

_ADDRESSES = {"email": EMAIL, "url": URL}
_CURRENCY_GROUPS = ("before", "after", "named", "aside")
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400}
_SECONDS |= {"week": 7 * 86_400, "fortnight": 14 * 86_400}
_MONTHS = {"month": 1, "year": 12, "decade": 120}
_IN_FIGURES = re.compile(r"(\d(?<!\w\d)\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)\b")
_TIME_OF_DAY = r"\d\d?(?::\d\d){1,2}(?:\.\d+)?(?:\ ?[-+]\d\d:?\d\d)? | \b\d\d?\ ?[ap]\.?m\b"


@dataclass(frozen=True)
class Value:
    cell: str | int | float  # An ISO date, a number, "3 years" or an address.
    meaning: Hashable  # The same for 12 months and 1 year.
    currency: str = ""


def find_values(kind: ValueType, text: str) -> Iterator[tuple[int, int]]:
    """Yield the characters of each whole value."""
    if kind in _ADDRESSES:
        return (match.span() for match in pattern(_ADDRESSES[kind]).finditer(text))
    found = _written(kind, text)
    return (
        (value.start, value.end) for value in found if kind != "money" or _is_money(value, text)
    )


@lru_cache(4096)
def readings(kind: ValueType, text: str, day_first: bool | None = None) -> tuple[Value, ...]:
    """Give what the text may mean: nothing, one value, or two as for the date 03/04/2024."""
    text = " ".join(text.split())
    if kind in _ADDRESSES:
        found = pattern(_ADDRESSES[kind]).search(text)
        return (Value(found[0], _bare_address(kind, found[0])),) if found else ()
    if kind == "date" and re.fullmatch(r"\d{4}-(?:0[1-9]|1[0-2])", text):
        return (Value(text, text),)  # A month, as a sheet has it.
    value = next(_written(kind, text), None)
    if value is None or value.is_range or value.is_unclear:
        return ()
    rest = pattern(_TIME_OF_DAY).sub("", f"{text[: value.start]} {text[value.end :]}")
    if pattern(NUMERAL).search(rest):
        return ()
    if kind == "date":
        return tuple(Value(iso, iso) for iso in iso_dates(value.parts[0][0], day_first))
    return tuple(_PARSERS[kind](value))


def order_of_dates(text: str) -> bool | None:
    """Whether a document's dates put the day first. None if they do not show it, or disagree."""
    pairs = [(int(match[1]), int(match[3])) for match in _IN_FIGURES.finditer(text)]
    shown = {first > 12 for first, second in pairs if min(first, second) <= 12 < max(first, second)}
    return shown.pop() if len(shown) == 1 else None


def _written(kind: ValueType, text: str) -> Iterator[Written]:
    if kind == "duration" and not pattern(rf"(?<![^\W\d]){UNIT}").search(text):
        return
    found = extents.dates(text, 0, len(text))
    if kind != "date":
        found = extents.amounts(text, 0, len(text), found)
    if kind == "duration":
        found = extents.durations(text, found)
    end = 0
    for value in found:
        if value.start >= end and (kind == "duration" or not _is_article(value)):
            yield (whole := extents.with_all_that_touches(text, value))
            end = whole.end


def _is_article(value: Written) -> bool:
    return all(part.lastgroup == "article" for part in value.parts)


def _is_money(value: Written, text: str) -> bool:
    has_cents = any(re.search(r"[.,]\d\d\Z", part["figure"] or "") for part in value.parts)
    has_currency = pattern(CURRENCY).search(text, value.start, value.end)
    is_marked = has_currency or value.has(*_CURRENCY_GROUPS, "scale", "ledger", "small_change")
    return bool(has_cents or is_marked or value.is_bracketed) and not value.has("percent")


def _bare_address(kind: ValueType, address: str) -> str:
    return re.sub(r"^(?:\w+://)?(?:www\.)?|/$" if kind == "url" else "", "", address.lower())


def _plain(amount: Decimal) -> int | float:
    return int(amount) if amount == int(amount) else float(amount)


def _numbers(value: Written) -> list[Value]:
    """A number that is said twice, in words and in figures, means what the two agree on."""
    first, *others = map(magnitudes, value.parts)
    agreed = [amount for amount in first if all(amount in other for other in others)]
    signed = [-abs(amount) if value.is_bracketed else amount for amount in agreed]
    return [Value(_plain(amount), amount) for amount in signed]


def _sums_of_money(value: Written) -> list[Value]:
    signs = [part[group] for group in _CURRENCY_GROUPS for part in value.parts if part[group]]
    codes = {code[0].upper() for code in pattern(CODE).finditer(" ".join(signs))}
    if len(codes) > 1 or value.has("percent", "small_change"):
        return []
    currency = next(iter([*codes, *signs]), "")
    return [Value(number.cell, number.meaning, currency) for number in _numbers(value)]


def _durations(value: Written) -> list[Value]:
    counts = list(map(magnitudes, value.parts))
    if len(counts) != len(value.periods) or any(len(count) != 1 for count in counts):
        return []
    words, months, seconds = [], Decimal(0), Decimal(0)
    for (count,), period in zip(counts, value.periods, strict=True):
        amount, unit = count + Decimal("0.5") * bool(period["half"]), unit_of(period)
        months += amount * _MONTHS.get(unit, 0)
        seconds += amount * _SECONDS.get(unit, 0)
        business = "business " * bool(period["business"])
        words.append(f"{_plain(amount)} {business}{unit}{'s' * (amount != 1)}")
    cell = " ".join(words)
    return [] if "-" in cell else [Value(cell, (months, seconds, "business" in cell))]


_PARSERS: dict[str, Callable[[Written], list[Value]]] = {
    "money": _sums_of_money,
    "number": _numbers,
    "duration": _durations,
}
