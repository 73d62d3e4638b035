"""Where each date, amount and length of time begins and ends in a text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from readspan.values.grammar import (
    AMOUNT,
    DASH,
    DATE,
    PERIOD,
    RANGE_JOINT,
    SYMBOL,
    UNITS,
    pattern,
    unit_of,
)

# What may touch a value without being part of it: punctuation, a rate's "/month", a word's hyphen.
# These are the rest, which leave it without a meaning.
_TOUCHES_END = rf"""(?: [\w°‰+×^]|{SYMBOL}|(?:[:/.,*]|{DASH})(?=\d) ){{1,40}}
    | (?<=\d)[-−],?\s\w{{1,20}} | -(?:odd|plus|ish|first|second|third|[a-z]+ths?)\b"""
_TOUCHES_START = rf"(?: [<>≤≥~≈±]=?\ ? | \+/-\ ? | (?:\A|(?<=[:|]\ )){DASH}\ | %|{SYMBOL} )\Z"
_IN_NAME = rf"(?: \w{{1,20}} | \w{{1,20}}(?:[./]|(?<=\d):|{DASH}) )\Z"
_CHANGE = r"""\b(?: r[io]s[ei]|rais|[id][ne]creas|gr[eo]w|f[ae]ll|drop|declin|reduc|cut|chang
    |up\b|down\b|extend|shorten|lower|jump|climb|went|go(?:es)?\b) [^.;]*\b(?:from|by)\s\Z"""
_LEADS_TO_AMOUNT = r"is|are|was|were|be|been|of|to|at|by|from|and|or|versus|vs|with|totall?ed"
_YEAR = r"(?:1[5-9]|20)\d\d"
# How far back the words before a value are looked at.
_BEHIND = 60


@dataclass(frozen=True)
class Written:
    """A value in a text. `parts` are the grammar's matches, such as a range's two ends."""

    start: int
    end: int
    parts: tuple[re.Match[str], ...]
    periods: tuple[re.Match[str], ...] = ()  # The units of a length of time.
    is_range: bool = False
    is_unclear: bool = False  # Something touches it that the grammar cannot account for.
    is_bracketed: bool = False  # As accounts write a negative amount.

    def has(self, *groups: str) -> bool:
        return any(part[group] for part in self.parts for group in groups)


def dates(text: str, start: int, end: int) -> list[Written]:
    found = pattern(DATE).finditer(text, start, end)
    return [Written(*m.span(), (m,), is_range=bool(m["first"] or m["last"])) for m in found]


def amounts(text: str, start: int, end: int, dated: Sequence[Written]) -> list[Written]:
    """List the numbers and sums of money that stand outside the dates."""
    found: list[Written] = []
    for first, last in [*((date.start, date.end) for date in dated), (end, end)]:
        for match in pattern(AMOUNT).finditer(text, start, first):
            amount = Written(*match.span(), (match,))
            if found and (both := _joined(text, found[-1], amount)):
                found[-1] = both
            else:
                found.append(_with_brackets(text, amount))
        start = last
    return found


def durations(text: str, counts: Sequence[Written]) -> list[Written]:
    """List the amounts that count a unit of time. "1 year and 6 months" is one length of time."""
    found: list[Written] = []
    for count in counts:
        before = found[-1] if found else None
        if (before and count.start < before.end) or count.has("before", "after", "named"):
            continue
        gap = text[before.end : count.start] if before else ""
        if text[count.start - 1 : count.start] + text[count.end : count.end + 1] == "()":
            count = replace(count, start=count.start - 1, end=count.end + 1)
        if not (period := pattern(PERIOD).match(text, count.end)):
            if before and gap == " " and before.periods[-1]["unit"][0] in "hH":
                found[-1] = replace(before, end=count.end, is_unclear=True)  # As in "1h 30m".
            continue
        is_unclear = count.is_unclear or bool(period["or_more"])
        new = Written(count.start, period.end(), count.parts, (period,), count.is_range, is_unclear)
        if before and _is_range(text, before, new):
            found[-1] = replace(before, end=new.end, is_range=True)
        elif before and _is_smaller_unit(gap, before.periods[-1], period):
            parts, periods = (*before.parts, *new.parts), (*before.periods, period)
            is_range = before.is_range or new.is_range
            found[-1] = replace(
                before, end=new.end, parts=parts, periods=periods, is_range=is_range
            )
        else:
            found.append(new)
    return found


def with_all_that_touches(text: str, value: Written) -> Written:
    """Widen a value over any signs or letters that touch it, and then mark it as unclear."""
    start, end = value.start, value.end
    if before := _ending(_TOUCHES_START, text, start):
        start = before.start()
    elif text[start].isdigit() and (name := _ending(_IN_NAME, text, start)):
        is_second_date = value.parts[0].re is pattern(DATE) and name[0][-2:-1].isdigit()
        start = start if is_second_date else name.start()
    is_complete = pattern(r"(?<=\d)(?:(?:st|nd|rd|th)\b|T\d\d:)").match(text, end) or (
        pattern(DASH).match(text, end) and pattern(DATE).match(text, end + 1)
    )
    if not is_complete and (after := pattern(_TOUCHES_END).match(text, end)):
        end = after.end()
    # "Deluxe room ($120)" and "Net income ($120)" differ only in what their words mean.
    if value.is_bracketed and (word := _word_before(text, start)):
        start = word.start()
    is_unclear = value.is_unclear or (start, end) != (value.start, value.end)
    return replace(value, start=start, end=end, is_unclear=is_unclear)


def _ending(source: str, text: str, at: int) -> re.Match[str] | None:
    return pattern(source).search(text, max(at - _BEHIND, 0), at)


def _word_before(text: str, at: int) -> re.Match[str] | None:
    """Give the word before a bracket, unless it is one such as "was", which no aside follows."""
    return _ending(rf"\b(?!(?:{_LEADS_TO_AMOUNT})\b)[^\W\d]+\ ?\Z", text, at)


def _with_brackets(text: str, amount: Written) -> Written:
    """Take in brackets that may mean a negative amount, but not those of an aside or a list."""
    start, end = amount.start - 1, amount.end + 1
    if start < 0 or text[start] + text[end - 1 : end] != "()" or amount.has("words"):
        return amount
    if text[amount.start : amount.end].isdigit():
        is_year = re.fullmatch(_YEAR, text[amount.start : amount.end])
        is_aside = is_year or _word_before(text, start) or pattern(r"\ ?\w").match(text, end)
    else:
        is_aside = _word_before(text, start) and pattern(r"[.,;:]|\s[a-z]").match(text, end)
    return amount if is_aside else replace(amount, start=start, end=end, is_bracketed=True)


def _joined(text: str, first: Written, second: Written) -> Written | None:
    """Give two amounts as one, where they are a range or the second says the first again."""
    both = replace(first, end=second.end, parts=(*first.parts, *second.parts))
    gap = text[first.end : second.start]
    if gap.strip() == "(" and first.has("words") != second.has("words"):
        return replace(both, end=second.end + 1) if text.startswith(")", second.end) else None
    if gap == " " and first.has("scale") and second.has("scale") and not second.has("before"):
        return replace(both, is_unclear=True)  # As in "2 crore 50 lakh".
    # In "Item 3 - $15" and "2019 to $15" the first number is no price.
    if second.has("before") and not first.has("before") and gap != gap.strip():
        return None
    return replace(both, is_range=True) if _is_range(text, first, second) else None


def _is_range(text: str, first: Written, second: Written) -> bool:
    gap = text[first.end : second.start]
    if gap.strip() == "and":
        return bool(_ending(r"\bbetween\s\Z", text, first.start))
    if gap == " " and second.has("minus"):  # As in "$10 -15", but not a row of signed figures.
        return first.has("before") and not second.has("before")
    if not pattern(RANGE_JOINT).fullmatch(gap):
        return False
    if _ending(r"\bin\s\Z", text, first.start) and re.fullmatch(
        _YEAR, text[first.start : first.end]
    ):
        return False  # As in "from 40% in 2004 to 60%".
    # "It rose from $10 to $15" has two amounts, unless the first leans on the second's scale.
    return not _ending(_CHANGE, text, first.start) or second.has("scale") > first.has("scale")


def _is_smaller_unit(gap: str, first: re.Match[str], second: re.Match[str]) -> bool:
    """Whether a period goes on from the one before, as "6 months" does, but "a week" does not."""
    is_smaller = UNITS.index(unit_of(second)) < UNITS.index(unit_of(first))
    return is_smaller and bool(pattern(r",?\s(?:and\s|plus\s)?").fullmatch(gap))
