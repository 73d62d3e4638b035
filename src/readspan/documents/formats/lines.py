"""Tell a line that was only wrapped from one that ends a heading, an item or a paragraph."""

import re
from itertools import pairwise

from readspan.text.sentences import BLOCK_END

_LINE = re.compile(r"\S(?:[^\n\r\f\v\x85\u2028\u2029]*\S)?")
_BLANK_LINE = re.compile(r"(?>\r\n|\n|\r)[^\S\r\n]*[\r\n]|[\f\u2029]")
# A bullet, an item's number, a rule, or a label such as "Due date:".
_OPENING = re.compile(
    r"[•◦▪■●\uf000-\uf0ff]|[-–*+#|]+\s|\(?(?:\d{1,2}|[a-z])[.)]\s|[-=~^*_]{3}"
    r"|\d{1,2}(?:\.\d{1,2}){1,4}\.? [A-Z]|[A-Z][\w'’.-]{0,30}(?: [\w'’.#-]{1,30}){0,2}:(?:\s|$)"
)
_UNFINISHED = re.compile(
    r"(?:\b(?:a|an|and|are|as|at|by|for|from|in|is|of|on|or|than|that|the|to|was|were|with)"
    r"|\b(?:Mr|Mrs|Ms|Dr|Prof|St)\.|\w-)$"
)
# Lines of text are wrapped at a width between these; others stand as their writer ended them.
_WRAP_WIDTHS = range(50, 133)
# A line is full when the next word would take it past this share of the width.
FULL = 0.88


def runs_on(line: str, following: str, *, is_full: bool) -> bool:
    """Whether `following` continues the block. A full line had no room for its first word."""
    if _UNFINISHED.search(line, max(len(line) - 8, 0)) and not following.startswith("•"):
        return is_full or not _OPENING.match(following)
    if _OPENING.match(following) or not any(map(str.isalnum, line)):
        return False
    return is_full or following[0].islower()


def mark_blocks(text: str) -> str:
    """Put `BLOCK_END` in place of the character after each block of a plain text."""
    paragraphs: list[list[re.Match[str]]] = []
    for line in _LINE.finditer(text):
        if not paragraphs or _BLANK_LINE.search(text, paragraphs[-1][-1].end(), line.start()):
            paragraphs.append([])
        paragraphs[-1].append(line)
    ends = []
    for lines in paragraphs:
        width = max(len(line[0]) for line in lines)
        for line, following in pairwise(lines):
            filled = len(line[0]) + 1 + len(following[0].split(maxsplit=1)[0])
            is_full = width in _WRAP_WIDTHS and filled > FULL * width
            if not runs_on(line[0], following[0], is_full=is_full):
                ends.append(line.end())
        ends.append(lines[-1].end())
    edges = pairwise([-1, *ends[:-1], len(text)])
    return BLOCK_END.join(text[after + 1 : end] for after, end in edges)


def blocks_of(text: str) -> list[str]:
    return mark_blocks(text).split(BLOCK_END)
