"""One spelling for a word, whatever its case, accents and ligatures."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

_WORD, _NOT_ASCII = re.compile(r"[^\W_]+"), re.compile(r"[^\0-\x7f]")
# Unicode does not take these apart.
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ʼ": "'"})


def folded(text: str) -> str:
    return (text if text.isascii() else _NOT_ASCII.sub(lambda m: _folded(m[0]), text)).lower()


def folded_words(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def origins(text: str) -> Sequence[int]:
    """Give the offset in the text of each character of `folded(text)`, and of its end."""
    if text.isascii() or all(len(_folded(each)) == 1 for each in _NOT_ASCII.findall(text)):
        return range(len(text) + 1)
    return [*(at for at, each in enumerate(text) for _ in _folded(each)), len(text)]


@cache
def _folded(character: str) -> str:
    kind = unicodedata.category(character)
    if kind[0] == "M" or (kind == "Cf" and character != "\u200b"):  # Accents, soft hyphens.
        return ""
    if kind == "Lo" and unicodedata.east_asian_width(character) == "W":
        return f" {character} "  # Chinese and Japanese put no spaces between words.
    if kind[0] != "L" and kind != "Nd":
        return " "
    parts = unicodedata.normalize("NFKD", character).casefold().translate(_LETTERS)
    return "".join(part for part in parts if not unicodedata.combining(part))
