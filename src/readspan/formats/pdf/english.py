"""Use English word vectors to undo hyphenation, and to tell people's names from labels."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from readspan.text.vectors import VectorTable

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_NAMES = "john mary ahmed priya wei maria smith patel okafor nguyen kowalski garcia"
_LABELS = "manager office date number total secretary account street north ward meeting name type"
# How much nearer to those names than to those labels people's names are, on average. Lone words
# must be nearer, since the names of towns and countries come close.
_FULL_NAMES, _LONE_NAMES = -0.05, 0.1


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
    if tail[0] in ("and", "or") and not _is_english((head[0] + tail[0]).lower()):
        return line + " "  # As in "pre- and post-war".
    first, second = head[0].lower(), tail[0].lower()
    # The document's own spelling decides, and then that of English.
    if first + second in words:
        return line[:-1]
    is_compound = f"{first}-{second}" in words or (
        len(second) > 3
        and not _is_english(first + second)
        and _is_english(first)
        and _is_english(second)
    )
    return line if is_compound else line[:-1]


def name_people(names: Sequence[str]) -> bool:
    """Tell "Ann Pike, Tom Reed" from "Parish Clerk, Vice Chair"."""
    words = re.findall(r"[^\W\d_]{2,}", " ".join(names).lower()) or [""]
    nearness = _meaning(words) @ (_meaning(_NAMES.split()) - _meaning(_LABELS.split()))
    return bool(nearness > (_FULL_NAMES if all(" " in name for name in names) else _LONE_NAMES))


def _meaning(words: Sequence[str]) -> NDArray[np.float32]:
    vectors = _table().lookup(np.array([_table().row_of(word, word) for word in words]))
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray((vectors / np.maximum(lengths, 1e-9)).mean(0))


def _is_english(word: str) -> bool:
    return word in _table().rows


@cache
def _table() -> VectorTable:
    """The bundled word vectors serve as a dictionary."""
    return VectorTable.from_bytes((files("readspan") / "bundled/vectors.safetensors").read_bytes())
