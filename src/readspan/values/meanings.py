"""Typed values: where they stand in a text, and what they mean."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from dateutil import parser as dates
from price_parser import Price
from text_to_num import alpha2digit

from readspan.values.wholes import CURRENCY, DATE, EMAIL, MONTH, NUMBER, URL

ValueType = Literal["text", "date", "money", "number", "duration", "email", "url"]

_UNIT_WORDS = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    "|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_SCALES = {"thousand": 3, "k": 3, "million": 6, "m": 6, "mn": 6, "billion": 9, "bn": 9}
_SCALE = rf"(?:\s?(?:{'|'.join(_SCALES)})\b)?"
_WORD = rf"(?:{_UNIT_WORDS}|hundred|thousand|million|billion)\b"
_SPELLED = rf"\b(?:{_UNIT_WORDS})\b(?:(?:[\s-]{{1,3}}|(?<=[dn]) and ){_WORD}){{0,12}}"
_ORDINAL = (
    r"\b(?:(?:twenty|thirty)[\s-])?(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven"
    r"|twelf|(?:thir|four|fif|six|seven|eigh|nine)teen|twentie|thirtie)th|\d{1,2} ?(?:st|nd|rd|th))"
)
_FIGURE = rf"(?:(?<![\w)-])[-−])?(?<![\w.,]){NUMBER}"
_COUNT = rf"(?:{_SPELLED}(?: and (?:a|one)[ -]half)?(?:\s*\({NUMBER}\))?|\(?{_FIGURE}\)?)"
_NAMED = r"(?:US\s)?(?:dollars?|euros?|pounds?(?: sterling)?|yen|francs?|rupees?|kron(?:or|er))\b"
_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_PERIOD = r"(?:(business|working)\s)?(second|minute|hour|day|week|month|year|anniversar)(?:s|y)?\b"
_WRITTEN: dict[str, str] = {
    "date": rf"(?:{_ORDINAL}|\b\d\d?)\s+(?:day\s+)?of\s+{MONTH}(?:,?\s*\d{{4}}\b)?"
    rf"|\b{MONTH}\.?\s+(?:{_ORDINAL}|\d\d?)\s?,\s*\d{{4}}\b|(?x:{DATE.pattern})",
    "money": rf"(?:(?<![\w)-])[-−])?(?:{CURRENCY})\s?[-−]?{NUMBER}{_SCALE}"
    rf"|(?:{_FIGURE}{_SCALE}|{_SPELLED})\s?(?:(?:{CURRENCY})(?! ?\d)|{_NAMED})"
    rf"|{_FIGURE}(?<=[.,]\d\d)(?![\w%/-]| ?(?:{CURRENCY}|{_NAMED}))",
    "number": rf"{_FIGURE}(?:\s(?:thousand|million|billion)\b|\s?%)?"
    rf"|{_SPELLED}(?:\s*\({NUMBER}\))?",
    "duration": rf"(?:{_COUNT}|\b(?:half )?an?\b)[\s-]{{0,3}}"
    rf"(?:(?:calendar|full|consecutive)\s)?{_PERIOD}"
    rf"|{_ORDINAL}(?:\s*\(\w{{1,4}}\))?\s+(?:year\s+)?anniversary",
    "email": EMAIL.pattern,
    "url": rf"(?x:{URL.pattern})|(?<![\w@.-])(?:[a-z\d-]+\.)+(?:com|org|net|gov|edu|io|uk)\b(?!@)",
}
_PATTERNS = {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in _WRITTEN.items()}
_IN_FIGURES = re.compile(r"\b(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)\b")


@dataclass(frozen=True)
class Value:
    cell: str | int | float  # An ISO date, a number, "3 years" or an address.
    meaning: Hashable  # The same for 12 months and 1 year.
    currency: str = ""


def find_values(kind: ValueType, text: str) -> Iterator[tuple[int, int]]:
    """Yield the characters of each whole value."""
    dated = [m.span() for m in DATE.finditer(text)] if kind in ("number", "money") else []
    for match in _PATTERNS[kind].finditer(text):
        is_in_date = any(start <= match.start() < end for start, end in dated)
        if not is_in_date and (kind == "date" or readings(kind, match[0])):
            yield match.span()


@lru_cache(4096)
def readings(kind: ValueType, text: str, day_first: bool | None = None) -> tuple[Value, ...]:
    """Give what the text may mean: nothing, one value, or two for a date such as 03/04/2024."""
    text = " ".join(text.split())
    if kind != "date":
        return tuple(filter(None, [_PARSERS[kind](text)]))
    orders = (False, True) if day_first is None else (day_first,)
    found = (_date(text, order and bool(_IN_FIGURES.search(text))) for order in orders)
    return tuple(dict.fromkeys(filter(None, found)))


def order_of_dates(text: str) -> bool | None:
    """Whether a document's dates put the day first. None if they do not show it, or disagree."""
    pairs = [(int(match[1]), int(match[3])) for match in _IN_FIGURES.finditer(text)]
    shown = {first > 12 for first, second in pairs if min(first, second) <= 12 < max(first, second)}
    return shown.pop() if len(shown) == 1 else None


def _date(text: str, day_first: bool) -> Value | None:
    """Parse over two defaults, to learn which parts the text has. A date needs year and month."""
    text = alpha2digit(re.sub(r"(?<=\d) (?=st|nd|rd|th\b)|\bday\b", "", text), "en", 0)
    text = re.sub(r",(?=\d)", ", ", text)
    try:
        one, other = (
            dates.parse(text, default=default, dayfirst=day_first, fuzzy=True, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except (ValueError, OverflowError):
        return None
    if (one.year, one.month) != (other.year, other.month):
        return None
    iso = one.date().isoformat()[: 10 if one.day == other.day else 7]
    return Value(iso, iso)


def _amount(text: str) -> Decimal | None:
    figures = text if re.search(r"\d", text) else alpha2digit(text.lower(), "en", 0)
    found = re.search(NUMBER, figures)
    if not found or len(found[0]) > 30:
        return None
    # In English, 1.250 is a little over one. Beside a currency it is 1,250 euros.
    is_decimal = re.fullmatch(r"\d+\.\d+", found[0]) and not re.search("€|EUR", text)
    amount = Price.fromstring(found[0].replace("'", ""), None, "." if is_decimal else None).amount
    scale = re.match(r"\s?([a-z]+)\b", figures[found.end() :].lower())
    is_negative = re.search(r"(?<![a-z])[-−]", figures[: found.start()])
    return amount and amount.scaleb(_SCALES.get(scale[1], 0) if scale else 0) * (
        -1 if is_negative else 1
    )


def _plain(amount: Decimal) -> int | float:
    return int(amount) if amount == int(amount) else float(amount)


def _number(text: str) -> Value | None:
    return None if (amount := _amount(text)) is None else Value(_plain(amount), amount)


def _money(text: str) -> Value | None:
    amount, currency = _amount(text), re.search(f"{CURRENCY}|{_NAMED}", text, re.IGNORECASE)
    return (
        None if amount is None else Value(_plain(amount), amount, currency[0] if currency else "")
    )


def _duration(text: str) -> Value | None:
    text = text.lower()
    if not (periods := list(re.finditer(_PERIOD, text))):
        return None
    period, count = periods[-1], text[: periods[-1].start()]
    if count.startswith("half"):
        amount = Decimal("0.5")
    elif (amount := _amount(re.sub(r"^an?\b", "1", count)) or Decimal(0)) <= 0:
        return None
    elif "half" in count and amount == int(amount):
        amount += Decimal("0.5")
    unit, kind = period[2].replace("anniversar", "year"), "business " * bool(period[1])
    months = {"month": 1, "year": 12}.get(unit)
    meaning = (amount * months, "months") if months else (amount * _UNITS[unit], kind)
    return Value(f"{_plain(amount)} {kind}{unit}{'s' * (amount != 1)}", meaning)


def _email(text: str) -> Value | None:
    return Value(found[0], found[0].lower()) if (found := EMAIL.search(text)) else None


def _url(text: str) -> Value | None:
    found = _PATTERNS["url"].search(text)
    bare = found and re.sub(r"^(?:\w+://)?(?:www\.)?|/$", "", found[0].lower())
    return Value(found[0], bare) if found else None


_PARSERS: dict[str, Callable[[str], Value | None]] = {
    "money": _money,
    "number": _number,
    "duration": _duration,
    "email": _email,
    "url": _url,
}
