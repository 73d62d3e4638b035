"""What Excel shows for a value under a number format."""

import re
from functools import cache, lru_cache
from typing import Any

# Text in quotes, one escaped character, or a colour, condition or currency in brackets.
_LITERAL = r'"[^"]*"|\\.|\[[^\]]*\]'
_IN_DIGITS = r"(?:dd?|mm?|y+)"
# The order of day and month is the reader's own in Excel, and "3/4/24" could be either here.
_DATE_IN_DIGITS = re.compile(
    rf"(?<![a-z]){_IN_DIGITS}(?:\\?[-/. ]{_IN_DIGITS}){{2}}(?![a-z])", re.I
)
_GENERAL = re.compile(rf"{_LITERAL}|(general)", re.IGNORECASE)
# ssf takes a full stop after a date's letter for the start of a second's decimals.
_STOP_IN_DATE = re.compile(rf"{_LITERAL}|(?<=[dmyh])(\.)", re.IGNORECASE)
_DAYS_FROM_1900_TO_1904 = 1462


@lru_cache(10_000)
def shown_number(stored: str, code: str, *, is_from_1904: bool = False) -> str:
    """Format a stored number. `is_from_1904` is for workbooks that count days as old Macs did."""
    try:
        number = float(stored)
    except ValueError:
        return stored
    # Not Excel's eleven characters, which would round an account's number.
    in_full = f"{number:.15g}"
    if code.lower() in ("general", "@", ""):
        return in_full
    if is_from_1904 and re.search("[dy]", re.sub(_LITERAL, "", code).lower()):
        number += _DAYS_FROM_1900_TO_1904
    # Excel rounds 1.005 up, though the nearest float is a little less.
    number *= 1 if number.is_integer() else 1 + 2**-51
    code = _GENERAL.sub(lambda m: f'"{in_full.lstrip("-")}"' if m[1] else m[0], _mended(code))
    shown = _formatted(code, number)
    return in_full if shown is None or "####" in shown else shown


def shown_text(text: str, code: str) -> str:
    shown = _formatted(code, text) if len(code) > 1 and ("@" in code or ";" in code) else None
    return text if shown is None else shown


@cache
def _mended(code: str) -> str:
    code = _DATE_IN_DIGITS.sub("d mmmm yyyy", code)
    return _STOP_IN_DATE.sub(lambda match: r"\." if match[1] else match[0], code)


def _formatted(code: str, value: float | str) -> str | None:
    try:
        return str(_formatter().format(code, value)).strip()
    except (ValueError, LookupError, ArithmeticError, TypeError):  # ssf cannot follow the format.
        return None


@cache
def _formatter() -> Any:
    import ssf  # Slow to import, and many files have no number format.

    return ssf.SSF(locale_support=False, errors="raise")
