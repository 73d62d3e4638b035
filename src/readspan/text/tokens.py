"""Split a text into tokens and sentences, which keep their offsets into the untouched string."""

import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Combining marks, variation selectors, skin tones and flag tags belong to the character before.
_MARK = (
    "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe0f\ufe20-\ufe2f"
    "\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"
)
# Soft hyphens, zero-width characters, direction marks and byte order marks: never a token.
_INVISIBLE = "\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_LETTERS = r"[^\W\d_]{1,64}"
_FLAG_HALF = "[\U0001f1e6-\U0001f1ff]"

# Every repeat is bounded, so that a megabyte without a space is many tokens and not one.
_TOKEN = re.compile(
    rf"""(?=\S) (?:
      [A-Za-z]{{1,64}}+ (?=[ ,.])  # Most words, quickly.
    | {_LETTERS} (?: [{_MARK}]{{1,8}} (?:{_LETTERS})? | [{_INVISIBLE}] {_LETTERS} ){{0,16}}
                 (?: (?<=[nN]) ['’] [tT] \b )?
    | \d{{1,64}} (?: [.,] \d{{1,64}} ){{0,8}} [{_MARK}]{{0,8}}
    | (?<=\S) ['’] (?i: s|m|d|re|ve|ll ) \b
    | {_FLAG_HALF}{{2}}
    | [^\s{_INVISIBLE}] (?: [{_MARK}] | \u200d [^\s\w{_INVISIBLE}] ){{0,16}}
    )""",
    re.VERBOSE,
)
# What kernel/tokens.c needs to know of a character to find the same tokens.
_KINDS = r"\s", _LETTERS, r"\d", r"\w", f"[{_MARK}]", f"[{_INVISIBLE}]", _FLAG_HALF
_UNSPOKEN = re.compile(f"[{_MARK}{_INVISIBLE}]")
_PLAIN_PUNCTUATION = str.maketrans("‘’‚“”„«»‐–—−", '\'\'\'"""""----')

ABBREVIATIONS = frozenset(
    re.findall(r"\w+", "mr mrs ms dr prof st mt jr sr vs no ca gen rev lt col inc co ltd approx")
)
_SENTENCE_BREAK = re.compile(r"""[.!?]["'”’)\]]*\s+""")
_LAST_WORD = re.compile(r"\b([^\W\d_]+)\.$")
# Text without sentence ends is shown this far on either side of the answer.
_REACH = 400

# A token's word, its first character, its end, and its `marks`.
Token = tuple[str, int, int, int]


@dataclass(frozen=True)
class Tokens:
    """A run of tokens; `offsets` is (length, 2), each token's first character and its end."""

    words: Sequence[str]
    offsets: NDArray[np.int64]
    marks: NDArray[np.uint16]

    @classmethod
    def of(cls, tokens: Sequence[Token]) -> "Tokens":
        words, starts, ends, marks = zip(*tokens, strict=True)
        return cls(words, np.array([starts, ends], np.int64).T, np.array(marks, np.uint16))

    @classmethod
    def in_text(cls, text: str) -> "Tokens":
        return cls.of([(match[0], *match.span(), 0) for match in find_tokens(text)])

    def __len__(self) -> int:
        return len(self.words)


def find_tokens(text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[re.Match[str]]:
    """Yield each run of letters, number, clitic such as 's, and other single character."""
    return _TOKEN.finditer(text, start, end)


def kinds_of(character: str) -> int:
    return sum(1 << bit for bit, kind in enumerate(_KINDS) if re.match(kind, character))


def question_tokens(question: str) -> Tokens:
    """Tokenize a question without its closing mark, so that typing the mark changes nothing."""
    tokens = [(match[0], match.start(), match.end(), 0) for match in find_tokens(question)]
    while len(tokens) > 1 and tokens[-1][0] in "?.!":
        tokens.pop()
    return Tokens.of(tokens)


def plain_spelling(word: str) -> str:
    """Spell a token without accents, ligatures, invisible characters or typographic quotes."""
    if word.isascii():
        return word
    decomposed = unicodedata.normalize("NFKD", word)
    return _UNSPOKEN.sub("", decomposed).translate(_PLAIN_PUNCTUATION) or word


def is_abbreviation(word: str) -> bool:
    """Whether a full stop after this word leaves its sentence open."""
    return word.lower() in ABBREVIATIONS or (len(word) == 1 and word.isalpha())


def sentence_ends(text: str, start: int, end: int) -> Iterator[int]:
    """Yield the offsets in this stretch at which one sentence is over and the next begins."""
    for match in _SENTENCE_BREAK.finditer(text, max(start - 1, 0), end):
        word = _LAST_WORD.search(text, max(match.start() - 11, 0), match.start() + 1)
        if not (word and is_abbreviation(word[1])):
            yield match.end()


def sentence_edges(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen `text[start:end]` to whole sentences."""
    first, last = max(start - _REACH, 0), min(end + _REACH, len(text))
    for edge in sentence_ends(text, first, last):
        if edge <= start:
            first = edge
        elif edge >= end:
            last = edge
            break
    return first, last
