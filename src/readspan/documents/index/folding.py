"""One spelling for a word, whatever its case, accents and ligatures."""

import re
import unicodedata
from collections.abc import Sequence

_WORD = re.compile(r"[^\W_]+")
# Unicode does not take these apart.
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ʼ": "'"})


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        kind = unicodedata.category(character)
        if kind[0] == "M" or (kind == "Cf" and character != "\u200b"):  # Accents, soft hyphens.
            plain = ""
        elif kind == "Lo" and unicodedata.east_asian_width(character) == "W":
            plain = f" {character} "  # Chinese and Japanese put no spaces between words.
        elif kind[0] == "L" or kind == "Nd":
            parts = unicodedata.normalize("NFKD", character).casefold().translate(_LETTERS)
            plain = "".join(part for part in parts if not unicodedata.combining(part))
        else:
            plain = " "
        return self.setdefault(code, plain)


_FOLDS = _Folds({code: chr(code).lower() for code in range(128)})


def folded(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_FOLDS)


def folded_words(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def origins(text: str) -> Sequence[int]:
    """Give the offset in the text of each character of `folded(text)`, and of its end."""
    if text.isascii():
        return range(len(text) + 1)
    return [*(at for at, each in enumerate(text) for _ in _FOLDS[ord(each)]), len(text)]
