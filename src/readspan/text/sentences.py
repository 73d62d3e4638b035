"""Sentences: where they end, and the one in which an answer stands."""

import re
from collections.abc import Iterator

from readspan.text.lexicon import is_abbreviation

_BREAK = re.compile(r"""(?<=[.!?])["'”’)\]]*\s+""")
_LAST_WORD = re.compile(r"\b([^\W\d_]+)\.$")
# Text without sentence ends is shown this far on either side of the answer.
_REACH = 400


def sentence_ends(text: str, start: int, end: int) -> Iterator[int]:
    """Yield the offsets in this stretch at which one sentence is over and the next begins."""
    for match in _BREAK.finditer(text, start, end):
        word = _LAST_WORD.search(text, max(match.start() - 12, 0), match.start())
        if not (word and is_abbreviation(word[1])):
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
