"""Find a number, date or time in a context, after a spreadsheet has lost its spelling."""

import datetime
import math
import re
from collections.abc import Iterator
from contextlib import suppress

_NUMBER = re.compile(
    r"(?<![\w.,])(?P<sign>[-−])?[$£€]?"
    r"(?P<digits>\d{1,3}(?:[, \xa0\u202f]\d{3}){1,6}(?:\.\d{1,20})?"
    r"|\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})"
    r"(?![.,]?\d)(?P<percent> ?%| per ?cent\b)?"
)
_MONTHS = (
    "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? "
    "sep(?:t|tember)? oct(?:ober)? nov(?:ember)? dec(?:ember)?"
)


def other_spellings(text: str, context: str) -> list[tuple[int, int]]:
    """List the spans with the value of `text`: "007" for 7, "25%" for 0.25, "12 May" for a date."""
    if number := _NUMBER.fullmatch(text):
        wanted = _values(number)[-1]
        return [
            match.span()
            for match in _NUMBER.finditer(context)
            if any(math.isclose(value, wanted, rel_tol=1e-14) for value in _values(match))
        ]
    for pattern in _patterns(text):
        if spans := [m.span() for m in re.finditer(rf"(?i)\b(?:{pattern})(?![\w:])", context)]:
            return spans
    return []


def _values(number: re.Match[str]) -> list[float]:
    value = float(re.sub(r"[^\d.]", "", number["digits"])) * (-1 if number["sign"] else 1)
    return [value, value / 100] if number["percent"] else [value]


def _patterns(text: str) -> Iterator[str]:
    """Yield the fullest spellings first: a spreadsheet makes up the parts that were not typed."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        with suppress(ValueError):
            yield from _date_patterns(datetime.date.fromisoformat(text))
    elif re.fullmatch(r"\d\d:\d\d:00", text):
        hour, minutes = int(text[:2]), text[3:5]
        past = f"(?:[:.]{minutes})" + "?" * (minutes == "00")
        half = "ap"[hour >= 12]
        yield rf"0?{hour % 12 or 12}{past}\s?(?:{half}m|{half}\.m\.)|0?{hour}:{minutes}"


def _date_patterns(date: datetime.date) -> Iterator[str]:
    day, month = rf"0?{date.day}(?:st|nd|rd|th)?", rf"{_MONTHS.split()[date.month - 1]}"
    named = rf"{day}[\s-]+(?:of\s+)?{month}|{month}\.?\s+{day}"
    figures = rf"0?{date.day}[-./]0?{date.month}|0?{date.month}[-./]0?{date.day}"
    yield (
        rf"(?:{named})[\s,-]+{date.year}|(?:{figures})[-./](?:{date.year}|{date:%y})"
        rf"|{date.year}[./]0?{date.month}[./]0?{date.day}"
    )
    if date.day == 1:
        yield rf"{month},?\s+{date.year}"
    yield rf"(?:{named}|{figures})(?![\s,./-]+\d{{4}})"
