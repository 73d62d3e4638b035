"""What a text is about, as a set of stems."""

import re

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


def content_stems(text: str) -> set[str]:
    words = {plain_spelling(word) for word in re.findall(r"[^\W_]+", text.lower())}
    # A stemmer has state between calls, and costs little to make.
    return set(Stemmer.Stemmer("english", 0).stemWords(words - STOP_WORDS))
