"""How far two answers agree, word by word, as SQuAD's scorer compares them."""

import re
import string
from collections import Counter

# A span is right when its F1 with a reference answer is at least this.
RIGHT_F1 = 0.5

_WITHOUT_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


def compared_words(text: str) -> list[str]:
    return _ARTICLES.sub(" ", text.lower().translate(_WITHOUT_PUNCTUATION)).split()


def words_f1(predicted: list[str], reference: list[str]) -> float:
    if not predicted or not reference:
        return float(predicted == reference)
    if set(predicted).isdisjoint(reference):  # As most are, and counting is slow.
        return 0.0
    shared = (Counter(predicted) & Counter(reference)).total()
    return 2 * shared / (len(predicted) + len(reference))
