"""What a text is about, as a set of stems."""

import re
import threading
from collections.abc import Sequence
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
_PRONOUN = re.compile("I|its?|me|you|s?he|hi[ms]|her|we|the[ym]|their|this", re.IGNORECASE)
_NOT_IN_WORD = re.compile(r"\W")
_ASCII_SPACED = _NOT_IN_WORD.sub(" ", bytes(range(128)).decode().lower()).encode().ljust(256)


class _Stemmers(threading.local):
    """A stemmer has state between calls."""

    def __init__(self) -> None:
        self.own = Stemmer.Stemmer("english", 0)


_stemmers = _Stemmers()


def is_pronoun(text: str) -> bool:
    return bool(_PRONOUN.fullmatch(text))


def spaced_words(text: str) -> str:
    """Give a text in lower case, with a space for each character that is no part of a word."""
    if text.isascii():
        return text.encode().translate(_ASCII_SPACED).decode()
    return _NOT_IN_WORD.sub(" ", text.lower())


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
