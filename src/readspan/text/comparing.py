"""A text's words as they are compared: folded for the index, stemmed, or as SQuAD scores them."""

import re
import string
import threading
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import filterfalse

import Stemmer

from readspan.text.tokens import plain_spelling

# These match nearly every passage: they would cost most of a search's time and tell it nothing.
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about an and are as at be been by can could did do does for from had has have how in
        into is it its many much of on or s that the their there these they this to was were what
        when where which who whom whose why will with would""",
    )
)
# A span is right when its F1 with a reference answer is at least this.
RIGHT_F1 = 0.5

_WITHOUT_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")
_WORD, _NOT_ASCII = re.compile(r"[^\W_]+"), re.compile(r"[^\0-\x7f]")
# Unicode does not take these apart.
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ʼ": "'"})
_PRONOUN = re.compile("I|its?|me|you|s?he|hi[ms]|her|we|the[ym]|their|this", re.IGNORECASE)
_OTHER_SIGN = re.compile(r"[^\0-\x7f\w]")
_ASCII_SPACED = re.sub(rb"\W", b" ", bytes(range(128)).lower()) + bytes(range(128, 256))


class _Stemmers(threading.local):
    """A stemmer has state between calls."""

    def __init__(self) -> None:
        self.own = Stemmer.Stemmer("english", 0)


_stemmers = _Stemmers()


def is_pronoun(text: str) -> bool:
    return bool(_PRONOUN.fullmatch(text))


def spaced_words(text: str) -> str:
    """Give a text in lower case, with a space for each character that is no part of a word."""
    if not text.isascii():
        text = _OTHER_SIGN.sub(" ", text.lower())
    return text.encode().translate(_ASCII_SPACED).decode()


def content_words(text: str) -> list[str]:
    """List each word once, in lower case and without accents, less the stop words."""
    spaced = spaced_words(text).replace("_", " ")
    words = spaced.split() if spaced.isascii() else map(plain_spelling, spaced.split())
    return list(filterfalse(STOP_WORDS.__contains__, dict.fromkeys(words)))


def stem_of(word: str) -> str:
    stem: str = _stemmers.own.stemWord(word)
    return stem


def stems_of(words: Sequence[str]) -> list[str]:
    return list(_stemmers.own.stemWords(words))


def content_stems(text: str) -> set[str]:
    return set(stems_of(content_words(text)))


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


def compared_words(text: str) -> list[str]:
    return _ARTICLES.sub(" ", text.lower().translate(_WITHOUT_PUNCTUATION)).split()


def words_f1(predicted: list[str], reference: list[str]) -> float:
    if not predicted or not reference:
        return float(predicted == reference)
    shared = len((distinct := set(predicted)).intersection(reference))
    if shared and len(distinct) < len(predicted):  # Counting is slow, and seldom needed.
        shared = (Counter(predicted) & Counter(reference)).total()
    return 2 * shared / (len(predicted) + len(reference))
