"""Sentences: where they end, and the one in which an answer stands."""

import re
from collections.abc import Iterator

from readspan.text.lexicon import is_abbreviation

# Follows a block: a paragraph, a heading, a list item or a table's row. No answer crosses one.
# It is white space, and stands in for one character of white space, so offsets do not move.
BLOCK_END = "\u2029"

_BREAK = re.compile(rf"""(?<=[.!?])["'”’)\]]*\s+|{BLOCK_END}\s*""")
_LAST_WORD = re.compile(r"\b([^\W\d_]+)\.$")
# Text without sentence ends is shown this far on either side of the answer.
_REACH = 400


def sentence_ends(text: str, start: int, end: int) -> Iterator[int]:
    """Yield the offsets in this stretch at which one sentence is over and the next begins."""
    for match in _BREAK.finditer(text, start, end):
        word = _LAST_WORD.search(text, max(match.start() - 12, 0), match.start())
        if BLOCK_END in match[0] or not (word and is_abbreviation(word[1])):
            yield match.end()


def sentence_edges(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen `text[start:end]` to whole sentences."""
    first, last = max(start - _REACH, 0), min(end + _REACH, len(text))
    for edge in sentence_ends(text, first, last):
        if edge <= start:
            first = edge
        elif edge >= end:
            last = edge
            break
    return first, last


def sentence_around(text: str, start: int, end: int) -> tuple[str, int, int]:
    """Give the sentence that holds `text[start:end]`, on one line, and the span's place in it."""
    first, last = sentence_edges(text, start, end)
    before, span, after = (
        re.sub(r"\s+", " ", text[a:b]) for a, b in ((first, start), (start, end), (end, last))
    )
    before = before.lstrip()
    return before + span + after.rstrip(), len(before), len(before) + len(span)
