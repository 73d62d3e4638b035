"""What a text is about, as a set of stems."""

import re
from collections.abc import Sequence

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


def is_pronoun(text: str) -> bool:
    return bool(_PRONOUN.fullmatch(text))


def content_words(text: str) -> list[str]:
    """List each word once, in lower case and without accents, less the stop words."""
    words = dict.fromkeys(map(plain_spelling, re.findall(r"[^\W_]+", text.lower())))
    return [word for word in words if word not in STOP_WORDS]


def stems_of(words: Sequence[str]) -> list[str]:
    # A stemmer has state between calls, and costs little to make.
    return list(Stemmer.Stemmer("english", 0).stemWords(words))


def content_stems(text: str) -> set[str]:
    return set(stems_of(content_words(text)))
