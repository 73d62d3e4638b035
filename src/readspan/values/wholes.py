"""Values that an answer never cuts: addresses, URLs, amounts, dates, identifiers and commands."""

import re
from collections.abc import Iterator

from readspan.text.blocks import Context, Kind
from readspan.text.layout import blocks_near

MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_DAY, _YEAR = r"[0-3]?\d(?:st|nd|rd|th)?\b", r"(?:\.?,?\s{1,3}\d{4}\b)"
DATE = re.compile(
    rf"""\b(?: {_DAY} \.? \s{{1,3}} (?:(?:day\s{{1,3}})?of\s{{1,3}})? {MONTH} {_YEAR}?
             | {MONTH} (?: \.? \s{{1,3}} {_DAY} {_YEAR}? | {_YEAR} )
             | \d{{1,4}} ([-/.]) (?:\d{{1,2}}|{MONTH}) \1 \d{{1,4}} \b )""",
    re.VERBOSE | re.IGNORECASE,
)
EMAIL = re.compile(r"\b[\w.%+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
URL = re.compile(
    r"""\b(?:[a-z]{2,8}://|www\.|(?:[a-z\d-]{1,63}\.){1,8}(?:com|org|net|gov|edu|io|uk|dev)\b(?=/))
        (?:[^\s<>"'`()\[\]]|\([^\s()]*\))*(?:[\w/=#-]|\([^\s()]*\))""",
    re.VERBOSE,
)
NUMBER = r"\d+(?:[.,']\d+|[\u00a0\u202f]\d{3}\b)*"
_SCALE = r"(?:\s?(?:million|billion|trillion|thousand|bn|[mMkK])\b)?"
CURRENCY = r"(?:\b(?:US|CA|AU|NZ|HK|[CAS]))?[$£€¥₹]|\b(?:USD|EUR|GBP|CAD|AUD|CHF|JPY|INR)\b"
MONEY = re.compile(
    rf"(?:{CURRENCY}) ?{NUMBER}{_SCALE}"
    rf"|{NUMBER}{_SCALE}\s?(?:€|(?:USD|EUR|GBP|CAD|AUD|CHF)\b)(?! ?\d)"
)
_MEASURE = re.compile(
    rf"(?:(?<![\w)-])[-−])?\b{NUMBER}(?:%| (?:million|billion|trillion)\b)?|\b(?:10|2)[⁻⁰¹²³⁴-⁹]+"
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
_ASKS_FOR_PART = re.compile(
    r"\b(?:what|which)\s+(?:\w+\s+){0,2}?(?:year|month|day|decade)s?\b", re.I
)
_ASKS_HOW = re.compile(r"\bhow (?:do|can|to|should|would|is|are)\b|\bcommand\b", re.IGNORECASE)
_COMMAND = re.compile(r"(?:\$ )?([a-z./][\w./-]* [^\s=:].*)")
_IN_RUN, _DIGIT = re.compile(r"\S(?![.,;]\s)\S"), re.compile(r"\d")
# No value is looked for further than this from a span's edge.
_REACH = 300


def widened(question: str, context: Context, start: int, end: int) -> tuple[int, int]:
    """Move a span's edges out of any value that they cut. A question may ask for a date's part."""
    text = context.text
    values = [*_values(question, text, start), *_values(question, text, end)]
    if _ASKS_HOW.search(question):
        values += _commands(context, start, end)
    first = min((a for a, b in values if a < start < b), default=start)
    last = max((b for a, b in values if a < end < b), default=end)
    if text.count("`", first, last) % 2 == 0:
        return first, last
    # A backtick is no token, so a span can take in one of a pair and stop short of the other.
    if text.startswith("`", last):
        return first, last + 1
    return first - text.endswith("`", 0, first), last


def _values(question: str, text: str, edge: int) -> Iterator[tuple[int, int]]:
    # Only an edge in a run of characters, or near a digit, can be inside a value.
    patterns = [EMAIL, URL, _JOINED] if edge and _IN_RUN.match(text, edge - 1) else []
    if _DIGIT.search(text, max(edge - 16, 0), edge + 16):
        patterns += [MONEY, _MEASURE, *[DATE] * (not _ASKS_FOR_PART.search(question))]
    if not patterns:
        return
    first, last = max(edge - 30, 0), edge + 30
    first = max(text.rfind(" ", max(edge - _REACH, 0), first), edge - _REACH, 0)
    last = found if (found := text.find(" ", last, edge + _REACH)) >= 0 else edge + _REACH
    for pattern in patterns:
        for match in pattern.finditer(text, first, last):
            if pattern is not _JOINED or _IS_IDENTIFIER.search(match[0]):
                yield match.span()


def _commands(context: Context, start: int, end: int) -> Iterator[tuple[int, int]]:
    for block in blocks_near(context, start, end):
        for stretch in [(block.start, block.end)] if block.kind is Kind.CODE else block.code:
            if command := _COMMAND.fullmatch(context.text, *stretch):
                yield command.span(1)
