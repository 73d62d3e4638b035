"""The sentence in which an answer stands."""

import re

from readspan.text.lexicon import is_abbreviation

_BREAK = re.compile(r"""(?<=[.!?])["'”’)\]]*\s+|\s*\n[ \t\r]*\n\s*""")
_LAST_WORD = re.compile(r"\b([^\W\d_]+)\.$")
# Text without sentence ends is shown this far on either side of the answer.
_REACH = 400


def sentence_around(text: str, start: int, end: int) -> str:
    """Give the sentence or sentences that hold `text[start:end]`, on one line."""
    first, last = max(start - _REACH, 0), min(end + _REACH, len(text))
    for match in _BREAK.finditer(text, first, last):
        word = _LAST_WORD.search(text, max(match.start() - 12, 0), match.start())
        if word and is_abbreviation(word[1]) and match[0].count("\n") < 2:
            continue
        if match.end() <= start:
            first = match.end()
        elif match.end() >= end:
            last = match.end()
            break
    return " ".join(text[first:last].split())
