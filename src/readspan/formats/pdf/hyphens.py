"""Decide whether the hyphen at the end of a wrapped line belongs to its word."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from readspan.text.vectors import VectorTable

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


def spellings(lines: Iterable[str]) -> set[str]:
    """Collect a document's words, in lower case and with their hyphens."""
    return {word for line in lines for word in _WORD.findall(line.lower())}


def unwrapped_line(line: str, following: str, words: set[str]) -> str:
    """End a wrapped line with a space, with its own hyphen, or with neither."""
    if not re.fullmatch(r"\w[-‐]", line[-2:]):
        return line + " "
    head, tail = re.search(r"[^\W\d_]+$", line[-40:-1]), re.match(r"[^\W\d_]+", following)
    if not head or not tail or (tail[0][0].isupper() and not (head[0] + tail[0]).isupper()):
        return line
    if tail[0] in ("and", "or") and (head[0] + tail[0]).lower() not in _english():
        return line + " "  # As in "pre- and post-war".
    first, second = head[0].lower(), tail[0].lower()
    # The document's own spelling decides, and then that of English.
    if first + second in words:
        return line[:-1]
    is_compound = f"{first}-{second}" in words or (
        first + second not in _english() and {first, second} <= _english() and len(second) > 3
    )
    return line if is_compound else line[:-1]


@cache
def _english() -> frozenset[str]:
    """The words that have a bundled vector serve as a dictionary."""
    table = files("readspan") / "bundled" / "vectors.safetensors"
    return frozenset(VectorTable.from_bytes(table.read_bytes()).words)
