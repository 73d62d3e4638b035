"""Values that an answer never cuts: addresses, URLs, amounts, dates, identifiers and commands."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse
from typing import Literal

from readspan.text.blocks import Context, Kind
from readspan.text.layout import blocks_near
from readspan.values.extents import Written, amounts, dates, durations
from readspan.values.grammar import (
    CURRENCY_NAME,
    EMAIL,
    JOINING_WORD,
    NUMERAL,
    URL,
    VALUE_WORD,
    pattern,
)

_POWER_TIME_OR_PHONE = re.compile(
    r"\b(?:10|2)[⁻⁰¹²³⁴-⁹]+"
    r"|\b\d{1,2}(?:(?::\d\d){1,2}(?:\s?[ap]\.?m\b)?|\s?[ap]m\b)"
    r"|(?:\+\d{1,3}[ -]?)?\(\d{2,5}\) ?\d{3,4}[ -]\d{3,4}"
    r"|(?:\+\d{1,3}|\b0\d{2,4})(?:[ -]\d{2,6}){2,4}",
    re.IGNORECASE,
)
_JOINED = re.compile(
    r"(?<![\w-])(?:--?(?=[a-z])|~?/|[@#.](?=\w))?\w+(?:(?:[-./]|::|(?<=[a-z]):(?=\d))\w+)*"
)
# What makes joined words an identifier rather than a compound, a range or a fraction.
_IS_IDENTIFIER = re.compile(
    r"^(?:--?|~?/|[@#])|_|:|[a-z]\.[a-z]{2}|[A-Z]{1}[-/.]?\d|\d[-/.]?[A-Z]{2}|[a-z]\d|\d[-/.]\d+[-/.]\d"
)
# These two look at a question in lower case. A pattern that begins with letters is quick.
_ASKS_FOR_PART = re.compile(
    r"wh(?<!\wwh)(?:at|ich)\s+(?:\w+\s+){0,2}?(?:year|month|day|decade)s?\b"
)
_ASKS_HOW = re.compile(
    r"(?:how(?<!\whow) (?:do|can|to|should|would|is|are)|command(?<!\wcommand))\b"
)
_COMMAND = re.compile(r"(?:\$ )?([a-z./][\w./-]* [^\s=:].*)")
_IN_RUN = re.compile(r"\S(?![.,;]\s)\S")
_UNITS = ("before", "after", "named", "scale", "percent")
# Values are looked for this far around an edge, and on to the next space if that is within reach.
_AROUND, _REACH = 36, 300
_LONGEST_REMEMBERED = 10_000
_BESIDE_A_WORD = """ \n()[]"“”'‘’.,;:!?"""
_LETTERS = re.compile("[A-Za-z]+")
_IN_NO_VALUE = re.compile(r"""[;!?"“”\[\]{}|=*#@]|(?<=\D):|^:$""")
_SIGN_OR_DIGIT = re.compile(r"""(?!(?<=[A-Za-z])-[A-Za-z])[^A-Za-z,.;:!?'"’“”]""")


def widened(question: str, context: Context, start: int, end: int) -> tuple[int, int]:
    """Move a span's edges out of any value that they cut. A question may ask for a date's part."""
    text = context.text
    near = [(start, end)] if end - start < _AROUND else [(start, start), (end, end)]
    wants_part, wants_command = _wishes(question)
    find = _remembered_values if len(text) <= _LONGEST_REMEMBERED else _values
    values = [value for edges in near for value in find(text, *edges, wants_part)]
    if wants_command:
        values += _commands(context, start, end)
    first = min((a for a, b in values if a < start < b), default=start)
    last = max((b for a, b in values if a < end < b), default=end)
    if text[last - 1] in ".,;" and pattern(f"{EMAIL}|{URL}").fullmatch(text, first, last - 1):
        return first, last - 1  # With its sentence's punctuation, an address would not work.
    if text.count("`", first, last) % 2 == 0:
        return first, last
    # A backtick is no token, so a span can take in one of a pair and stop short of the other.
    if text.startswith("`", last):
        return first, last + 1
    return first - text.endswith("`", 0, first), last


@lru_cache(64)
def _wishes(question: str) -> tuple[bool, bool]:
    lower = question.lower()
    return bool(_ASKS_FOR_PART.search(lower)), bool(_ASKS_HOW.search(lower))


@lru_cache(512)
def _remembered_values(text: str, start: int, end: int, wants_part: bool) -> list[tuple[int, int]]:
    """Questions on one passage often find the same spans."""
    return list(_values(text, start, end, wants_part))


def _values(text: str, start: int, end: int, wants_part: bool) -> Iterator[tuple[int, int]]:
    for edge in (start, end):
        if edge and _IN_RUN.match(text, edge - 1):
            yield from _names_at(text, edge)
    may_cut = _may_cut(text, start) or _may_cut(text, end)
    if may_cut and pattern(NUMERAL).search(text, max(start - 16, 0), end + 16):
        yield from _numbers(text, *_whole_words(text, start - _AROUND, end + _AROUND), wants_part)


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    first, last = max(start - _REACH, 0), end + _REACH
    found = text.find(" ", end, last)
    return max(text.rfind(" ", first, max(start, 0)), first), found if found >= 0 else last


def _names_at(text: str, edge: int) -> Iterator[tuple[int, int]]:
    """Addresses and identifiers have no spaces."""
    first, last = _whole_words(text, edge, edge)
    if not text[first:last].strip(_BESIDE_A_WORD).isalpha():
        for address in (EMAIL, URL):
            yield from (match.span() for match in pattern(address).finditer(text, first, last))
        joined = _JOINED.finditer(text, first, last)
        yield from (match.span() for match in joined if _IS_IDENTIFIER.search(match[0]))


def _numbers(text: str, first: int, last: int, wants_part: bool) -> Iterator[tuple[int, int]]:
    yield from (match.span() for match in _POWER_TIME_OR_PHONE.finditer(text, first, last))
    dated = dates(text, first, last)
    counts = amounts(text, first, last, dated)
    if not wants_part:
        yield from ((date.start, date.end) for date in dated)
    for amount in counts:
        is_whole = amount.is_bracketed or _shares_a_unit(amount)
        yield from [(amount.start, amount.end)] if is_whole else map(re.Match.span, amount.parts)
    yield from ((d.start, d.end) for d in durations(text, counts) if len(d.periods) > 1)


def _may_cut(text: str, edge: int) -> bool:
    """Whether a part of a value stands on both sides. This is far quicker than the grammar."""
    return _opens_with_value(text, edge, 0) and _opens_with_value(text, edge, -1)


def _opens_with_value(text: str, edge: int, side: int) -> bool:
    """Look on from an edge (0), or back from it (-1)."""
    near = text[max(edge - _AROUND, 0) : edge] if side else text[edge : edge + _AROUND]
    for chunk in reversed(near.split()) if side else near.split():
        role = _role_of(chunk, side)
        if role == "name" and pattern(CURRENCY_NAME).search(text, edge, edge + _AROUND):
            continue  # It may be the currency's country.
        if role != "joint":
            return role == "part"
    return False


@lru_cache(2**14)
def _role_of(chunk: str, side: int) -> Literal["part", "joint", "name", "none"]:
    """Say what the characters between two spaces may be in a value that comes from this side."""
    near = _IN_NO_VALUE.split(chunk)[side]
    words = _LETTERS.findall(near)
    if _SIGN_OR_DIGIT.search(near) or any(map(pattern(VALUE_WORD).fullmatch, words)):
        return "part"
    others = list(filterfalse(pattern(JOINING_WORD).fullmatch, words))
    if near != chunk or any(word[0].islower() for word in others):
        return "none"
    return "name" if others else "joint"


def _shares_a_unit(amount: Written) -> bool:
    """Whether an end of a range would mislead alone, as "$10" of "$10-15 million" does."""
    units = {tuple(bool(part[unit]) for unit in _UNITS) for part in amount.parts}
    return amount.is_range and len(units) > 1


def _commands(context: Context, start: int, end: int) -> Iterator[tuple[int, int]]:
    for block in blocks_near(context, start, end):
        for stretch in [(block.start, block.end)] if block.kind is Kind.CODE else block.code:
            if command := _COMMAND.fullmatch(context.text, *stretch):
                yield command.span(1)
