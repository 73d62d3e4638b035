"""The day or month that a written date stands for."""

import re
from contextlib import suppress
from datetime import date

from text_to_num import alpha2digit

from readspan.values.grammar import MONTH, pattern

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# A year of two digits is of this century up to this many years from now, and of the last from 70
# on. Between the two it may be a birth or the end of a lease.
_YEARS_AHEAD, _LAST_CENTURY_FROM = 10, 70


def iso_dates(written: str, day_first: bool | None) -> list[str]:
    """List what a match of `DATE` may mean. A date needs its year and its month."""
    numbers = re.findall(r"\d+", alpha2digit(written.lower(), "en", 0))
    named = pattern(MONTH).search(written)
    month = str(MONTHS.index(named[0][:3].lower()) + 1) if named else ""
    match numbers:
        case [year] if month and re.search(r"\d{4}|['’]", written):
            return [day[:7] for day in _days(year, month, "1")]
        case [year, day] if month and len(year) == 4:
            return _days(year, month, day)
        case [day, year] if month:
            return _days(year, month, day)
        case [month, year]:
            return [day[:7] for day in _days(year, month, "1")]
        case [year, month, day] if len(year) == 4:
            return _days(year, month, day)
        case [first, second, year]:
            month_first, other = _days(year, first, second), _days(year, second, first)
            if day_first is None:
                return list(dict.fromkeys(month_first + other))
            return (other or month_first) if day_first else (month_first or other)
    return []


def _days(year: str, month: str, day: str) -> list[str]:
    with suppress(ValueError):
        return [date(each, int(month), int(day)).isoformat() for each in _years(year)]
    return []


def _years(digits: str) -> list[int]:
    year = int(digits)
    if len(digits) != 2:
        return [year] if year >= 1000 else []
    if 2000 + year <= date.today().year + _YEARS_AHEAD:
        return [2000 + year]
    return [1900 + year] if year >= _LAST_CENTURY_FROM else [1900 + year, 2000 + year]
