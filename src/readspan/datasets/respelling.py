"""Find a number, date or time in a context, after a spreadsheet has lost its spelling."""

import datetime
import math
import re
from collections.abc import Iterable, Iterator

from readspan.values.grammar import MONTH
from readspan.values.meanings import find_values, readings
from readspan.values.parsed_dates import MONTHS

_NUMBER = re.compile(
    r"(?<![\w.,])(?P<sign>[-−])?[$£€]?"
    r"(?P<digits>\d{1,3}(?:[, \xa0\u202f]\d{3}){1,6}(?:\.\d{1,20})?"
    r"|\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})"
    r"(?![.,]?\d)(?P<percent> ?%| per ?cent\b)?"
)
_TIME = re.compile(r"(\d\d?):(\d\d)(?::00)?(?: ?([AP])M)?")
# How Excel writes "14 March" and "March 2019" when it saves them as text.
_DAY_AND_MONTH = re.compile(rf"(\d\d?)-({MONTH})|({MONTH})-(\d\d)", re.IGNORECASE)
_DAY_ZERO = datetime.date(1899, 12, 30)  # Of a spreadsheet's serial numbers.


def other_spellings(text: str, context: str) -> list[tuple[int, int]]:
    """List the spans with the value of `text`: "007" for 7, "25%" for 0.25, "12 May" for a date."""
    if number := _NUMBER.fullmatch(text):
        wanted = _values(number)[-1]
        spans = [
            match.span()
            for match in _NUMBER.finditer(context)
            if any(math.isclose(value, wanted, rel_tol=1e-14) for value in _values(match))
        ]
        if spans or not re.fullmatch(r"[1-7]\d{4}", text):
            return spans
        return _spans(next(_date_patterns(_DAY_ZERO + datetime.timedelta(int(text)))), context)
    # The fullest spellings come first, since a spreadsheet makes up the parts that were not typed.
    for patterns in zip(*_meanings(text), strict=True):
        if found := {tuple(spans) for each in patterns if (spans := _spans(each, context))}:
            # Where the context has both 3 April and 4 March, 3/4/2019 could be either.
            return list(found.pop()) if len(found) == 1 else []
    return []


def _spans(pattern: str, context: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(rf"(?i)\b(?:{pattern})(?![\w:])", context)]


def _values(number: re.Match[str]) -> list[float]:
    value = float(re.sub(r"[^\d.]", "", number["digits"])) * (-1 if number["sign"] else 1)
    return [value, value / 100] if number["percent"] else [value]


def _meanings(text: str) -> list[Iterable[str]]:
    """For each date or time that `text` may mean, give the patterns of its spellings."""
    if time := _TIME.fullmatch(text):
        hour = int(time[1]) % 12 + 12 * (time[3] == "P") if time[3] else int(time[1])
        past, half = f"(?:[:.]{time[2]})" + "?" * (time[2] == "00"), "ap"[hour >= 12]
        return [[rf"0?{hour % 12 or 12}{past}\s?(?:{half}m|{half}\.m\.)|0?{hour}:{time[2]}"]]
    if short := _DAY_AND_MONTH.fullmatch(text):
        number, month = short[1] or short[4], short[2] or short[3]
        in_year = rf"|{_month(month)},?\s+\d\d{number}" * bool(short[4])
        return [[_day_and_month(int(number), month) + in_year]]
    date = re.sub(r"[ T]0?0:00(?::00)?\Z", "", text)
    if list(find_values("date", date)) != [(0, len(date))]:
        return []
    days = [str(value.cell) for value in readings("date", date)]
    return [_date_patterns(datetime.date.fromisoformat(day)) for day in days if day.count("-") == 2]


def _month(name: str) -> str:
    return f"(?={name[:3]}){MONTH}"


def _day_and_month(number: int, month: str) -> str:
    day = rf"0?{number}(?:st|nd|rd|th)?"
    return rf"{day}[\s-]+(?:of\s+)?{_month(month)}|{_month(month)}\.?\s+{day}"


def _date_patterns(date: datetime.date) -> Iterator[str]:
    """Yield a date's spellings in full, then without its day, then without its year."""
    month = MONTHS[date.month - 1]
    named = _day_and_month(date.day, month)
    figures = rf"0?{date.day}[-./]0?{date.month}|0?{date.month}[-./]0?{date.day}"
    yield (
        rf"(?:{named})[\s,-]+(?:{date.year}|{date:%y})"
        rf"|(?:{figures})[-./](?:{date.year}|{date:%y})"
        rf"|{date.year}[-./]0?{date.month}[-./]0?{date.day}"
    )
    yield rf"(?<!\d ){_month(month)},?\s+{date.year}" if date.day == 1 else "(?!)"
    yield rf"(?<!\d[-./])(?:{named}|{figures})(?![\s,./-]+\d{{4}}|[-./]\d)"
