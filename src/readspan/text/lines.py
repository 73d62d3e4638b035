"""Tell a line that was only wrapped from one that ends a heading, an item or a paragraph."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

Line = re.Match[str]

_LINE = re.compile(r"\S(?:[^\n\r\f\v\x85\u2028\u2029]*\S)?")
_BLANK_LINE = re.compile(r"(?>\r\n|\n|\r)[^\S\r\n]*[\r\n]|[\f\u2029]")
# A bullet, an item's number, a rule, or a label such as "Due date:".
_OPENING = re.compile(
    r"[•◦▪■●☐☑☒\uf000-\uf0ff]|[-–*+#|]+\s|\(?(?:\d{1,2}|[a-z])[.)]\s|[-=~^*_]{3}"
    r"|\d{1,2}(?:\.\d{1,2}){1,4}\.? [A-Z]|[A-Z][\w'’.-]{0,30}(?: [\w'’.#-]{1,30}){0,2}:(?:\s|$)"
)
_UNFINISHED = re.compile(
    r"(?:\b(?:a|an|and|are|as|at|by|for|from|in|is|of|on|or|than|that|the|to|was|were|with)"
    r"|\b(?:Mr|Mrs|Ms|Dr|Prof|St)\.|\w-)$"
)
# Dots that lead the eye to a page's number.
LEADER = re.compile(
    r"(?<![.…·_])(?:(?:[.·_] ?){4}|(?:… ?){2})[ .…·_]{0,400}+:?\s?(\d{1,3}|[ivx]{1,5})\b"
)
# "Page 2 of 9", "P a g e | 2", "2 | Page" and "- 2 -".
PAGE_LABEL = (
    r"(?i:p ?a ?g ?e[ |:]{0,3}\d{1,4}(?: ?(?:of|/) ?\d{1,4})?|\d{1,4}[ |:]{1,3}p ?a ?g ?e)"
    r"|[-–] \d{1,4} [-–]"
)
# Lines of text are wrapped at a width between these; others stand as their writer ended them.
_WRAP_WIDTHS = range(50, 133)
# A line is full when the next word would take it past this share of the width.
FULL = 0.88
# No more lines than this are held at once.
_MOST_LINES = 2_000


def runs_on(line: str, following: str, *, is_full: bool) -> bool:
    """Whether `following` continues the block. A full line had no room for its first word."""
    if _UNFINISHED.search(line, max(len(line) - 8, 0)) and not following.startswith("•"):
        return is_full or not _OPENING.match(following)
    if _OPENING.match(following) or not any(map(str.isalnum, line)):
        return False
    return is_full or following[0].islower()


def paragraphs(text: str) -> Iterator[list[Line]]:
    """Yield the lines between blank ones, each without the white space around it."""
    lines: list[Line] = []
    for line in _LINE.finditer(text):
        if lines and (
            len(lines) == _MOST_LINES or _BLANK_LINE.search(text, lines[-1].end(), line.start())
        ):
            yield lines
            lines = []
        lines.append(line)
    if lines:
        yield lines


def unwrapped(lines: Sequence[Line]) -> Iterator[tuple[int, int]]:
    """Join the lines that were only wrapped, and give the characters of each that is left."""
    width, start = max(line.end() - line.start() for line in lines), lines[0].start()
    for line, following in pairwise(lines):
        filled = len(line[0]) + 1 + len(following[0].split(maxsplit=1)[0])
        is_full = width in _WRAP_WIDTHS and filled > FULL * width
        if not runs_on(line[0], following[0], is_full=is_full):
            yield start, line.end()
            start = following.start()
    yield start, lines[-1].end()


def indent(text: str, start: int) -> int:
    """Count the columns of white space before this character on its line."""
    before = text[max(start - 200, 0) : start]
    return len(before[len(before.rstrip(" \t")) :].expandtabs(4))
