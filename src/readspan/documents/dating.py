"""A document's date: in its mail header, in its name, or at its head. A doubtful one is none."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from email.utils import parsedate_to_datetime
from itertools import islice, takewhile

from readspan.documents.passages import Passage
from readspan.text.blocks import Block, Kind
from readspan.values.grammar import DATE, MONTH, pattern
from readspan.values.meanings import order_of_dates
from readspan.values.parsed_dates import iso_dates

# In blocks from the top: how far down a labelled date may stand, one alone on its line, and one
# in a heading or a short line.
_LABELLED, _ALONE, _HEADING = 30, 14, 5
_SHORT_LINE, _LONGEST_LINE = 14, 400  # In words, and in characters.
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)(?:s|r|rs|[a-z]{0,3}day)?\b"
_DOCUMENT = r"""invoice|issue|meeting|report|statement|document|letter|order|receipt|bill|tax
    |publication|publish|pub|revision|release|notice|quote"""
# What stands before a document's own date, and not before a due date or a date of birth.
_LABEL = rf"""(?: (?:^|[;|\t.,]|\s\s|\d\s)\W*
        (?: (?:(?:{_DOCUMENT})[\ _]?)? date (?:\ of\ (?:the\ )?(?:{_DOCUMENT})|\ issued)?
          | issued|published|posted|sent|created|adopted
          | (?:last[\ _])?(?:updated|revised|modified) )
      | (?:minutes|meeting)\b.*\bheld\b.* | ^dated | ^this\ [\w\ ]+\ is\ (?:made|dated) )
    (?:\W+(?:on|the|this|as\ of|and\ time|{_WEEKDAY}))* \W*$"""
_BESIDE_A_DATE = rf"{_WEEKDAY}|\b(?:the|at|[ap]\.?m)\b|\d[\d:.]*(?:[ap]m)?|\W"
_OTHER_EVENT = r"""\b(?: due|until|till|by|from|to|since|before|after|born|expir\w+|ends?|starts?
    |begins?|next|deadline|is|was|are|were|will)\b"""
_NUMBERED = r"(?:invoice|inv|order|po|no|number|ref|rfc|iso|room|flat|unit|img|scan|form|\#)\W*$"
_EARLIEST_YEAR = 1950


def dates_of(passages: Sequence[Passage], name: str) -> list[str]:
    """Give each passage's ISO year, month or day, or "". A mailbox's messages each have theirs."""
    in_name = _in_name(name)
    current, dates = in_name, list[str]()
    for at, passage in enumerate(passages):
        blocks = passage.context.blocks
        if at == 0 or (blocks and blocks[0].kind is Kind.TITLE):
            head = list(islice(_lines(passages[at : at + _LABELLED]), _LABELLED))
            sent = _in_mail_header(head)
            if sent or (at and sent is not None):
                current = sent or in_name
            elif at == 0:
                found = _at_head(head, passages)
                # A bare year in a name may be any number, or the year that a budget is for.
                is_better = found.startswith(in_name) or (found and len(in_name) == 4)
                current = found if is_better else in_name
        dates.append(current)
    return dates


def _lines(passages: Sequence[Passage]) -> Iterator[tuple[Block, str]]:
    for passage in passages:
        for block in passage.context.blocks or ():
            yield block, passage.text[block.start : min(block.end, block.start + _LONGEST_LINE)]


def _in_mail_header(head: Sequence[tuple[Block, str]]) -> str | None:
    """Give None for what is no message."""
    if len(head) < 2 or head[0][0].kind is not Kind.TITLE or not head[1][1].startswith("From: "):
        return None
    header = list(takewhile(lambda line: line[0].kind is Kind.LABEL, head[1:]))
    written = next((line[6:] for _, line in header if line.startswith("Date: ")), "")
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(written).date().isoformat()
    return _at_head(header, [])


def _at_head(head: Sequence[tuple[Block, str]], passages: Sequence[Passage]) -> str:
    labelled, unlabelled = [], []
    in_a_column = sum(any("date" in c.heading.lower() for c in b.cells) for b, _ in head) > 1
    for at, (block, line) in enumerate(head):
        for match in pattern(DATE).finditer(line) if re.search(r"\d\d", line) else ():
            before, after = line[: match.start()], line[match.end() :]
            is_short = len(line.split()) <= _SHORT_LINE and not line.endswith(".")
            is_title = at < _HEADING and (block.is_heading or (is_short and not block.cells))
            is_alone = at < _ALONE and not pattern(_BESIDE_A_DATE).sub("", f"{before} {after}")
            # A column of dates is not the document's, nor is a meeting that its text tells of.
            is_in_text = at >= _HEADING and not is_short
            is_elsewhere = in_a_column if block.kind is Kind.ROW else is_in_text
            if not is_elsewhere and pattern(_LABEL).search(before):
                labelled.append(match)
            elif (is_alone and not block.cells) or (
                is_title and not pattern(_OTHER_EVENT).search(before)
            ):
                unlabelled.append(match)
    for match in (*labelled, *unlabelled):
        if len(meanings := _meanings(match, None)) > 1:
            meanings = _meanings(match, order_of_dates(" ".join(p.text for p in passages)))
        if meanings:
            return meanings[0] if len(meanings) == 1 else ""
    return ""


def _meanings(match: re.Match[str], day_first: bool | None) -> list[str]:
    is_version = re.fullmatch(r"\d\.\d+\.\d\d|\d+\.\d\.\d\d", match[0])
    return [] if match["first"] or match["last"] or is_version else iso_dates(match[0], day_first)


def _in_name(name: str) -> str:
    if not re.search(r"(?:19|20)\d\d|\d\d\W?[A-Za-z]{3,9}\W?\d\d", name):
        return ""
    words = re.sub(r"_|(?<=[A-Za-z])(?=\d)|(?<=\d)(?!st|nd|rd|th)(?=[A-Za-z])", " ", name)
    words = re.sub(r"\b((?:19|20)\d\d)([ .]?)([01]\d)\2([0-3]\d)(?:\d{6})?\b", r"\1-\3-\4", words)
    words = re.sub(r"\b(\d\d?) (\d\d?) (\d{4})\b", r"\1-\2-\3", words)
    words = re.sub(r"\b(0\d|1[0-2])[-.](\d{4})\b(?<!\d[-.]\d\d[-.]\d{4})", r"\1/\2", words)
    words = pattern(rf"\b(\d{{4}})[-\ ]({MONTH})(?![-\ ]\d)").sub(r"\2 \1", words)
    for match in pattern(DATE).finditer(words):
        # In a name, 24-03-15 may begin with its year.
        is_clear = not match["figures"] or re.search(r"\d{4}", match[0])
        if meanings := _meanings(match, None):
            return meanings[0] if len(meanings) == 1 and is_clear else ""
    for found in re.finditer(r"\b(\d{4})(?:[-. ](0[1-9]|1[0-2]))?\b(?![-.]\d{3})", words):
        year, month = int(found[1]), found[2]
        if _EARLIEST_YEAR <= year <= date.today().year + 1:
            if month and int(month) != year % 100 + 1:  # 2011-12 may be a financial year.
                return f"{year}-{month}"
            if found[0] != words and not pattern(_NUMBERED).search(words[: found.start()]):
                return str(year)
    return ""
